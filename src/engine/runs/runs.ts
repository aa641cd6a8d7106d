// Every change of a run's status. Each is part of the caller's transaction, with its event.
//
//   queued ──claim──▶ running ──end──▶ ended
//     ▲  ◀─release, reclaim─┘ │
//     └────wake──── parked ◀──┘ park

import { limitsFrom } from '../../contract/budget.ts';
import type { EventData, EventKind } from '../../contract/events.ts';
import type { Phase } from '../../contract/task.ts';
import type { Unrendered } from '../../contract/text.ts';
import { FIRST_ADMIN } from '../../contract/user.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { inBatches, toFlag, toJson } from '../../platform/db/schema.ts';
import { Bell } from '../../platform/events/bell.ts';
import { idsOf, newRowId } from '../../platform/ids.ts';
import type { Platform } from '../../platform/platform.ts';
import { actingUser } from '../../platform/users/acting.ts';
import { findUser } from '../../platform/users/users.ts';
import { type Mail, postMail } from '../sessions/inbox.ts';
import { claimableIn, type RunQueue } from './claimable.ts';
import type { Allowance, RunHooks } from './hooks.ts';
import { say } from './phrases.ts';
import {
  findRun,
  findRuns,
  getRunRow,
  LIVE,
  liveRunOf,
  nextWakeTime,
  runsWaitingFor,
  topOf,
  updateRun,
} from './queries.ts';
import { CHAT_LANE, type Outcome, type Progress, type Run, type Wait } from './run.ts';
import type { RunSpec } from './spec.ts';
import { type RunRow, runFromRow } from './tables.ts';

const RECLAIMS_THAT_FAIL = 5;

export interface NewRun
  extends Pick<Run, 'sessionId' | 'boardId' | 'taskId' | 'chatId' | 'lane' | 'spec' | 'suspended'> {
  /** Lower goes first; then the older; then the lower ordinal. */
  priority: number;
  age: number;
  ordinal: number;
  /** Default: the task, or else the run itself. */
  accountId?: string;
  /** Default: whoever is acting. */
  userId?: string;
  parentId?: string;
  actor?: string;
  /** Of the runs that share one, only one works at a time. */
  mutex?: string;
  boardSlots?: number | null;
  /** The run carries on from work that is done, and so goes before new work. */
  from?: { phase: Phase; progress?: Progress };
  /** Begin parked. */
  wait?: Wait;
}

export const childrenKey = (id: string) => `children:${id}`;

/** `id` is a run's for its verifiers, and otherwise names some sub-agents. */
export const waitForChildren = (id: string, until?: number): Wait => ({
  reason: 'children',
  message: '',
  key: childrenKey(id),
  until,
});

function waitColumns(wait: Wait | null) {
  return {
    wait: toJson(wait),
    wait_key: wait?.key ?? null,
    wake_at: wait?.wakeAt ?? wait?.until ?? null,
    hold: toJson<Wait | null>(null),
  };
}

/** The engine, as far as this folder knows it. */
export interface RunEngine extends Platform {
  runs: Runs;
}

interface Wiring {
  hostId: string;
  queue: RunQueue;
  hooksOf(run: Run): RunHooks;
  /** For a run of any kind, before its kind's own hook. */
  onEnded(tx: Tx, run: Run): Promise<void>;
}

export class Runs {
  /** Rings after each commit that may have given the worker in this process something to do. */
  readonly news = new Bell();
  readonly hooksOf: Wiring['hooksOf'];

  constructor(
    private readonly platform: Platform,
    private readonly wiring: Wiring,
  ) {
    this.hooksOf = wiring.hooksOf;
  }

  async allowanceOf(reader: Reader, run: Run): Promise<Allowance> {
    const top = await topOf(reader, run);
    const own = (await this.hooksOf(top).allowance?.(reader, top)) ?? { limits: limitsFrom() };
    return { ...own, user: await findUser(reader, run.userId) };
  }

