import { isDeepStrictEqual } from 'node:util';
import type { EventData, EventKind } from '../../contract/events.ts';
import type { Activity, Phase } from '../../contract/task.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Database, Tx } from '../../platform/db/database.ts';
import { fromJson, toJson } from '../../platform/db/schema.ts';
import type { Submission } from '../sessions/submission.ts';
import { updateRun } from './queries.ts';
import type { Delivery, Outcome, Progress, Run, Stop, Wait } from './run.ts';
import { PREPARING } from './run.ts';
import type { Runs } from './runs.ts';
import type { Work } from './spec.ts';

/** The run belongs to someone else now. Nothing more may be written. */
export class LeaseLost extends Error {}

/**
 * Thrown to leave a run and free its slot. `waitFor` is asked in the transaction that parks the run, so a
 * wait that has ended in the meantime is not missed; with no wait, the run goes back to the queue.
 */
export class Park extends Error {
  constructor(readonly waitFor: (tx: Tx) => Promise<Wait | undefined> = async () => undefined) {
    super('parked');
  }

  static until(wait: Wait): Park {
    return new Park(async () => wait);
  }
}

/** One worker's right to one run. All that the run writes goes through here. */
export class Lease<Of extends Work = Work> {
  readonly #abort = new AbortController();
  readonly signal = this.#abort.signal;
  #leaveAtNextStep = false;
  /** The request to stop that is being carried out. */
  obeyed: Stop | null = null;

  constructor(
    private readonly db: Database,
    private readonly runs: Runs,
    readonly run: Run<Of>,
  ) {}

  revoke(): void {
    if (!this.run.outcome) this.#abort.abort(new LeaseLost());
  }

  /** Gives the run up: at once, breaking off a model call or a command, or at its next step. */
  giveUp(when: 'now' | 'next_step'): void {
    if (when === 'now') this.#abort.abort(new Park());
    else this.#leaveAtNextStep = true;
  }

  /** A transaction that happens only if the lease is still held. */
  write<Result>(work: (tx: Tx) => Promise<Result>): Promise<Result> {
    return this.db.transact(async (tx) => {
      const row = await tx.sql
        .selectFrom('runs')
        .select(['hold', 'stop', 'suspended'])
        .where((where) => where.and({ id: this.run.id, fence: this.run.fence, status: 'running' }))
        .executeTakeFirst();
      if (!row) throw new LeaseLost();
      this.run.hold = fromJson(row.hold);
      this.run.stop = fromJson(row.stop);
      this.run.suspended = row.suspended === 1;
      return work(tx);
    });
  }

  get isAskedToStop(): boolean {
    const { hold, suspended, stop } = this.run;
    return !!hold || suspended || stop?.strategy === 'checkpoint' || this.#leaveAtNextStep;
  }

  /** Records the start of a step. A run that was asked to stop does so here. */
  begin<Result = void>(activity: Activity, work?: (tx: Tx) => Promise<Result>): Promise<Result> {
    return this.write(async (tx) => {
      this.signal.throwIfAborted();
      if (this.isAskedToStop) throw new Park();
      if (!isDeepStrictEqual(activity, this.run.activity ?? PREPARING))
        await updateRun(tx, { id: this.run.id, activity: toJson<Activity | null>(activity) });
      tx.afterCommit(() => Object.assign(this.run, { activity }));
      return (await work?.(tx)) as Result;
    });
  }

  /** Records the end of a step, which shows that the run does not kill every worker that takes it. */
  step<Result>(work: (tx: Tx) => Promise<Result>): Promise<Result> {
    return this.write(async (tx) => {
      if (this.run.reclaims > 0) {
        await updateRun(tx, { id: this.run.id, reclaims: 0 });
        this.run.reclaims = 0;
      }
      return work(tx);
    });
  }

  record<Kind extends EventKind>(tx: Tx, kind: Kind, data: Unrendered<EventData>[Kind]): Promise<void> {
    return this.runs.record(tx, this.run, kind, data);
  }

  /** The work says that it is done. */
  handIn(tx: Tx, claim: Submission): Promise<void> {
    return this.advance(tx, 'verify', { claim, round: undefined });
  }

  complete(tx: Tx, claim: Submission, result: Partial<Delivery> = {}): Promise<void> {
    return this.end(tx, { status: 'completed', claim, commit: null, branch: null, ...result });
  }

  /** The run's own last write. */
  async end(tx: Tx, outcome: Outcome): Promise<void> {
    await this.runs.end(tx, this.run, outcome);
    tx.afterCommit(() => Object.assign(this.run, { status: 'ended', outcome }));
  }

  /** Advances in a transaction of its own. */
  goOn(phase: Phase, changes?: Partial<Progress>): Promise<void> {
    return this.write((tx) => this.advance(tx, phase, changes));
  }

  async advance(tx: Tx, phase: Phase, changes: Partial<Progress> = {}): Promise<void> {
    const progress = { ...this.run.progress, ...changes };
    await updateRun(tx, { id: this.run.id, phase, progress: toJson(progress) });
    if (phase !== this.run.phase) await this.record(tx, 'PHASE_STARTED', { phase });
    tx.afterCommit(() => Object.assign(this.run, { phase, progress }));
  }
}
