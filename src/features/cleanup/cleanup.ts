import { basename } from 'node:path';
import type { CleanupReport, ClearedCaches } from '../../contract/cleanup.ts';
import { problemOf } from '../../contract/errors.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { DAY_MS } from '../../platform/clock.ts';
import { Locks } from '../../platform/locks.ts';
import { every, type Service } from '../../platform/services.ts';
import type { Boards } from '../boards/boards.ts';
import { clearCaches, removeOldCaches } from './caches.ts';
import { sweepEvents } from './events.ts';
import { sweepRuns } from './runs.ts';
import { WorkspaceSweep } from './workspaces.ts';

const INTERVAL_MS = DAY_MS / 4;

export class Cleanup implements Service {
  readonly #turns = new Locks();
  readonly #closed = new AbortController();

  constructor(
    private readonly engine: Engine,
    private readonly boards: Boards,
  ) {}

  collect(isDry: boolean, withCaches = false): Promise<Unrendered<CleanupReport>> {
    const { engine } = this;
    // A worker sweeps only its own folders.
    const isWorker = engine.role === 'worker';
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
      for (const own of isWorker ? [] : engine.features.all('sweep')) await own(sweep(runs_days));
      const boardIds = (await this.boards.list(this.engine.db)).map(({ id }) => id);
      const { caches, kept } = withCaches
        ? await clearCaches(engine, { boardIds, isDry }, this.#closed.signal)
        : { caches: [], kept: isDry ? [] : await removeOldCaches(engine, boardIds) };
      return { events, runs, workspaces: folders.workspaces, caches, kept: [...folders.kept, ...kept] };
    });
  }

  async clearCache(boardId: string): Promise<Unrendered<ClearedCaches>> {
    const boardIds = [(await this.boards.get(this.engine.db, boardId)).id];
    return this.#turns.with('', () => clearCaches(this.engine, { boardIds, isDry: false }, this.#closed.signal));
  }

  /** Collects now and every six hours. Its end also breaks off a collection that a person has asked for. */
  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.#closed.abort());
    const look = async () =>
      this.engine.role === 'reader' || problemOf(() => this.engine.config.read()) || this.collect(false);
    await every(this.engine, INTERVAL_MS, look)(signal);
    await this.#turns.idle();
  }
}