  record<Kind extends EventKind>(
    tx: Tx,
    run: Run,
    kind: Kind,
    data: Unrendered<EventData>[Kind],
    userId?: string,
  ): Promise<void> {
    const { id: runId, boardId, taskId, sessionId, chatId, actor } = run;
    return this.platform.events.append(tx, { runId, boardId, taskId, sessionId, chatId, actor, userId }, kind, data);
  }

  async create(tx: Tx, wanted: NewRun): Promise<Run> {
    const { lane, priority, age, ordinal, wait, from } = wanted;
    const id = newRowId('run');
    const row: RunRow = {
      id,
      lane,
      priority,
      age,
      ordinal,
      ...waitColumns(wait ?? null),
      session_id: wanted.sessionId,
      board_id: wanted.boardId,
      task_id: wanted.taskId,
      chat_id: wanted.chatId,
      account_id: wanted.accountId ?? wanted.taskId ?? id,
      user_id: wanted.userId ?? actingUser()?.id ?? FIRST_ADMIN,
      parent_id: wanted.parentId ?? null,
      actor: wanted.actor ?? null,
      mutex: wanted.mutex ?? null,
      board_slots: wanted.boardSlots ?? null,
      host: null,
      status: wait ? 'parked' : 'queued',
      suspended: toFlag(wanted.suspended),
      phase: from?.phase ?? 'prepare',
      is_new: toFlag(!from),
      job: toJson(wanted.spec),
      progress: toJson<Progress>(from?.progress ?? { failedRounds: 0 }),
      outcome: toJson<Outcome | null>(null),
      activity: toJson<Run['activity']>(null),
      stop: toJson<Run['stop']>(null),
      fence: 0,
      reclaims: 0,
      heartbeat_at: null,
      created_at: tx.now,
      started_at: null,
      ended_at: null,
    };
    await tx.rows('runs').insert(row);
    await this.wiring.queue.offer(tx, row);
    const run = runFromRow(row);
    await this.record(tx, run, 'RUN_QUEUED', { not_before: isoTime(row.wake_at) });
    tx.afterCommit(this.news.ring);
    return run;
  }

  /** A run that serves the same task or chat as its parent, on the same account and in the same place in the queue. */
  async createChild(tx: Tx, parent: Run, child: Pick<NewRun, 'sessionId' | 'spec' | 'actor' | 'wait'>): Promise<Run> {
    const { priority, age, ordinal, suspended, board_slots } = await getRunRow(tx, parent.id);
    const { boardId, taskId, chatId, accountId, userId, lane } = parent;
    return this.create(tx, {
      boardId,
      taskId,
      chatId,
      accountId,
      userId,
      lane,
      priority,
      age,
      ordinal,
      parentId: parent.id,
      suspended: suspended === 1,
      boardSlots: board_slots,
      from: { phase: 'prepare' },
      ...child,
    });
  }

  /** Takes the first runs in dispatch order, from the given lanes or else from all but that of the chats. */
  async claim(tx: Tx, count: number, lanes?: string[]): Promise<Run[]> {
    if (count <= 0 || lanes?.length === 0) return [];
    const rows = await claimableIn(tx, lanes).limit(count).execute();
    const claimed: Run[] = [];
    for (const row of rows) {
      claimed.push(await this.take(tx, row));
      // This run now holds a mutex or a board's slot, so the remaining candidates must be chosen again.
      if (row.mutex || row.board_slots) return [...claimed, ...(await this.claim(tx, count - claimed.length, lanes))];
    }
    return claimed;
  }

  /** For one that is claimable. */
  take(tx: Tx, row: RunRow): Promise<Run> {
    const times = { heartbeat_at: tx.now, started_at: row.started_at ?? tx.now };
    const changes = { status: 'running', is_new: 0, fence: row.fence + 1, host: this.wiring.hostId, ...times } as const;
    return this.#change(tx, row, changes, 'RUN_CLAIMED', { resumed: row.fence > 0, host: this.wiring.hostId });
  }

