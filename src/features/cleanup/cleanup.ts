import { basename } from 'node:path';

import type { CleanupReport, ClearedCaches } from '../../contract/cleanup.ts';
import { problemOf } from '../../contract/errors.ts';
import type { Engine } from '../../engine/engine.ts';
import { forgetCheckHistory } from '../../engine/verify/check-history.ts';
import { sleep } from '../../platform/clock.ts';
import { Locks } from '../../platform/locks.ts';
import type { Boards } from '../board/boards.ts';
import { clearCaches, removeOldCaches } from './caches.ts';
import { sweepEvents } from './events.ts';
import { sweepRuns } from './runs.ts';
import { WorkspaceSweep } from './workspaces.ts';

const DAY_MS = 86_400_000;
const INTERVAL_MS = DAY_MS / 4;

export class Cleanup {
  readonly #turns = new Locks();
  readonly #closed = new AbortController();

  /** A worker sweeps only its own folders. */
  constructor(
    private readonly engine: Engine,
    private readonly boards: Boards,
    private readonly isWorker: boolean,
  ) {}

  collect(isDry: boolean, withCaches = false): Promise<CleanupReport> {
    const { engine, isWorker } = this;
    return this.#turns.with('', async () => {
      // While the file is broken, it is unknown how long things are to be kept.
      const { events_days, runs_days, workspaces_days } = engine.config.read().retention;
      const sweep = (days: number) => ({
        before: Math.floor(engine.clock.now() - days * DAY_MS),
        isDry,
        signal: this.#closed.signal,
      });
      // A sub-agent's folder is found by its run, so runs are kept at least as long.
      const folders = await new WorkspaceSweep(engine, this.boards, sweep(workspaces_days)).run();
      const runs = isWorker
        ? 0
        : await sweepRuns(
            engine,
            sweep(Math.max(runs_days, workspaces_days)),
            folders.kept.map(({ path }) => basename(path)),
          );
      const events = isWorker ? 0 : await sweepEvents(engine, sweep(events_days));
      if (!isWorker && !isDry) await engine.db.transact((tx) => forgetCheckHistory(tx, sweep(runs_days).before));
      const boardIds = (await this.boards.list()).map(({ id }) => id);
      const { caches, kept } = withCaches
        ? await clearCaches(engine, { boardIds, isDry }, this.#closed.signal)
        : { caches: [], kept: isDry ? [] : await removeOldCaches(engine, boardIds) };
      return { events, runs, workspaces: folders.workspaces, caches, kept: [...folders.kept, ...kept] };
    });
  }

  async clearCache(boardId: string): Promise<ClearedCaches> {
    const boardIds = [(await this.boards.get(boardId)).id];
    return this.#turns.with('', () => clearCaches(this.engine, { boardIds, isDry: false }, this.#closed.signal));
  }

  /** Now, and every six hours. */
  async keepCollecting(onFault: (error: unknown) => void): Promise<void> {
    const { signal } = this.#closed;
    while (!signal.aborted) {
      if (!problemOf(() => this.engine.config.read())) await this.collect(false).catch(onFault);
      if (!signal.aborted) await sleep(this.engine.clock, INTERVAL_MS, signal).catch(() => {});
    }
  }

  close(): Promise<void> {
    this.#closed.abort();
    return this.#turns.with('', async () => {});
  }
}
