// The only file that loads graphile-worker.
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Logger, run, runMigrations, type WorkerEvents } from 'graphile-worker';
import { createPool } from '../../platform/db/postgres.ts';
import type { JobKind } from './job-queue.ts';
import { jobKinds, jobName } from './job-queue.ts';

/** New jobs are announced. This only finds those whose time has come, and those missed in an outage. */
const POLL_MS = 1000;
const RESTART_MS = 1000;

// What it would say of an outage, the worker says itself.
const logger = new Logger(() => () => {});

export const install = (connectionString: string) => runMigrations({ connectionString, logger });

export interface Taker {
  /** Resolves when the slot is free again. */
  take(kind: JobKind, runId: string): Promise<void>;
  onFault(error: unknown): void;
}

/** Hands jobs to a worker, as many of each kind at once as it has slots. */
export class Intake {
  readonly pools = new Set<string>();
  readonly #pgPool;
  readonly #running = new Set<Promise<void>>();
  #current = { slots: 0, stop: new AbortController() };

  constructor(
    url: string,
    private readonly hostId: string,
    private readonly taker: Taker,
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
    this.taker.onFault(error);
  };

  /** A runner's size is fixed, so a new one takes over while the old one sees its jobs out. */
  resize(slots: number): void {
    if (slots === this.#current.slots) return;
    this.#current.stop.abort();
    this.#current = { slots, stop: new AbortController() };
    for (const kind of slots > 0 ? jobKinds : []) {
      const running = this.#keepRunning(kind, slots, this.#current.stop.signal).finally(() =>
        this.#running.delete(running),
      );
      this.#running.add(running);
    }
  }

  /** A runner can give up in an outage. */
  async #keepRunning(kind: JobKind, slots: number, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      await this.#run(kind, slots, signal).catch(this.taker.onFault);
      await sleep(RESTART_MS, undefined, { signal }).catch(() => {});
    }
  }

  async #run(kind: JobKind, concurrency: number, signal: AbortSignal): Promise<void> {
    const task = (payload: unknown) => this.taker.take(kind, (payload as { id: string }).id);
    const events = new EventEmitter().setMaxListeners(0) as WorkerEvents;
    let poolId = '';
    events.on('pool:create', ({ workerPool }) => {
      poolId = workerPool.id;
      this.pools.add(poolId);
    });
    const runner = await run({
      ...{ pgPool: this.#pgPool, concurrency, events, logger, pollInterval: POLL_MS },
      ...{ noHandleSignals: true, parsedCronItems: [], gracefulShutdownAbortTimeout: 0 },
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
    this.resize(0);
    await Promise.all(this.#running);
    await this.#pgPool.end();
    process.off('unhandledRejection', this.#surviveUnrecordedEnd);
  }
}