  /** Returns those of the leases that are no longer held. */
  async heartbeat(tx: Tx, held: Run[]): Promise<Run[]> {
    const kept = new Set<string>();
    for (const batch of inBatches(held)) {
      const rows = await tx.sql
        .updateTable('runs')
        .set({ heartbeat_at: tx.now })
        .where((where) => where.and({ status: 'running', host: this.wiring.hostId }))
        .where('id', 'in', idsOf(batch))
        .returning(['id', 'fence'])
        .execute();
      for (const { id, fence } of rows) kept.add(`${id} ${fence}`);
    }
    return held.filter(({ id, fence }) => !kept.has(`${id} ${fence}`));
  }

  async park(tx: Tx, run: Run, wait: Wait): Promise<void> {
    const data = { reason: wait.reason, message: wait.message, until: isoTime(wait.until ?? null) };
    await this.#change(tx, run, { status: 'parked', ...waitColumns(wait) }, 'RUN_PARKED', data);
  }

  /** Parks a run without breaking into a step: one that is running goes on to its next step first. */
  async hold(tx: Tx, run: Run, wait: Wait): Promise<void> {
    if (run.status !== 'running') return this.park(tx, run, wait);
    await updateRun(tx, { id: run.id, hold: toJson<Wait | null>(wait) });
  }

  /** Ends a wait, or calls off a hold that has not yet taken effect. */
  async wake(tx: Tx, run: Run, phase: Phase = run.phase): Promise<void> {
    if (run.status === 'parked')
      await this.#change(tx, run, { status: 'queued', phase, ...waitColumns(null) }, 'RUN_WOKEN', {});
    else await updateRun(tx, { id: run.id, ...waitColumns(null) });
  }

  async wakeWaitingFor(tx: Tx, key: string): Promise<void> {
    for (const run of await runsWaitingFor(tx, key)) await this.wake(tx, run);
  }

  /** After a change of settings, only trying again shows whether it mended what these runs lack. */
  async wakeLacking(
    tx: Tx,
    reasons: Wait['reason'][],
    within: Partial<Pick<RunRow, 'board_id' | 'account_id' | 'user_id' | 'lane'>> = {},
  ): Promise<void> {
    for (const run of await findRuns(tx, { ...within, status: 'parked' }))
      if (run.wait && reasons.includes(run.wait.reason)) await this.wake(tx, run);
  }

  /** Leaves mail. An agent that only waits for its sub-agents reads it at once. */
  async sendMail(tx: Tx, sessionId: string, mail: Mail): Promise<void> {
    await postMail(tx, sessionId, mail);
    const run = await liveRunOf(tx, sessionId);
    if (run?.wait?.reason === 'children' && run.phase === 'work') await this.wake(tx, run);
  }

  async setStop(tx: Tx, run: Run, stop: Run['stop']): Promise<void> {
    await updateRun(tx, { id: run.id, stop: toJson(stop) });
  }

  /** For a board that is paused or resumed, or given other slots. */
  async setPace(tx: Tx, boardId: string, suspended: boolean, slots: number | null): Promise<void> {
    const rows = await tx.sql
      .updateTable('runs')
      .set({ suspended: toFlag(suspended), board_slots: slots })
      .where('status', 'in', LIVE)
      .where('board_id', '=', boardId)
      .where('lane', '<>', CHAT_LANE)
      .returningAll()
      .execute();
    for (const row of rows) await this.wiring.queue.offer(tx, row);
    tx.afterCommit(this.news.ring);
  }

  async wakeDue(tx: Tx): Promise<void> {
    if (((await nextWakeTime(tx)) ?? Infinity) > tx.now) return;
    const rows = await tx.sql.selectFrom('runs').selectAll().where('wake_at', '<=', tx.now).execute();
    for (const row of rows) await this.wake(tx, runFromRow(row));
  }

  /** Hands a running run back, to be resumed by whoever claims it next. */
  async release(tx: Tx, run: Run): Promise<void> {
    if (run.hold) return this.park(tx, run, run.hold);
    await this.#change(tx, run, { status: 'queued' }, 'RUN_RELEASED', {});
  }

