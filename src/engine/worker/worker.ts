import { hostname } from 'node:os';
import type { Tx } from '../../platform/db/database.ts';
import { Locks } from '../../platform/locks.ts';
import { version } from '../../platform/package-info.ts';
import { releaseLostCalls } from '../budgets/ledger.ts';
import type { Engine } from '../engine.ts';
import type { Intake } from '../hosts/graphile.ts';
import { takesRuns } from '../hosts/hosts.ts';
import type { JobKind, JobQueue } from '../hosts/job-queue.ts';
import type { HostFacts } from '../hosts/tables.ts';
import { claimableWithId, nextInLine } from '../runs/claimable.ts';
import { Lease } from '../runs/lease.ts';
import { hasQueued, nextWakeTime } from '../runs/queries.ts';
import type { Run } from '../runs/run.ts';
import { CHAT_LANE } from '../runs/run.ts';
import type { Dispatcher } from '../runs/runs.ts';
import { executeRun } from './execute.ts';
import { Heartbeat } from './heartbeat.ts';

const RETRY_AFTER_FAULT_MS = 1000;

export interface WorkerOptions {
  /** Overrides config.json. */
  slots?: number;
  /** A `run` works only on the lanes that are named to `serveLane`. Default: `server`. */
  role?: HostFacts['role'];
  git?: HostFacts['git'];
  /** For faults that belong to no run, such as a database that cannot be written. The worker tries again. */
  onFault(error: unknown): void;
}

/**
 * Fills its slots with queued runs: by itself when a commit or a timer tells it to, or on PostgreSQL with those that
 * graphile-worker brings.
 */
export class Worker implements Dispatcher {
  readonly #active = new Map<Lease, Promise<void>>();
  /** A run that follows another in a workspace waits here until the earlier one's processes are gone. */
  readonly #workspaces = new Locks();
  readonly #lanes?: Set<string>;
  readonly #heartbeat: Heartbeat;
  /** Jobs that are being claimed or worked. */
  readonly #taken = { task: new Set<Promise<void>>(), chat: new Set<Promise<void>>() };
  #intake?: Intake;
  #dispatching?: Promise<void>;
  #hasNews = false;
  #busyChatSlots = 0;
  #stopped?: 'now' | 'next_step';
  #leaving?: Promise<void>;
  #cancelWake = () => {};

