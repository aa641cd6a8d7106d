// The moves that a person can make on a task, for the API, the CLI and the board alike.

import { type ErrorInfo, errorInfo, MusterError } from '../../contract/errors.ts';
import type { EventData } from '../../contract/events.ts';
import { about } from '../../contract/input.ts';
import { commandSources, type Refusal, refusalOf, statusName, type TaskCommand } from '../../contract/moves.ts';
import type { CancelStrategy } from '../../contract/sub-agent.ts';
import { isStarted, type Review } from '../../contract/task.ts';
import { type Text, type Unrendered, verbatim } from '../../contract/text.ts';
import { claimAttachments } from '../../engine/attachments/attachments.ts';
import type { Engine } from '../../engine/engine.ts';
import { cancelRun, tryAgain } from '../../engine/worker/control.ts';
import { findWorkspace, startOfResult } from '../../engine/workspaces/records.ts';
import type { Tx } from '../../platform/db/database.ts';
import { inBatches } from '../../platform/db/schema.ts';
import { actingUser } from '../../platform/users/acting.ts';
import { commentMail, reviewText } from './agent-notes.ts';
import { priceProblemOf } from './allowance.ts';
import { planAndBoardOf } from './destination.ts';
import { accountIdOf, isDone, isRacing, placed } from './facts.ts';
import type { LandingQueue } from './landing/queue.ts';
import type { Lifecycle } from './lifecycle.ts';
import { say } from './phrases.ts';
import { markGathered } from './pull-requests/gathering.ts';
import { candidatesAtWork, candidatesOf, refuseIfDecided } from './race/candidates.ts';
import type { Races } from './race/races.ts';
import { workspaceIdOf } from './run-spec.ts';
import type { TaskState } from './tables.ts';
import { getTask, listTasks, type TaskRecord, updateTask } from './tasks.ts';
import { forgetComments } from './unsent-comments.ts';

/** For `retry`, the review is the changes that are requested. */
export interface CommandInput extends Review {
  /** For `block`. */
  reason?: string;
  /** For `cancel`. */
  strategy?: CancelStrategy;
  /** For `unblock`: a red target is looked at again, and not ignored. */
  onlyLooksAgain?: boolean;
  /** The name of the agent that gives the command, if no person does. */
  from?: string;
}

/** Small enough that running tasks get their turns to write in between. */
const TASKS_A_TRANSACTION = 100;

function objectionTo(command: TaskCommand, task: TaskRecord, input: CommandInput): MusterError | undefined {
  const sources = (commandSources[command] ?? []).map(statusName);
  const problems: Record<Refusal | 'needs_text', Text> = {
    archived: say.isArchived,
    wrong_status:
      task.status === 'triage'
        ? say.isIdea
        : say.wrongStatus({
            status: statusName(task.status),
            command,
            sources: sources.length > 1 ? say.either({ others: sources.slice(0, -1), last: sources.at(-1) }) : sources,
          }),
    waits_for_parents: say.waitsForParents,
    needs_text: say.needsText,
  };
  const needsText =
    command === 'retry' && task.status === 'completed' && !reviewText(input) && !input.attachments?.length;
  const refusal = refusalOf(placed(task), command) ?? (needsText && 'needs_text');
  return refusal ? new MusterError('illegal_move', about(task.spec.title, problems[refusal]), { refusal }) : undefined;
}

type Comment = Unrendered<EventData>['COMMENTED'];

/** One that has only files names them, since it must say something. */
async function commentOf(tx: Tx, task: TaskRecord, review: Review, from?: string): Promise<Comment> {
  const attachments = await claimAttachments(tx, review.attachments, task.id);
  const words = reviewText(review);
  const text = String(words) || (attachments ?? []).map(({ name }) => name).join(', ');
  return { text, shown: review.lines?.length ? words : undefined, from, attachments };
}

async function noteReview(tx: Tx, task: TaskRecord): Promise<void> {
  const { commit } = task.state;
  const record = isDone(task) && !task.state.landed && (await findWorkspace(tx, workspaceIdOf(task)));
  const upstream = record && startOfResult(record)?.upstream;
  if (commit && upstream) await updateTask(tx, task, { state: { reviewed: { commit, upstream } } });
}

