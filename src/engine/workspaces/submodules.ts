// The submodules of a workspace's files. Each is filled from the user's own copy, or stays empty. No commit can carry
// an edit inside one, so edits are found by name and are never overwritten.
import { existsSync, realpathSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Setting } from '../../platform/git/config.ts';
import { withLfsStores } from '../../platform/git/lfs.ts';
import { addSettings } from '../../platform/git/private-git.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { addressOf, declaredIn, findSource, gitlinksOf, type Source } from '../../platform/git/submodule-source.ts';
import { hasRealFolder, type WorkTree } from '../../platform/git/work-tree.ts';
import { STORE, Submodule } from './submodule.ts';
import type { Workspace } from './workspace.ts';

/** The workspace's files or a filled submodule's: a folder that may have submodules in it. */
interface Level {
  path: string;
  tree: WorkTree;
  repository: Repository;
  source?: Source;
}

/**
 * What a checkout does to the submodules that are there. `follow` touches only those whose commit changes. `renew`
 * fills all anew, but leaves those with edits as they are. `start_over` sets those aside.
 */
export type Renewal = 'follow' | 'renew' | 'start_over';

export class Submodules {
  readonly #top: Level;

  constructor(
    private readonly workspace: Workspace,
    tree: WorkTree,
  ) {
    const { repository, spec } = workspace;
    this.#top = { path: '', tree, repository, source: { repository, folder: spec.folder } };
  }

  /** By their paths in the level. Those in the user's own folder are not Muster's to fill or to watch. */
  async #in({ path, tree }: Level): Promise<[name: string, submodule: Submodule][]> {
    if (this.workspace.spec.inPlace) return [];
    const found = await tree.submodules();
    return found.map(([name, commit]) => [name, new Submodule(this.workspace, join(path, name), commit)]);
  }

  /** Each one before those inside it. */
  async *#walk(level = this.#top, only?: string): AsyncGenerator<Submodule> {
    for (const [name, submodule] of await this.#in(level)) {
      if (only && name !== only) continue;
      yield submodule;
      if (submodule.source) yield* this.#walk(submodule);
    }
  }

  async edits(level = this.#top, only?: string): Promise<string[]> {
    const edits: string[][] = [];
    for await (const submodule of this.#walk(level, only)) edits.push(await submodule.edits());
    return edits.flat();
  }

  /** Makes the files those of a commit or tree, as `WorkTree.checkOut` does, and with them those of its submodules. */
  async checkOut(tree: string, renewal: Renewal = 'follow', level = this.#top): Promise<void> {
    await this.#makeWay(level, tree, renewal);
    await level.tree.checkOut(tree);
    const empty = (await this.#in(level)).filter(([, { isEmpty }]) => isEmpty);
    if (!level.source || empty.length === 0) return;
    const declared = await declaredIn(level.repository, tree);
    for (const [name, submodule] of empty) {
      const { commit, folder } = submodule;
      await submodule.clear(false);
      const source = await findSource(level.source, name, commit, declared.get(name)?.name);
      if (!source) continue;
      await submodule.fill(source, async () => {
        await this.checkOut(commit, renewal, submodule);
        await this.register(join(folder, '.git'), commit, submodule);
      });
    }
  }

  /** git would leave the files of a submodule that goes, and the next snapshot would take them for work. */
  async #makeWay(level: Level, tree: string, renewal: Renewal): Promise<void> {
    const present = await this.#in(level);
    if (present.length === 0) return;
    const wanted = await gitlinksOf(level.repository, tree);
    for (const [name, submodule] of present) {
      const commit = wanted.get(name);
      if (renewal === 'follow' && commit === submodule.commit && !submodule.note.isFilling) continue;
      const hasEdits = !submodule.isEmpty && (await this.edits(level, name)).length > 0;
      if (hasEdits && renewal !== 'start_over' && commit && (await submodule.canStayFor(commit)))
        await submodule.keep(commit);
      else await submodule.clear(hasEdits);
    }
  }

  /** Does what `git submodule init` would, in a private git directory that no agent has had yet. */
  async register(gitDir: string, commit: string, level = this.#top): Promise<void> {
    const present = await this.#in(level);
    if (!level.source || present.length === 0) return;
    const [declared, settings] = [await declaredIn(level.repository, commit), [] as Setting[]];
    for (const [path, { isEmpty }] of present) {
      const entry = declared.get(path);
      const url = entry && (await addressOf(level.source, entry));
      if (url) settings.push([`submodule.${entry.name}.url`, url], [`submodule.${entry.name}.active`, `${!isEmpty}`]);
    }
    await addSettings(gitDir, settings);
  }

  async noteLeftovers(): Promise<void> {
    for await (const submodule of this.#walk()) if (!submodule.note.wasKept) await submodule.noteLeftovers();
  }

  /**
   * For files that were copied from another workspace, which `setFiles` makes those of `commit`. An edit that came with
   * them is not this workspace's own.
   */
  async adopt(other: Workspace, commit: string, setFiles: () => Promise<void>): Promise<void> {
    const { workspace } = this;
    if (existsSync(other.at(STORE))) await cp(other.at(STORE), workspace.at(STORE), { recursive: true });
    // Submodules from the user's own folder name git directories that were not copied, and so are filled anew.
    const isFromUser = other.spec.inPlace && existsSync(join(workspace.files, '.gitmodules'));
    for (const [path, recorded] of isFromUser ? await gitlinksOf(workspace.repository, commit) : [])
      if (hasRealFolder(workspace.files, path)) await new Submodule(workspace, path, recorded).clear(false);
    await setFiles();
    if (isFromUser) await this.checkOut(commit);
    for await (const submodule of this.#walk()) await submodule.noteLeftovers();
    await this.register(workspace.privateGit, commit);
  }

  async snapshot(): Promise<void> {
    for await (const submodule of this.#walk()) await submodule.snapshot();
  }

  async restore(): Promise<void> {
    for await (const submodule of this.#walk()) await submodule.restore();
  }

  /** What the submodules' private git directories read in the user's copies. */
  async objectFolders(): Promise<string[]> {
    const sources = Submodule.known(this.workspace).flatMap(({ source }) => source ?? []);
    const folders = await Promise.all(sources.map(({ repository }) => repository.objectFolders()));
    // A task with `worktree: false` can write to a copy that is embedded in the user's folder, and name any folder there.
    return withLfsStores(folders.flat()).filter(
      (folder) => existsSync(folder) && basename(realpathSync(folder)) === 'objects',
    );
  }

  async reconnect(): Promise<void> {
    for (const submodule of Submodule.known(this.workspace)) await submodule.reconnect();
  }

  /** Before the folder is removed. */
  async putGitAway(): Promise<void> {
    for (const submodule of Submodule.known(this.workspace)) await submodule.putGitAway();
  }
}