  constructor(
    private readonly engine: Engine,
    private readonly options: WorkerOptions,
  ) {
    if (options.role === 'run') this.#lanes = new Set();
    this.#heartbeat = new Heartbeat(engine, {
      facts: () => this.facts,
      held: () => [...this.#active.keys()].map(({ run }) => run),
      onBeat: async (lost) => {
        for (const run of lost) this.#revoke(run.id, run.fence);
        // Timers stand still while a laptop sleeps, and another process may have set one.
        if (engine.hosts.areMany || (await this.#somethingIsDue())) this.lookForWork();
      },
      onCutOff: () => {
        for (const lease of this.#active.keys()) lease.giveUp('now');
      },
      onFault: options.onFault,
    });
  }

  get slots(): number {
    return this.options.slots ?? this.engine.config.lastValid.slots;
  }

  get busySlots(): number {
    return this.#active.size - this.#busyChatSlots;
  }

  get servesAllLanes(): boolean {
    return !this.#lanes;
  }

  get facts(): HostFacts {
    const { role = 'server', git = null } = this.options;
    return {
      ...{ name: hostname(), pid: process.pid, version, role, git, slots: this.slots, isDraining: !!this.#stopped },
      problem: this.engine.models.problemWith(null),
      pools: [...(this.#intake?.pools ?? [])],
    };
  }

  async start(): Promise<void> {
    const { db, runs, pauses, jobs, env, hosts, drafts } = this.engine;
    if (jobs && this.servesAllLanes) {
      const { Intake } = await import('../hosts/graphile.ts');
      const take = (kind: JobKind, runId: string) => this.#takeWhenFree(kind, runId);
      this.#intake = new Intake(env.MUSTER_DATABASE_URL ?? '', hosts.ownId, { take, onFault: this.options.onFault });
    }
    db.on(['revoked'], (detail) => {
      const [runId = '', fence, sessionId = ''] = detail.split(' ');
      this.#revoke(runId, Number(fence));
      drafts.dropForeign(sessionId);
    });
    await db.transact(async (tx) => {
      await this.#heartbeat.start(tx);
      // This process may have the key or the sandbox that the last one lacked.
      await pauses.forgetAccountProblems(tx);
      if (this.servesAllLanes) await runs.wakeLacking(tx, ['setup', 'budget']);
      await releaseLostCalls(this.engine, tx);
    });
    runs.dispatcher = this;
    this.lookForWork();
  }

  serveLane(lane: string): void {
    this.#lanes?.add(lane);
    this.lookForWork();
  }

  isIn(workspaceId: string): boolean {
    return [...this.#active.keys()].some(({ run }) => run.spec.workspace.id === workspaceId);
  }

  /** Runs `work` once no run that has ended is still closing down in the workspace. */
  whenOutOf(workspaceId: string, work: () => Promise<void>): Promise<void> {
    return this.#workspaces.with(workspaceId, work);
  }

  /** Hands every run back, to be resumed by the next worker. */
  async stop(when: 'now' | 'next_step'): Promise<void> {
    this.#stopped = when;
    this.#intake?.resize(0);
    for (const lease of this.#active.keys()) lease.giveUp(when);
    if (when === 'next_step')
      await this.engine.db.transact((tx) => this.#heartbeat.announce(tx)).catch(this.options.onFault);
    await this.#dispatching;
    await Promise.allSettled([...this.#active.values(), ...this.#taken.task, ...this.#taken.chat]);
    this.#cancelWake();
  }

  /** Until now it has counted as a host, to which others can make host calls. */
  close(): Promise<void> {
    this.#leaving ??= (async () => {
      await this.stop('now');
      await this.#intake?.close();
      await this.#heartbeat.stop();
    })();
    return this.#leaving;
  }

  readonly lookForWork = (): void => {
    this.#hasNews = true;
    this.#dispatching ??= this.#dispatchWhileThereIsNews();
  };

  #revoke(runId: string, fence: number): void {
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

  async #somethingIsDue(): Promise<boolean> {
    return ((await nextWakeTime(this.engine.db)) ?? Infinity) <= this.engine.clock.now();
  }

  async #dispatch(): Promise<void> {
    if (this.#stopped) return;
    const { db, runs, clock } = this.engine;
    this.#intake?.resize(this.slots);
    let wakeAt = await nextWakeTime(db);
    const isDue = wakeAt !== null && wakeAt <= clock.now();
    // graphile-worker would find what is due only at its next poll.
    if (isDue || (!this.#intake && (await this.#canClaim()))) {
      const claimed = await db.transactUnflushed(async (tx) => {
        if (isDue) await runs.wakeDue(tx);
        return this.#intake ? [] : this.#claim(tx);
      });
      for (const run of claimed) void this.#execute(run);
    }
    if (isDue) wakeAt = await nextWakeTime(db);
    this.#cancelWake();
    if (wakeAt !== null) this.#wakeIn(wakeAt - clock.now());
  }

  async #canClaim(): Promise<boolean> {
    const { slots, engine } = this;
    return (
      (slots > this.busySlots && (await hasQueued(engine.db, {}))) ||
      (slots > this.#busyChatSlots && hasQueued(engine.db, { lane: CHAT_LANE }))
    );
  }

  async #claim(tx: Tx): Promise<Run[]> {
    const { runs } = this.engine;
    const claimed = await runs.claim(tx, this.slots - this.busySlots, this.#lanes && [...this.#lanes]);
    return this.#lanes
      ? claimed
      : [...claimed, ...(await runs.claim(tx, this.slots - this.#busyChatSlots, [CHAT_LANE]))];
  }

  /** Just after its slots have changed, it can be brought more jobs than it has room for. */
  async #takeWhenFree(kind: JobKind, runId: string): Promise<void> {
    const taken = this.#taken[kind];
    while (taken.size >= Math.max(1, this.slots)) await Promise.race(taken);
    const taking = this.#take(runId)
      .catch(this.options.onFault)
      .finally(() => taken.delete(taking));
    taken.add(taking);
    await taking;
  }

  async #take(runId: string): Promise<void> {
    const { db, runs, hosts } = this.engine;
    const jobs = this.engine.jobs as JobQueue;
    const run = await db.transact(async (tx) => {
      await runs.wakeDue(tx);
      const row = await claimableWithId.first(tx, { id: runId });
      if (!row) return undefined;
      // Jobs arrive together, and the first to get here need not be the first in line.
      const next = await nextInLine(tx, row);
      if (next.length > 0 && !next.some(({ id }) => id === row.id)) return undefined;
      const { facts } = this;
      const host = (await jobs.preferredHost(tx, row)) ?? (facts.problem ? await jobs.ableHost(tx, row) : undefined);
      if (takesRuns(facts) && hosts.isHere(host)) return runs.take(tx, row);
      // The others must not hand it back.
      await this.#heartbeat.announce(tx);
      await jobs.offer(tx, row, hosts.isHere(host) ? undefined : host);
      return undefined;
    });
    if (run) await this.#execute(run);
  }

  #wakeIn(delayMs: number): void {
    this.#cancelWake();
    this.#cancelWake = this.engine.clock.after(delayMs, this.lookForWork);
  }

  #execute(run: Run): Promise<void> {
    const lease = new Lease(this.engine.db, this.engine.runs, run);
    const chats = Number(run.lane === CHAT_LANE);
    if (this.#stopped) lease.giveUp(this.#stopped);
    const done = this.#workspaces
      .with(run.spec.workspace.id, () => executeRun(this.engine, lease))
      // Its heartbeat stops here, so the run is reclaimed.
      .catch(this.options.onFault)
      .finally(() => {
        this.#active.delete(lease);
        this.#busyChatSlots -= chats;
        this.lookForWork();
      });
    this.#active.set(lease, done);
    this.#busyChatSlots += chats;
    return done;
  }
}
