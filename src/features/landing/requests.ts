import type { ErrorInfo } from '../../contract/errors.ts';
import { checkText, commandsOf, concernText } from '../../contract/receipt.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { Boards } from '../board/boards.ts';
import type { Commands } from '../board/commands.ts';
import { destinationOf, destinationProblem } from '../board/destination.ts';
import { isProposed, needsReview, workedInPlace } from '../board/facts.ts';
import type { PlanRecord } from '../board/plan-records.ts';
import type { TaskRecord } from '../board/tasks.ts';
import { listTasks } from '../board/tasks.ts';
import { allBefore } from './order.ts';
import type { LandingQueue } from './queue.ts';

// A person asks for work to land.

export interface Requested {
  /** With the ancestors that have to go first. */
  queued: TaskRecord[];
  refused: { id: string; error: ErrorInfo }[];
}

export class LandingRequests {
  constructor(
    private readonly boards: Boards,
    private readonly commands: Commands,
    private readonly queue: LandingQueue,
  ) {}

  /** Naming a task vouches for it. Naming a plan does not, for those of its tasks that need a person's review. */
  async request(tx: Tx, named: TaskRecord[], plans: PlanRecord[] = []): Promise<Requested> {
    const [queued, refused]: [Map<string, TaskRecord>, Requested['refused']] = [new Map(), []];
    const refuse = ({ id }: TaskRecord, message: string) =>
      refused.push({ id, error: { code: 'illegal_move', message } });

    const wanted = new Set(named);
    for (const plan of plans) {
      const tasks = await listTasks(tx, { planId: plan.id, archived: false });
      const unmet = tasks.find(({ spec, status }) => spec.is_goal && status === 'failed');
      if (unmet)
        refuse(
          unmet,
          `The goal of "${plan.name}" is not met. Mend that, accept the goal's card, or land its tasks by name.`,
        );
      else for (const task of tasks) if (!task.spec.is_goal && task.spec.worktree) wanted.add(task);
    }

    const seen = new Set<string>();
    for (const task of [...wanted].sort((a, b) => a.number - b.number)) {
      const ancestors = task.state.landed ? [] : await allBefore(tx, task, seen);
      let objection: string | undefined;
      for (const each of [task, ...ancestors]) {
        const why = objection ? undefined : await this.#objectionTo(tx, each, named.includes(each));
        if (why)
          objection = `"${task.spec.title}" ${each === task ? '' : `is built on "${each.spec.title}", which `}${why}`;
      }
      if (objection) refuse(task, objection);
      for (const each of objection ? [] : [...ancestors.reverse(), task]) {
        if (!seen.has(each.id)) await this.#add(tx, each);
        seen.add(each.id);
        queued.set(each.id, each);
      }
    }
    return { queued: [...queued.values()], refused };
  }

  async #objectionTo(tx: Tx, task: TaskRecord, isNamed: boolean): Promise<string | undefined> {
    const { landed, wantsLanding, concerns, verification } = task.state;
    if (landed || wantsLanding) return undefined;
    if (task.archived) return 'is archived. Restore it first.';
    if (task.status !== 'completed') return `is ${task.status}, and only a completed task can land.`;
    if (workedInPlace(task))
      return "worked in the board's own folder, so it has nothing to land. Commit its changes there.";

    const destination = await destinationOf(tx, task);
    const problem = destinationProblem(destination, (await this.boards.get(task.boardId, tx)).isPrivate);
    if (problem) return `cannot land. ${problem}`;
    const commands = commandsOf(task.spec.checks).map(checkText);
    const failing = verification?.checks.find(({ passed, command }) => !passed && commands.includes(command));
    if (failing && destination.mode !== 'pr' && !task.spec.is_goal)
      return `fails its check \`${failing.command}\`, and nothing lands that does. Request changes, or take that check off the task.`;
    if (isNamed || !needsReview(task) || isProposed(task)) return undefined;
    const what = concerns[0] ? concernText(concerns[0]) : 'It was accepted without passing.';
    return `needs your review. ${what} Look at #${task.number}, and then land that task by name.`;
  }

  async #add(tx: Tx, task: TaskRecord): Promise<void> {
    const { landed, hasChanges, landing, block } = task.state;
    if (landing && task.status === 'blocked' && block?.by !== 'person')
      return this.commands.perform(tx, task, 'unblock');
    if (landed || task.spec.is_goal || task.status !== 'completed') return;
    const hasNothingToPropose = (await destinationOf(tx, task)).mode === 'pr' && (!hasChanges || isProposed(task));
    if (!hasNothingToPropose) await this.queue.add(tx, task);
  }
}
