// Keeps a started task and its run in step. A person's command changes facts (a block, a link, the description)
// and calls `advance`, which works out from all of them what the task's status and its run must be.
import { isDeepStrictEqual } from 'node:util';
import type { ErrorInfo } from '../../contract/errors.ts';
import type { EventData, EventKind } from '../../contract/events.ts';
import { priorities } from '../../contract/plan.ts';
import { isStarted, type Status } from '../../contract/task.ts';
import type { Engine } from '../../engine/engine.ts';
import { getRun } from '../../engine/runs/queries.ts';
import type { Job, Run, Wait } from '../../engine/runs/run.ts';
import { postMail } from '../../engine/sessions/inbox.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Tx } from '../../platform/db/database.ts';
import { newId } from '../../platform/ids.ts';
import { type Agents, missingAgent } from '../agents/agents.ts';
import { type Boards, isAtRest } from './boards.ts';
import { earlierAnswer, failureNotice, jobFor, TAKE_OVER_NOTICE } from './job.ts';
import { getPlan } from './plan-records.ts';
import type { TaskState } from './tables.ts';
import { childrenOf, getTask, hasUnfinishedParent, parentsOf, type TaskRecord, updateTask } from './tasks.ts';

const LONGEST_BACK_OFF_MS = 300_000;
const MOST_COMMENTS = 1000;

/** After these the conversation is sound and goes on. After any other failure a fresh start does better. */
const NOT_THE_AGENTS_FAULT = ['model_stalled', 'model_unavailable', 'worker_lost', 'git_failed', 'setup_failed'];

const WAITING_FOR_PARENTS: Wait = { reason: 'dependency', message: '' };

/** The title only names the commit and the branch, which is no reason to interrupt a command. */
const essenceOf = (job: Job) => ({ ...job, title: '', workspace: { ...job.workspace, branch: '' } });

export class Lifecycle {
  constructor(
    private readonly engine: Engine,
    private readonly boards: Boards,
    private readonly agents: Agents,
  ) {}

  record<Kind extends EventKind>(
    tx: Tx,
    task: TaskRecord,
    kind: Kind,
    data: EventData[Kind],
    runId = task.state.runId,
  ): Promise<void> {
    return this.engine.events.append(tx, { boardId: task.boardId, taskId: task.id, runId }, kind, data);
  }

  async liveRun(tx: Tx, task: TaskRecord): Promise<Run | undefined> {
    return task.state.runId ? getRun(tx, task.state.runId) : undefined;
  }

  async setStatus(tx: Tx, task: TaskRecord, status: Status, changes: Partial<TaskState> = {}): Promise<void> {
    const [from, waitBefore, runId] = [task.status, task.state.wait, task.state.runId];
    const wait = changes.wait ?? null;
    const isSame = from === status && waitBefore?.reason === wait?.reason;
    if (
      isSame &&
      Object.keys(changes).every((key) => key === 'wait') &&
      JSON.stringify(wait) === JSON.stringify(waitBefore)
    )
      return;
    // Time spent waiting for parents is not time spent stuck.
    const goesOn = from === status && (waitBefore?.reason === 'dependency') === (wait?.reason === 'dependency');
    await updateTask(tx, task, { status, state: { ...changes, wait, ...(goesOn ? {} : { statusSince: tx.now }) } });
    if (isSame || (from === status && status !== 'blocked')) return;
    const why = wait &&
      wait.reason !== 'retry' && {
        reason: wait.reason,
        message: wait.message,
        until: isoTime(wait.until ?? null) ?? undefined,
      };
    await this.record(tx, task, 'STATUS_CHANGED', { from, to: status, ...why }, runId ?? task.state.runId);
  }

  /** Takes a task that was not started, or had ended, to wherever its parents let it go. */
  async begin(tx: Tx, task: TaskRecord): Promise<void> {
    await updateTask(tx, task, { state: { failures: 0, block: null, dropped: false } });
    await this.#reconcile(tx, task);
  }

  async advance(tx: Tx, task: TaskRecord): Promise<void> {
    if (isStarted(task.status)) await this.#reconcile(tx, task);
  }

  /** Children are told of a parent's changed result, unless that would break into their work. */
  async updateChildren(tx: Tx, task: TaskRecord): Promise<void> {
    for (const child of await childrenOf(tx, task.id)) if (child.status !== 'running') await this.advance(tx, child);
  }

