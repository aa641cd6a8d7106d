// The folders that a board's workspaces on this host start from: the results of installs, and a checkout for forks.
// One is made aside and moved in whole, and then never changes. `<key>.json` says which is current. A folder that is
// no longer current stays for as long as a layer lies over it.

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { DAY_MS } from '../../platform/clock.ts';
import type { Home } from '../../platform/config/home.ts';
import { newId } from '../../platform/ids.ts';
import { type Locks, untilAborted } from '../../platform/locks.ts';
import { isWithin } from '../../platform/paths.ts';
import type { Platform } from '../../platform/platform.ts';
import { lowersInUse } from './layers.ts';
import { discardFolder } from './workspace.ts';

export const sharedFoldersOf = (home: Home, boardId: string) => join(home.board(boardId), 'installs');

export type Shared<Facts> = Facts & { root: string };

interface Note {
  name: string;
  at: number;
}

export interface Request<Facts> {
  boardId: string;
  key: string;
  /** Fills the folder `root`, whose name is an id, and describes it. */
  make(root: string, signal: AbortSignal): Promise<Facts>;
  /** Whether the current one will do. */
  isUsable?(current: Facts): Promise<boolean>;
  /** The making is broken off once this has aborted for all who asked. */
  signal: AbortSignal;
}

interface Making {
  done: Promise<unknown>;
  stop: AbortController;
  askers: Set<AbortSignal>;
}

export class SharedFolders {
  readonly #making = new Map<string, Making>();
  #isClosed = false;

  constructor(
    private readonly platform: Pick<Platform, 'home' | 'clock' | 'config'>,
    private readonly workspaceLocks: Locks,
  ) {}

  async #current(folder: string, file: string): Promise<Shared<Note> | undefined> {
    const note: Note | undefined = await readFile(join(folder, file), 'utf8').then(JSON.parse, () => undefined);
    const { clock, config } = this.platform;
    if (!note || clock.now() - note.at > config.lastValid.retention.installs_days * DAY_MS) return undefined;
    return existsSync(join(folder, note.name)) ? { ...note, root: join(folder, note.name) } : undefined;
  }

  /** Those who ask at once share one making, and its failure too. */
  async obtain<Facts>(request: Request<Facts>): Promise<Shared<Facts>> {
    const { boardId, key, signal } = request;
    const name = `${boardId}/${key}`;
    signal.throwIfAborted();
    if (this.#isClosed) throw new Error('Muster is stopping.');
    let making = this.#making.get(name);
    if (making?.stop.signal.aborted) {
      await making.done.catch(() => {});
      return this.obtain(request);
    }
    if (!making) {
      const stop = new AbortController();
      const done = this.#findOrMake(request, stop.signal).finally(() => this.#making.delete(name));
      making = { done, stop, askers: new Set() };
      this.#making.set(name, making);
    }
    const { done, stop, askers } = making;
    askers.add(signal);
    return untilAborted(done as Promise<Shared<Facts>>, signal).finally(async () => {
      if (![...askers].every(({ aborted }) => aborted)) return;
      stop.abort(signal.reason);
      await done.catch(() => {});
    });
  }

  async #findOrMake<Facts>({ boardId, key, make, isUsable }: Request<Facts>, signal: AbortSignal) {
    const { home, clock } = this.platform;
    const folder = sharedFoldersOf(home, boardId);
    const current = (await this.#current(folder, `${key}.json`)) as Shared<Facts> | undefined;
    if (current && ((await isUsable?.(current)) ?? true)) return current;
    const draft = home.workspace(newId('install'));
    try {
      // The lock keeps clean-up from taking it for one that a crash has left.
      const facts = await this.workspaceLocks.with(basename(draft), () => make(draft, signal));
      const note = { ...facts, name: basename(draft), at: clock.now() };
      // After a power cut, every task would get whatever part of it had reached the disk.
      await promisify(execFile)('sync', process.platform === 'linux' ? ['-f', draft] : []);
      await mkdir(folder, { recursive: true });
      await writeFileAtomic(join(folder, `${key}.json`), JSON.stringify(note));
      await rename(draft, join(folder, note.name));
      return { ...note, root: join(folder, note.name) };
    } catch (error) {
      await discardFolder(draft);
      throw error;
    }
  }

  /** The next to ask gets a new one. Says whether there was any. */
  async retire(boardId: string, isDry: boolean): Promise<boolean> {
    const folder = sharedFoldersOf(this.platform.home, boardId);
    const notes = (await readdir(folder).catch(() => [])).filter((name) => name.endsWith('.json'));
    for (const name of isDry ? [] : notes) await rm(join(folder, name), { force: true });
    return notes.length > 0;
  }

  /** Those that are not current and have no layer. A run at work may be about to lay one, so the board must have none. */
  async unused(boardId: string): Promise<string[]> {
    const { home } = this.platform;
    const folder = sharedFoldersOf(home, boardId);
    const names = await readdir(folder).catch(() => []);
    const notes = names.filter((name) => name.endsWith('.json'));
    const current = await Promise.all(notes.map((name) => this.#current(folder, name)));
    for (const [index, name] of notes.entries())
      if (!current[index] && !this.#making.has(`${boardId}/${basename(name, '.json')}`))
        await rm(join(folder, name), { force: true });
    const spare = names.filter((name) => name.startsWith('install_') && !current.some((each) => each?.name === name));
    const lowers = spare.length > 0 ? await lowersInUse(home) : [];
    return spare.map((name) => join(folder, name)).filter((path) => !lowers.some((lower) => isWithin(lower, path)));
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const { stop } of this.#making.values()) stop.abort();
    await Promise.allSettled([...this.#making.values()].map(({ done }) => done));
  }
}