export class Commands {
  constructor(
    private readonly engine: Engine,
    private readonly lifecycle: Lifecycle,
    private readonly queue: LandingQueue,
    private readonly races: Races,
  ) {}

  async perform(tx: Tx, task: TaskRecord, command: TaskCommand, input: CommandInput = {}): Promise<void> {
    const objection = await this.#objectionTo(tx, command, task, input);
    if (objection) throw objection;
    if (task.archived && command === 'retry') {
      await this.#setArchived(tx, task, false);
      if (task.status === 'triage') return;
    }
    switch (command) {
      case 'specify':
        return this.lifecycle.setStatus(tx, task, 'backlog');
      case 'start':
        return this.lifecycle.begin(tx, task);
      case 'block':
        return this.block(tx, task, {
          by: 'person',
          reason: input.reason ? verbatim(input.reason) : say.blockedByPerson,
        });
      case 'unblock':
        return this.#unblock(tx, task, input);
      case 'cancel':
        return this.#cancel(tx, task, input.strategy);
      case 'retry':
        await forgetComments(this.lifecycle, tx, task, input.lines);
        return this.#retry(tx, task, await commentOf(tx, task, input, input.from));
      case 'archive':
      case 'restore':
        return this.#setArchived(tx, task, command === 'archive');
    }
  }