  async #reconcile(tx: Tx, task: TaskRecord, backOff?: Wait): Promise<void> {
    const { runs } = this.engine;
    const obstacle = await this.#obstacleTo(tx, task);
    const job = obstacle ? undefined : await this.#jobFor(tx, task);
    let run = await this.liveRun(tx, task);
    if (run && !(job && isDeepStrictEqual(essenceOf(job), essenceOf(run.job)))) {
      await runs.end(tx, run, { status: 'superseded' });
      run = undefined;
    }
    const { block } = task.state;
    if (block) {
      const wait: Wait = { reason: 'human', message: block.reason };
      if (run && run.wait?.reason !== 'human') await runs.hold(tx, run, wait);
      return this.setStatus(tx, task, 'blocked', { wait });
    }
    if (!job) return this.setStatus(tx, task, 'blocked', { wait: obstacle });
    await this.#mirror(tx, task, run ?? (await this.#createRun(tx, task, job, backOff)));
  }

  async #obstacleTo(tx: Tx, { id, spec: { agent } }: TaskRecord): Promise<Wait | undefined> {
    if (agent && !this.agents.has(agent)) return { reason: 'setup', message: missingAgent(agent) };
    return (await hasUnfinishedParent(tx, id)) ? WAITING_FOR_PARENTS : undefined;
  }

  async #jobFor(tx: Tx, task: TaskRecord): Promise<Job> {
    const plan = task.planId ? await getPlan(tx, task.planId) : undefined;
    return jobFor(task, await parentsOf(tx, task.id), await this.boards.get(task.boardId, tx), plan);
  }

  async #createRun(tx: Tx, task: TaskRecord, job: Job, wait?: Wait): Promise<Run> {
    const sessionId = task.state.sessionId ?? (await this.#newSession(tx, task));
    const run = await this.engine.runs.create(tx, {
      sessionId,
      job,
      wait,
      boardId: task.boardId,
      taskId: task.id,
      suspended: isAtRest(await this.boards.get(task.boardId, tx)),
      lane: task.planId ?? task.boardId,
      priority: priorities.indexOf(task.spec.priority),
      age: task.createdAt,
      ordinal: task.number,
    });
    await updateTask(tx, task, { state: { runId: run.id, sessionId } });
    return run;
  }

  /** A new conversation is told why the last one failed, and all that a person has said about the task. */
  async #newSession(tx: Tx, task: TaskRecord): Promise<string> {
    const sessionId = newId('session');
    if (task.spec.run) return sessionId;
    const { error, attempts } = task.state;
    if (error || attempts > 0)
      await postMail(tx, sessionId, { kind: 'notice', text: error ? failureNotice(error) : TAKE_OVER_NOTICE });
    const filter = { taskId: task.id, kinds: ['COMMENTED', 'APPROVAL_DECIDED'], limit: MOST_COMMENTS };
    for (const { kind, data } of await this.engine.events.list(filter, tx)) {
      if (kind === 'COMMENTED') await postMail(tx, sessionId, { kind: 'person', text: data.text });
      else if (kind === 'APPROVAL_DECIDED' && data.note)
        await postMail(tx, sessionId, { kind: 'person', text: data.note, forModel: earlierAnswer(data) });
    }
    return sessionId;
  }

  async #mirror(tx: Tx, task: TaskRecord, run: Run): Promise<void> {
    const { attemptIsOpen, attempts, startedAt } = task.state;
    if (run.status !== 'running') {
      const isBlocked = run.wait && run.wait.reason !== 'retry';
      return this.setStatus(tx, task, isBlocked ? 'blocked' : 'ready', { wait: run.wait });
    }
    const firstClaim = { attempts: attempts + 1, attemptIsOpen: true, startedAt: startedAt ?? tx.now };
    await this.setStatus(tx, task, 'running', attemptIsOpen ? {} : firstClaim);
  }

  /** The engine calls this in the transaction of every change to a run's status. */
  async onRunChanged(tx: Tx, taskId: string, run: Run): Promise<void> {
    const task = await getTask(tx, taskId);
    const { outcome, wait } = run;
    if (outcome?.status === 'completed') {
      const { claim, commit, branch } = outcome;
      await this.setStatus(tx, task, 'completed', {
        ...{ runId: null, attemptIsOpen: false, failuresInARow: 0, error: null, commit, branch },
        ...{ result: claim.summary, metadata: { ...task.state.metadata, ...claim.metadata } },
        verification: run.progress.verification ?? null,
      });
      for (const child of await childrenOf(tx, task.id)) await this.advance(tx, child);
    } else if (outcome?.status === 'failed') {
      await this.#retryOrFail(tx, task, run, outcome.error);
    } else if (outcome) {
      await updateTask(tx, task, { state: { runId: null } });
    } else if (wait?.byAgent && !task.state.block) {
      await this.noteBlock(tx, task, { by: 'agent', reason: wait.message });
    } else if (!task.state.block) {
      await this.#mirror(tx, task, run);
    }
  }

  async noteBlock(tx: Tx, task: TaskRecord, block: NonNullable<TaskState['block']>): Promise<void> {
    if (block.by !== 'interrupt') await this.record(tx, task, 'BLOCKED', { by: block.by, reason: block.reason });
    const wait: Wait = { reason: 'human', message: block.reason };
    await this.setStatus(tx, task, 'blocked', { block, wait });
  }

  async #retryOrFail(tx: Tx, task: TaskRecord, run: Run, error: ErrorInfo): Promise<void> {
    const keepsSession = NOT_THE_AGENTS_FAULT.includes(error.code);
    const failures = task.state.failures + 1;
    if (error.code === 'model_stalled' || error.code === 'model_unavailable' || error.code === 'worker_lost') {
      await postMail(tx, run.sessionId, {
        kind: 'notice',
        text: `The previous attempt was cut short: ${error.message} Go on from where you were.`,
      });
    }
    const changes: Partial<TaskState> = {
      ...{ runId: null, attemptIsOpen: false, error, failures, failuresInARow: task.state.failuresInARow + 1 },
      sessionId: keepsSession ? run.sessionId : null,
      verification: run.progress.verification?.passed === false ? run.progress.verification : null,
    };
    if (failures >= task.spec.max_attempts) return this.setStatus(tx, task, 'failed', { ...changes, block: null });
    await updateTask(tx, task, { state: changes });
    const until = tx.now + Math.min(1000 * 2 ** (failures - 1), LONGEST_BACK_OFF_MS);
    await this.#reconcile(tx, task, { reason: 'retry', message: error.message, until });
  }
}
