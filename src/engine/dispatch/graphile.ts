// The only file that loads graphile-worker.

import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Logger, run, runMigrations, type WorkerEvents } from 'graphile-worker';
import { createPool } from '../../platform/db/postgres.ts';
import type { Run } from '../runs/run.ts';
import { type Feed, jobName, type SlotKind, slotKinds, type Taker } from './dispatch.ts';

/** New jobs are announced. This only finds those whose time has come, and those missed in an outage. */
const POLL_MS = 1000;
const RESTART_MS = 1000;

// What it would say of an outage, the worker says itself.
const logger = new Logger(() => () => {});

export const install = (connectionString: string) => runMigrations({ connectionString, logger });

interface Claims {
  claim(runId: string): Promise<Run | undefined>;
  onFault(error: unknown): void;
}

/** Hands jobs to a worker, as many of each kind at once as it has slots. */
export class GraphileFeed implements Feed {
  readonly pools = new Set<string>();
  readonly #pgPool;
  readonly #running = new Set<Promise<void>>();
  /** Jobs that are being claimed or worked. */
  readonly #taken = { task: new Set<Promise<void>>(), chat: new Set<Promise<void>>() };
  #current = { slots: 0, stop: new AbortController() };

  constructor(
    url: string,
    private readonly hostId: string,
    private readonly worker: Taker,
    private readonly claims: Claims,
  ) {
    // Each kind listens on a connection of its own, also while the runner that it replaces winds down.
    this.#pgPool = createPool(url, { max: 12, idleTimeoutMillis: 2000 });
    process.on('unhandledRejection', this.#surviveUnrecordedEnd);
  }

  /**
   * graphile-worker records the end of a job without awaiting that, so a connection that breaks just then would end the
   * process. The job stays locked, which is harmless: it was only an offer. Its batching mode catches the error, but
   * then idles every slot until the longest job is over.
   */
  readonly #surviveUnrecordedEnd = (error: unknown): void => {
    if (!(error instanceof Error && error.stack?.includes('graphile-worker'))) throw error;
    this.claims.onFault(error);
  };

  async look(): Promise<void> {
    this.#resize(this.worker.slots);
  }

  /** Just after its slots have changed, a worker can be brought more jobs than it has room for. */
  async #take(kind: SlotKind, runId: string): Promise<void> {
    const taken = this.#taken[kind];
    while (taken.size >= Math.max(1, this.worker.slots)) await Promise.race(taken);
    const taking = this.claims
      .claim(runId)
      .then((run) => run && this.worker.execute(run))
      .catch(this.claims.onFault)
      .finally(() => taken.delete(taking));
    taken.add(taking);
    await taking;
  }

  /** A runner's size is fixed, so a new one takes over while the old one sees its jobs out. */
  #resize(slots: number): void {
    if (slots === this.#current.slots) return;
    this.#current.stop.abort();
    this.#current = { slots, stop: new AbortController() };
    for (const kind of slots > 0 ? slotKinds : []) {
      const running = this.#keepRunning(kind, slots, this.#current.stop.signal).finally(() =>
        this.#running.delete(running),
      );
      this.#running.add(running);
    }
  }

  /** A runner can give up in an outage. */
  async #keepRunning(kind: SlotKind, slots: number, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.#run(kind, slots, signal).catch(this.claims.onFault);
      await sleep(RESTART_MS, undefined, { signal }).catch(() => {});
    }
  }

  async #run(kind: SlotKind, concurrency: number, signal: AbortSignal): Promise<void> {
    const task = (payload: unknown) => this.#take(kind, (payload as { id: string }).id);
    const events = new EventEmitter().setMaxListeners(0) as WorkerEvents;
    let poolId = '';
    events.on('pool:create', ({ workerPool }) => {
      poolId = workerPool.id;
      this.pools.add(poolId);
    });
    const runner = await run({
      pgPool: this.#pgPool,
      concurrency,
      events,
      logger,
      pollInterval: POLL_MS,
      noHandleSignals: true,
      parsedCronItems: [],
      gracefulShutdownAbortTimeout: 0,
      taskList: { [jobName(kind)]: task, [jobName(kind, this.hostId)]: task },
    });
    const stop = () => void runner.stop().catch(() => {});
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    await runner.promise.finally(() => {
      signal.removeEventListener('abort', stop);
      this.pools.delete(poolId);
    });
  }

  async close(): Promise<void> {
    this.#resize(0);
    await Promise.all([...this.#running, ...this.#taken.task, ...this.#taken.chat]);
    await this.#pgPool.end();
    process.off('unhandledRejection', this.#surviveUnrecordedEnd);
  }
}
