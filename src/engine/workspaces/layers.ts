// The folders of a workspace that are copy on write. Each starts as a folder that others share and nobody changes, and
// what is written to it is kept in `layers/`. On the host such a folder is empty: only a view shows its files.

import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Env, Home } from '../../platform/config/home.ts';
import { hasRealFolder } from '../../platform/git/work-tree.ts';
import { glob } from '../../platform/glob.ts';
import { newId } from '../../platform/ids.ts';
import { clearPlace, removeFolder } from '../../platform/paths.ts';
import { HOST_VIEW, type Mounted, mountOverlays, type Overlay, type View } from '../../platform/shell/overlay.ts';
import { evictGuests } from './guests.ts';

const LIST = 'layers.json';
/** The path of a layer that holds all the files. */
export const WHOLE = '.';

export interface Layer {
  id: string;
  /** From the top of the files. */
  path: string;
  /** From the workspace's root, so that the home can be moved. */
  lower: string;
  /** What `lower` is a checkout of, if it is one. */
  commit?: string;
}

interface Holding {
  pins: number;
  /** The list that `mounted` was made from. */
  list?: string;
  mounted?: Promise<Mounted>;
}

/** By workspace. One set of changes must not be mounted twice, so this outlasts the objects below. */
const holdings = new Map<string, Holding>();

export class Layers {
  constructor(
    private readonly root: string,
    private readonly files: string,
    private readonly env: Env,
  ) {}

  get #listText(): string {
    const file = join(this.root, LIST);
    return existsSync(file) ? readFileSync(file, 'utf8') : '[]';
  }

  get all(): Layer[] {
    return JSON.parse(this.#listText);
  }

  get whole(): Layer | undefined {
    return this.all.find(({ path }) => path === WHOLE);
  }

  get installed(): Layer[] {
    return this.all.filter(({ path }) => path !== WHOLE);
  }

  changesOf({ id }: Layer): string {
    return join(this.root, 'layers', id, 'upper');
  }

  lowerOf({ lower }: Layer): string {
    return resolve(this.root, lower);
  }

  /** Where the host has the files that are the workspace's own. */
  get ownFolder(): string {
    const { whole } = this;
    return whole ? this.changesOf(whole) : this.files;
  }

  /** Makes its folders. It counts once it is added. */
  prepare(path: string, lower: string): Layer {
    const layer = { id: newId('layer'), path, lower: relative(this.root, lower) };
    const { upper, scratch } = this.#overlayOf(layer);
    for (const folder of [upper, scratch]) mkdirSync(folder, { recursive: true });
    return layer;
  }

  /** No process may be at work on the files. */
  async add(layers: Layer[]): Promise<void> {
    if (layers.length === 0) return;
    for (const { path } of layers) if (path !== WHOLE) mkdirSync(clearPlace(this.ownFolder, path));
    await this.#save([...this.all, ...layers]);
  }

  async drop(layers: Layer[]): Promise<void> {
    if (layers.length === 0) return;
    await this.#save(this.all.filter(({ id }) => !layers.some((layer) => layer.id === id)));
    for (const layer of layers) {
      if (layer.path !== WHOLE && this.#hasPlace(layer)) await rmdir(join(this.ownFolder, layer.path));
      await removeFolder(dirname(this.changesOf(layer))).catch(() => {});
    }
  }

  async #save(layers: Layer[]): Promise<void> {
    await evictGuests(this.root);
    await writeFileAtomic(join(this.root, LIST), JSON.stringify(layers));
  }

  /** A link on the way would lead the mount elsewhere. And what a person has installed there, on the host, is theirs. */
  #hasPlace({ path }: Layer): boolean {
    const { ownFolder } = this;
    return hasRealFolder(ownFolder, path) && readdirSync(join(ownFolder, path)).length === 0;
  }

  #overlayOf(layer: Layer): Overlay {
    const upper = this.changesOf(layer);
    return {
      path: join(this.files, layer.path),
      lower: this.lowerOf(layer),
      upper,
      scratch: join(upper, '../scratch'),
    };
  }

  /** A view lasts until all who have pinned it call what this returns. Pinning alone mounts nothing. */
  pin(): () => void {
    const holding = holdings.get(this.root) ?? { pins: 0 };
    holdings.set(this.root, holding);
    holding.pins++;
    return () => {
      if (--holding.pins > 0) return;
      holding.list = undefined;
      void unmount(holding.mounted).then(() => {
        if (holding.pins === 0 && holdings.get(this.root) === holding) holdings.delete(this.root);
      });
    };
  }

  /** For a caller that has pinned it. */
  async view(): Promise<View> {
    const [list, holding] = [this.#listText, holdings.get(this.root)];
    if (list === '[]') return HOST_VIEW;
    if (!holding?.pins) throw new Error('A view must be pinned.');
    if (holding.list !== list) {
      const isUsable = (layer: Layer) =>
        layer.path === WHOLE || (this.#hasPlace(layer) && existsSync(this.lowerOf(layer)));
      const mounted = unmount(holding.mounted).then(() =>
        mountOverlays(
          this.all.filter(isUsable).map((layer) => this.#overlayOf(layer)),
          this.env,
        ),
      );
      Object.assign(holding, { list, mounted });
      // One that failed, or was killed, is made anew.
      const forget = () => holding.mounted === mounted && Object.assign(holding, { list: undefined });
      mounted.then(({ ended }) => ended).then(forget, forget);
    }
    return holding.mounted as Promise<Mounted>;
  }

  /** With the view that shows the files which git tracks. */
  async withTracked<Result>(work: (view: View) => Promise<Result>): Promise<Result> {
    if (!this.whole) return work(HOST_VIEW);
    const unpin = this.pin();
    return this.view().then(work).finally(unpin);
  }
}

async function unmount(mounting: Promise<Mounted> | undefined): Promise<void> {
  const mounted = await mounting?.catch(() => undefined);
  mounted?.close();
  await mounted?.ended;
}

/** What the layers of this host's workspaces, and of their clean copies, start from. */
export async function lowersInUse(home: Home): Promise<string[]> {
  const lists = await glob(`*/${LIST}`, {
    cwd: dirname(home.workspace('any')),
    absolute: true,
    deep: 2,
  });
  return lists.flatMap((list) => {
    const layers = new Layers(dirname(list), '', {});
    return layers.all.map((layer) => layers.lowerOf(layer));
  });
}
