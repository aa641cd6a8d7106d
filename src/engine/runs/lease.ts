import type { EventData, EventKind } from '../../contract/events.ts';
import type { Activity, Phase } from '../../contract/task.ts';
import type { Database, Tx } from '../../platform/db/database.ts';
import { fromJson, toJson } from '../../platform/db/schema.ts';
import type { Claim, Delivery, Outcome, Progress, Run, Stop, Wait } from './run.ts';
import type { Runs } from './runs.ts';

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
export class Lease {
  readonly #abort = new AbortController();
  readonly signal = this.#abort.signal;
  #leaveAtNextStep = false;
  /** The request to stop that is being carried out. */
  obeyed: Stop | null = null;

  constructor(
    private readonly db: Database,
    private readonly runs: Runs,
    readonly run: Run,
  ) {}

  revoke(): void {
    this.#abort.abort(new LeaseLost());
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

  /** Records that something is about to begin. A run that was asked to stop does so here. */
  begin<Result>(activity: Activity, work: (tx: Tx) => Promise<Result>): Promise<Result> {
    return this.write(async (tx) => {
      this.signal.throwIfAborted();
      const { hold, suspended, stop } = this.run;
      if (hold || suspended || stop?.strategy === 'checkpoint' || this.#leaveAtNextStep) throw new Park();
      await tx.sql
        .updateTable('runs')
        .set({ activity: toJson<Activity | null>(activity) })
        .where('id', '=', this.run.id)
        .execute();
      return work(tx);
    });
  }

  /** Records a finished step. */
  step<Result>(work: (tx: Tx) => Promise<Result>): Promise<Result> {
    return this.write(async (tx) => {
      if (this.run.reclaims > 0) {
        await tx.sql.updateTable('runs').set({ reclaims: 0 }).where('id', '=', this.run.id).execute();
        this.run.reclaims = 0;
      }
      return work(tx);
    });
  }

  record<Kind extends EventKind>(tx: Tx, kind: Kind, data: EventData[Kind]): Promise<void> {
    return this.runs.record(tx, this.run, kind, data);
  }

  /** The work says that it is done. */
  handIn(tx: Tx, claim: Claim): Promise<void> {
    return this.advance(tx, 'verify', { claim, round: undefined });
  }

  complete(tx: Tx, claim: Claim, result: Partial<Delivery> = {}): Promise<void> {
    return this.end(tx, { status: 'completed', claim, commit: null, branch: null, ...result });
  }

  /** The run's own last write. */
  async end(tx: Tx, outcome: Outcome): Promise<void> {
    await this.runs.end(tx, this.run, outcome);
    tx.afterCommit(() => Object.assign(this.run, { status: 'ended', outcome }));
  }

  async advance(tx: Tx, phase: Phase, changes: Partial<Progress> = {}): Promise<void> {
    const progress = { ...this.run.progress, ...changes };
    await tx.sql
      .updateTable('runs')
      .set({ phase, progress: toJson(progress) })
      .where('id', '=', this.run.id)
      .execute();
    if (phase !== this.run.phase) await this.record(tx, 'PHASE_STARTED', { phase });
    tx.afterCommit(() => Object.assign(this.run, { phase, progress }));
  }
}