  async #objectionTo(
    tx: Tx,
    command: TaskCommand,
    task: TaskRecord,
    input: CommandInput,
  ): Promise<MusterError | undefined> {
    await refuseIfDecided(tx, task, command === 'archive' || command === 'start');
    const objection = objectionTo(command, task, input);
    const problem =
      !objection &&
      (command === 'start' || command === 'retry') &&
      priceProblemOf(this.engine, task, await planAndBoardOf(tx, task));
    return problem ? new MusterError('invalid_input', problem) : objection;
  }

  async performOnMany(boardId: string, ids: string[], command: TaskCommand, input: CommandInput) {
    const [done, refused] = [[] as string[], [] as { id: string; error: Unrendered<ErrorInfo> }[]];
    for (const batch of inBatches([...new Set(ids)], TASKS_A_TRANSACTION)) {
      await this.engine.db.transact(async (tx) => {
        for (const id of batch) {
          const [task] = await listTasks(tx, { boardId, ids: [id] });
          const objection = task
            ? await this.#objectionTo(tx, command, task, input)
            : new MusterError('not_found', say.notOnBoard({ id }));
          if (objection) refused.push({ id, error: errorInfo(objection) });
          else if (task) {
            await this.perform(tx, task, command, input);
            done.push(id);
          }
        }
      });
    }
    return { done, refused };
  }

  async block(tx: Tx, task: TaskRecord, block: NonNullable<TaskState['block']>): Promise<void> {
    await this.lifecycle.noteBlock(tx, task, block);
    await this.lifecycle.advance(tx, task);
    for (const candidate of await candidatesAtWork(tx, task))
      if (!candidate.state.block) await this.block(tx, candidate, { ...block, by: 'interrupt' });
  }

  /** A person's comment answers the question that the task waits on. That of an agent, named by `from`, never does. */
  comment(tx: Tx, task: TaskRecord, text: string, from?: string): Promise<void> {
    return this.review(tx, task, { text }, from);
  }

  /** Comments on lines are about the work, and answer no question. */
  async review(tx: Tx, task: TaskRecord, review: Review, from?: string): Promise<void> {
    const [{ wait }, comment] = [task.state, await commentOf(tx, task, review, from)];
    if (!review.lines?.length && from === undefined && wait?.reason === 'question' && wait.key)
      return void (await this.engine.approvals.decide(
        tx,
        wait.key,
        { approve: true, note: comment.text },
        commentMail(comment),
      ));
    await forgetComments(this.lifecycle, tx, task, review.lines);
    await this.#remark(tx, task, comment);
  }

  async #remark(tx: Tx, task: TaskRecord, comment: Comment): Promise<void> {
    await this.#tell(tx, task, comment);
    // What lands cannot be changed any more, so the agent answers first.
    if (task.spec.agent && isDone(task) && task.state.wantsLanding) {
      await noteReview(tx, task);
      await this.queue.stop(tx, task);
      await this.lifecycle.reopen(tx, task);
    }
  }

  async #tell(tx: Tx, task: TaskRecord, comment: Comment): Promise<void> {
    await this.lifecycle.record(tx, task, 'COMMENTED', comment);

    for (const { spec, state } of isRacing(task) ? await candidatesOf(tx, task) : [task])
      if (state.sessionId && spec.agent) await this.engine.runs.sendMail(tx, state.sessionId, commentMail(comment));
  }

  async #unblock(tx: Tx, task: TaskRecord, { onlyLooksAgain }: CommandInput): Promise<void> {
    const { block, wait } = task.state;
    for (const candidate of await candidatesAtWork(tx, task))
      if (candidate.status === 'blocked' && candidate.state.block?.by !== 'person')
        await this.#unblock(tx, candidate, { onlyLooksAgain });
    const payer = wait?.cause === 'persons_cap' && actingUser();
    if (payer) {
      await updateTask(tx, await getTask(tx, accountIdOf(task)), { state: { starterId: payer.id } });
      await this.engine.runs.setUser(tx, accountIdOf(task), payer.id);
    }
    if (wait?.red && !onlyLooksAgain) await updateTask(tx, task, { state: { ignoresRedTarget: true } });
    if (wait?.cause === 'behind_conflict' && !onlyLooksAgain)
      await updateTask(tx, task, { state: { skipsTurn: true } });
    if (wait?.cause === 'target_moving' && !onlyLooksAgain)
      await updateTask(tx, task, { state: { holdsTarget: true } });
    if (block?.by !== 'interrupt') await this.lifecycle.record(tx, task, 'UNBLOCKED', {});
    const endsCycle = !!block && block.by !== 'interrupt' && !block.isTakeOver;
    await updateTask(tx, task, { state: { block: null, blockCycles: task.state.blockCycles + Number(endsCycle) } });
    const run = await this.lifecycle.liveRun(tx, task);
    // The person may have removed the obstacle with a commit, which only preparing again brings in.
    if (run) await tryAgain(this.engine, tx, run, run.phase === 'work' ? 'prepare' : run.phase);
    await this.lifecycle.advance(tx, task);
  }

  async #cancel(tx: Tx, task: TaskRecord, strategy: CancelStrategy = 'immediate'): Promise<void> {
    const run = task.state.landing ? undefined : await this.lifecycle.liveRun(tx, task);
    if (strategy === 'checkpoint' && (!run || isRacing(task)))
      throw new MusterError('illegal_move', say.noCheckpoint({ title: task.spec.title }));
    if (task.state.landing) return this.queue.cancel(tx, task);
    if (isRacing(task) && (await this.races.goBack(tx, task))) return;
    // With nothing done, or no step to come, there is nothing to wind down.
    const isAtOnce =
      strategy === 'immediate' || isRacing(task) || (strategy === 'graceful' && (!run?.startedAt || run.suspended));
    if (!run || isAtOnce) {
      await this.lifecycle.markCancelled(tx, task);
      if (isRacing(task) && !run) await this.races.stopCandidates(tx, task);
      return run && this.engine.runs.end(tx, run, { status: 'cancelled' });
    }
    await updateTask(tx, task, { state: { block: null } });
    await cancelRun(this.engine, tx, run, strategy);
    await this.lifecycle.advance(tx, task);
  }

  async #retry(tx: Tx, task: TaskRecord, requestedChanges: Comment): Promise<void> {
    if (requestedChanges.text) await this.#tell(tx, task, requestedChanges);
    await noteReview(tx, task);
    await this.lifecycle[task.status === 'completed' ? 'reopen' : 'begin'](tx, task);
  }

  async #setArchived(tx: Tx, task: TaskRecord, archived: boolean): Promise<void> {
    if (task.archived === archived) return;
    if (isStarted(task.status)) await this.#cancel(tx, task);
    await updateTask(tx, task, { archived, state: { archivedOrRestoredAt: tx.now, wantsLanding: false } });
    await this.lifecycle.record(tx, task, archived ? 'ARCHIVED' : 'RESTORED', {});
    if (task.state.resolves) await this.lifecycle.releaseThoseBehind(tx, task);
    if (task.state.gathers && !task.state.landed) await markGathered(this.lifecycle, tx, task, !archived);
    if (archived && task.status === 'completed') await this.queue.offerDescendants(tx, task);
  }
}