  /** Takes a run from a worker that has died. */
  async reclaim(tx: Tx, run: Run): Promise<void> {
    const reclaims = run.reclaims + 1;
    if (reclaims >= RECLAIMS_THAT_FAIL) {
      const message = say.workerKeepsDying({ count: reclaims });
      const outcome = { status: 'failed', error: { code: 'worker_lost', message } } as const;
      if (await tx.isolate(() => this.end(tx, run, outcome), this.platform.onFault)) return;
    }
    const next = run.hold ? ({ status: 'parked', ...waitColumns(run.hold) } as const) : ({ status: 'queued' } as const);
    await this.#change(tx, run, { ...next, reclaims }, 'RUN_RECLAIMED', { reclaims });
  }

  async end(tx: Tx, { id }: Run, outcome: Outcome): Promise<void> {
    // The end of one run may already have ended another.
    const row = await getRunRow(tx, id);
    if (row.status === 'ended') return;
    const changes = {
      status: 'ended',
      outcome: toJson<Outcome | null>(outcome),
      ended_at: tx.now,
      ...waitColumns(null),
    } as const;
    const run = await this.#change(tx, row, changes, 'RUN_ENDED', {
      outcome: outcome.status,
      error: 'error' in outcome ? outcome.error : undefined,
    });
    const ending = (await findRuns(tx, { parent_id: id })).filter((child) => this.hooksOf(child).endsWithParent);
    await this.endAll(tx, ending);
    if (run.parentId) await this.wakeWaitingFor(tx, childrenKey(run.parentId));
  }

  /** For runs whose work nobody waits for any more. */
  async endAll(tx: Tx, helpers: Run[]): Promise<void> {
    for (const helper of helpers) await this.end(tx, helper, { status: 'cancelled', cause: 'parent' });
  }

  async forgetSession(tx: Tx, sessionId: string): Promise<void> {
    await tx.rows('runs', { session_id: sessionId }).delete();
  }

  /** What the account's live runs spend from now on is that person's. */
  async setUser(tx: Tx, accountId: string, userId: string): Promise<void> {
    await tx.rows('runs', { account_id: accountId, status: LIVE }).update({ user_id: userId });
    await this.wakeLacking(tx, ['budget'], { account_id: accountId });
  }

  async setPriority(tx: Tx, runId: string, priority: number): Promise<void> {
    await updateRun(tx, { id: runId, priority });
    await this.wiring.queue.offer(tx, await getRunRow(tx, runId));
  }

  /** The run goes on undisturbed, and whoever claims it next reads the new one. */
  async setSpec(tx: Tx, runId: string, spec: RunSpec): Promise<void> {
    await updateRun(tx, { id: runId, job: toJson(spec) });
  }

  /** A row must have been read in this transaction. A run may be older. */
  async #change<Kind extends EventKind>(
    tx: Tx,
    known: Run | RunRow,
    changes: Partial<RunRow>,
    kind: Kind,
    data: Unrendered<EventData>[Kind],
  ): Promise<Run> {
    const isRow = 'session_id' in known;
    const [before, stored] = isRow ? [runFromRow(known), known] : [known, await getRunRow(tx, known.id)];
    await updateRun(tx, { id: before.id, ...changes });
    const row = { ...stored, ...changes };
    const run = runFromRow(row);
    await this.wiring.queue.onChanged(tx, row, before);
    await this.record(tx, run, kind, data);
    if (run.outcome) {
      await this.wiring.onEnded(tx, run);
      await this.hooksOf(run).onEnded?.(tx, run);
    }
    if (!run.outcome || run.parentId) tx.beforeCommit(() => this.#tellOfChange(tx, before));
    if (before.status === 'running') tx.signal('revoked', `${before.id} ${before.fence} ${before.sessionId}`);
    if (run.status !== 'running') tx.afterCommit(this.news.ring);
    return run;
  }

  /** One transaction can wake or claim many runs, so a fault in the hook for one must not undo the others. */
  async #tellOfChange(tx: Tx, before: Run): Promise<void> {
    const run = await findRun(tx, before.id);
    if (!run || (run.outcome && !run.parentId)) return;
    await tx.isolate(
      async () => this.hooksOf(await topOf(tx, run)).onChanged?.(tx, run, before),
      this.platform.onFault,
    );
  }
}
