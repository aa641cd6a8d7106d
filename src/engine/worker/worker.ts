import { hostname } from 'node:os';
import type { Tx } from '../../platform/db/database.ts';
import { version } from '../../platform/package-info.ts';
import type { Service } from '../../platform/services.ts';
import { releaseLostCalls } from '../budgets/ledger.ts';
import { type Feed, type SlotKind, slotKindOf, type Taker } from '../dispatch/dispatch.ts';
import type { HostFacts } from '../hosts/tables.ts';
import { Lease } from '../runs/lease.ts';
import { nextWakeTime } from '../runs/queries.ts';
import type { Run } from '../runs/run.ts';
import { executeRun, type WorkerEngine } from './execute.ts';
import { Heartbeat } from './heartbeat.ts';
import { Loans } from './loans.ts';

const RETRY_AFTER_FAULT_MS = 1000;

export interface WorkerOptions {
  /** Overrides config.json. */
  slots?: number;
  /** A `run` works only on the lanes that are named to `serveLane`. Default: `server`. */
  role?: HostFacts['role'];
  git?: HostFacts['git'];
}

/** Executes the runs that its feed brings, and wakes those whose time has come. */
export class Worker implements Taker, Service {
  readonly lanes?: Set<string>;
  readonly loans: Loans;
  readonly #active = new Map<Lease, Promise<void>>();
  readonly #busy = { task: 0, chat: 0 };
  readonly #heartbeat: Heartbeat;
  readonly #draining = new AbortController();
  #feed?: Feed;
  #looking?: Promise<void>;
  #stopped?: 'now' | 'next_step';

  constructor(
    private readonly engine: WorkerEngine,
    private readonly options: WorkerOptions,
  ) {
    if (options.role === 'run') this.lanes = new Set();
    this.loans = new Loans(engine.db, engine.runs.news);
    this.#heartbeat = new Heartbeat(engine, {
      facts: () => this.facts,
      held: () => [...this.#active.keys()].map(({ run }) => run),
      onBeat: (lost) => {
        for (const run of lost) this.#revoke(run.id, run.fence);
        // Timers stand still while a laptop sleeps, and another process may have set one.
        engine.runs.news.ring();
      },
      onCutOff: () => {
        for (const lease of this.#active.keys()) lease.giveUp('now');
      },
    });
  }

  get slots(): number {
    return this.options.slots ?? this.engine.config.lastValid.slots;
  }

  busy(kind: SlotKind): number {
    return this.#busy[kind] + (kind === 'task' ? this.loans.count : 0);
  }

  get facts(): HostFacts {
    const { role = 'server', git = null } = this.options;
    return {
      name: hostname(),
      pid: process.pid,
      version,
      role,
      git,
      slots: this.slots,
      isDraining: !!this.#stopped,
      problem: this.engine.models.problemWith(null),
      pools: [...(this.#feed?.pools ?? [])],
    };
  }

  announce(tx: Tx): Promise<void> {
    return this.#heartbeat.announce(tx);
  }

  serveLane(lane: string): void {
    this.lanes?.add(lane);
    this.engine.runs.news.ring();
  }

  async start(): Promise<void> {
    const { db, runs, pauses, dispatch, drafts } = this.engine;
    db.on(['revoked'], (detail) => {
      const [runId = '', fence, sessionId = ''] = detail.split(' ');
      this.#revoke(runId, Number(fence));
      drafts.dropForeign(sessionId);
    });
    await db.transact(async (tx) => {
      await this.#heartbeat.start(tx);
      // This process may have the key, the sandbox or the mended code that the last one lacked.
      await pauses.forgetAccountProblems(tx);
      if (!this.lanes) await runs.wakeLacking(tx, ['setup', 'budget']);
      await releaseLostCalls(this.engine, tx);
    });
    this.#feed = await dispatch.feed(this.engine, this);
    this.#looking = this.#lookOnNews(this.#feed);
  }

  /** Hands every run back, to be resumed by the next worker. It still counts as a host, and answers host calls. */
  async drain(when: 'now' | 'next_step'): Promise<void> {
    const feed = this.#stopped ? undefined : this.#feed;
    this.#stopped = when;
    this.#draining.abort();
    for (const lease of this.#active.keys()) lease.giveUp(when);
    if (when === 'next_step') await this.engine.db.transact((tx) => this.announce(tx)).catch(this.engine.onFault);
    await this.#looking;
    await feed?.close();
    await Promise.allSettled(this.#active.values());
  }

  async stop(): Promise<void> {
    await this.drain('now');
    await this.#heartbeat.stop();
  }

  #revoke(runId: string, fence: number): void {
    for (const lease of this.#active.keys()) if (lease.run.id === runId && lease.run.fence === fence) lease.revoke();
  }

  async #lookOnNews(feed: Feed): Promise<void> {
    const { runs, clock, onFault } = this.engine;
    let cancelTimer = () => {};
    for await (const _ of runs.news.rings(this.#draining.signal)) {
      const wakeAt = await this.#look(feed).catch((error) => {
        onFault(error);
        return clock.now() + RETRY_AFTER_FAULT_MS;
      });
      cancelTimer();
      if (wakeAt !== null) cancelTimer = clock.after(wakeAt - clock.now(), runs.news.ring);
    }
    cancelTimer();
  }

  /** Returns when the next run wakes by itself. */
  async #look(feed: Feed): Promise<number | null> {
    const { db, runs, clock } = this.engine;
    const wakeAt = await nextWakeTime(db);
    const isDue = wakeAt !== null && wakeAt <= clock.now();
    if (isDue) await db.transact((tx) => runs.wakeDue(tx));
    const lend = () => this.loans.lend(() => this.slots - this.busy('task'), this.lanes);
    await lend();
    await feed.look();
    // A slot that was kept for a queued run is left over if another took that run's mutex, or its board's last slot.
    await lend();
    return isDue ? nextWakeTime(db) : wakeAt;
  }

  execute(run: Run): Promise<void> {
    const { db, runs, workspaceLocks, onFault } = this.engine;
    const [lease, kind] = [new Lease(db, runs, run), slotKindOf(run)];
    if (this.#stopped) lease.giveUp(this.#stopped);
    const done = workspaceLocks
      .with(run.spec.workspace.id, () => executeRun(this.engine, lease))
      // The run's heartbeat stops here, so the run is reclaimed.
      .catch(onFault)
      .finally(() => {
        this.#active.delete(lease);
        this.#busy[kind]--;
        runs.news.ring();
      });
    this.#active.set(lease, done);
    this.#busy[kind]++;
    return done;
  }
}
