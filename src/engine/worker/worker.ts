import { Locks } from '../../platform/locks.ts';
import { releaseLostCalls } from '../budgets/ledger.ts';
import type { Engine } from '../engine.ts';
import { Lease } from '../runs/lease.ts';
import { nextWakeTime, runningRuns } from '../runs/queries.ts';
import { CHAT_LANE, type Run } from '../runs/run.ts';
import type { Dispatcher } from '../runs/runs.ts';
import { executeRun } from './execute.ts';

const RETRY_AFTER_FAULT_MS = 1000;

export interface WorkerOptions {
  /** Overrides config.json. */
  slots?: number;
  /** Work only on the lanes that are named to `serveLane`. */
  onlyNamedLanes?: boolean;
  /** For faults that belong to no run, such as a database that cannot be written. The worker tries again. */
  onFault(error: unknown): void;
}

/** Fills its slots with queued runs. It acts when a commit or a timer tells it to, and never polls for work. */
export class Worker implements Dispatcher {
  readonly #active = new Map<Lease, Promise<void>>();
  /** A run that follows another in a workspace waits here until the earlier one's processes are gone. */
  readonly #workspaces = new Locks();
  readonly #lanes?: Set<string>;
  #dispatching?: Promise<void>;
  #beating?: Promise<void>;
  #hasNews = false;
  #stopped = false;
  #cancelWake = () => {};
  #cancelHeartbeat = () => {};

  constructor(
    private readonly engine: Engine,
    private readonly options: WorkerOptions,
  ) {
    if (options.onlyNamedLanes) this.#lanes = new Set();
  }

  get slots(): number {
    return this.options.slots ?? this.engine.config.lastValid.slots;
  }

  get busySlots(): number {
    return this.#active.size - this.#busyChatSlots;
  }

  get #busyChatSlots(): number {
    return [...this.#active.keys()].filter(({ run }) => run.lane === CHAT_LANE).length;
  }

  get servesAllLanes(): boolean {
    return !this.#lanes;
  }

  async start(): Promise<void> {
    const { db, runs, pauses } = this.engine;
    await db.transact(async (tx) => {
      // A SQLite home has one owner, so whoever held these runs is dead and there is no heartbeat to wait for.
      if (db.dialect === 'sqlite') for (const run of await runningRuns(tx)) await runs.reclaim(tx, run);
      // This process may have the key or the sandbox that the last one lacked.
      await pauses.forgetAccountProblems(tx);
      if (this.servesAllLanes) await runs.wakeLacking(tx, ['setup', 'budget']);
      await releaseLostCalls(this.engine, tx);
    });
    runs.dispatcher = this;
    this.#scheduleHeartbeat();
    this.lookForWork();
  }

  serveLane(lane: string): void {
    this.#lanes?.add(lane);
    this.lookForWork();
  }

  /** Runs `work` once no run that has ended is still closing down in the workspace. */
  whenOutOf(workspaceId: string, work: () => Promise<void>): Promise<void> {
    return this.#workspaces.with(workspaceId, work);
  }

  /** Hands every run back, to be resumed by the next worker. */
  async stop(when: 'now' | 'next_step'): Promise<void> {
    this.#stopped = true;
    for (const lease of this.#active.keys()) lease.giveUp(when);
    await this.#dispatching;
    for (const lease of this.#active.keys()) lease.giveUp(when);
    await Promise.all(this.#active.values());
    await this.#beating;
    this.#cancelWake();
    this.#cancelHeartbeat();
  }

  readonly lookForWork = (): void => {
    this.#hasNews = true;
    this.#dispatching ??= this.#dispatchWhileThereIsNews();
  };

  revoke(runId: string, fence: number): void {
    for (const lease of this.#active.keys()) if (lease.run.id === runId && lease.run.fence === fence) lease.revoke();
  }

  async #dispatchWhileThereIsNews(): Promise<void> {
    do {
      this.#hasNews = false;
      await this.#dispatch().catch((error) => {
        this.options.onFault(error);
        this.#wakeIn(RETRY_AFTER_FAULT_MS);
      });
    } while (this.#hasNews);
    this.#dispatching = undefined;
  }

  async #dispatch(): Promise<void> {
    if (this.#stopped) return;
    const { db, runs, clock } = this.engine;
    const { claimed, wakeAt } = await db.transact(async (tx) => {
      await runs.wakeDue(tx);
      const claimed = await runs.claim(tx, this.slots - this.busySlots, this.#lanes && [...this.#lanes]);
      if (this.servesAllLanes) claimed.push(...(await runs.claim(tx, this.slots - this.#busyChatSlots, [CHAT_LANE])));
      return { claimed, wakeAt: await nextWakeTime(tx) };
    });
    for (const run of claimed) this.#execute(run);
    this.#cancelWake();
    if (wakeAt !== null) this.#wakeIn(wakeAt - clock.now());
  }

  #wakeIn(delayMs: number): void {
    this.#cancelWake();
    this.#cancelWake = this.engine.clock.after(delayMs, this.lookForWork);
  }

  #execute(run: Run): void {
    const lease = new Lease(this.engine.db, this.engine.runs, run);
    const done = this.#workspaces
      .with(run.job.workspace.id, () => executeRun(this.engine, lease))
      // Its heartbeat stops here, so the run is reclaimed.
      .catch(this.options.onFault)
      .finally(() => {
        this.#active.delete(lease);
        this.lookForWork();
      });
    this.#active.set(lease, done);
  }

  #scheduleHeartbeat(): void {
    const timeoutMs = this.engine.config.lastValid.heartbeat_timeout_seconds * 1000;
    this.#cancelHeartbeat = this.engine.clock.after(timeoutMs / 3, () => {
      this.#beating = this.#beat(timeoutMs)
        .catch(this.options.onFault)
        .finally(() => this.#scheduleHeartbeat());
    });
  }

  /** Its own runs beat first, so a machine that wakes from sleep does not reclaim them. */
  async #beat(timeoutMs: number): Promise<void> {
    const { db, runs } = this.engine;
    const lost = await db.transact(async (tx) => {
      const lost = await runs.heartbeat(
        tx,
        [...this.#active.keys()].map(({ run }) => run),
      );
      for (const run of await runningRuns(tx, Math.floor(tx.now - timeoutMs))) await runs.reclaim(tx, run);
      await releaseLostCalls(this.engine, tx);
      return lost;
    });
    for (const run of lost) this.revoke(run.id, run.fence);
    // Timers stand still while a laptop sleeps, so a pause may have ended unnoticed.
    const wakeAt = await nextWakeTime(db);
    if (wakeAt !== null && wakeAt <= this.engine.clock.now()) this.lookForWork();
  }
}
