import { isFullDisk, MusterError } from '../../../contract/errors.ts';
import { type CheckResult, checkText } from '../../../contract/receipt.ts';
import type { RunKind } from '../../../engine/agent/context.ts';
import { LeaseLost } from '../../../engine/runs/lease.ts';
import { Outage, outageBehind } from '../../../engine/runs/outage.ts';
import { getRun } from '../../../engine/runs/queries.ts';
import { NO_SUBMISSION } from '../../../engine/sessions/submission.ts';
import type { WorkspaceContext } from '../../../engine/workspaces/context.ts';
import { isoTime } from '../../../platform/clock.ts';
import type { Tx } from '../../../platform/db/database.ts';
import { notIn } from '../../../platform/git/history.ts';
import { idsOf } from '../../../platform/ids.ts';
import type { Boards } from '../../boards/boards.ts';
import { destinationProblem } from '../../boards/destination.ts';
import type { Outcomes } from '../outcomes.ts';
import type { Proposed } from '../pull-requests/proposing.ts';
import type { PullRequests } from '../pull-requests/pull-requests.ts';
import { getTask, type TaskRecord, tasksById, updateTask } from '../tasks.ts';
import { lastLook } from './last-look.ts';
import { type Moved, moveTarget } from './merge.ts';
import { carriedBy } from './order.ts';
import type { LandingQueue } from './queue.ts';
import { Revert } from './reverts.ts';
import { noteSeenTip } from './targets.ts';
import { Train } from './train.ts';
import { type Car, cannotLand, type Detour, type LandingWork } from './work.ts';

async function propose(context: WorkspaceContext, task: TaskRecord, work: LandingWork): Promise<Proposed | Detour> {
  const { engine, lease, project } = context;
  await project.ask('followTarget', { boardId: task.boardId });
  const piece = await lastLook(context, await getTask(engine.db, task.id), work);
  if ('to' in piece) return piece;
  const outcome = await project.ask('proposePullRequest', { taskId: task.id, piece }).catch((error) => {
    throw error instanceof MusterError && error.details.will_pass ? new Outage(error.words) : error;
  });
  if ('pullRequest' in outcome) return outcome;
  const { commit, remade, takenIn, authors } = outcome;
  await lease.write(async (tx) => {
    if (takenIn) await updateTask(tx, await getTask(tx, task.id), { state: { takenIn } });
    await lease.record(tx, 'BRANCH_REBUILT', { why: takenIn ? 'commits_taken_in' : 'new_base', authors });
  });
  return { to: 'recheck', commit, remade };
}

type Landed = Car & { landedAs?: string; checks: CheckResult[] };

/** A task's receipt leaves out the checks that only others in its train have. */
async function carsOf({ engine, run, workspace }: WorkspaceContext<LandingWork>, moved: Moved): Promise<Landed[]> {
  const alone: Car = {
    taskId: run.taskId ?? '',
    runId: run.id,
    commit: run.spec.work.commit,
    changes: [moved.tip, moved.commit],
  };
  const { cars = [alone] } = moved;
  const tasks = await tasksById(
    engine.db,
    cars.map(({ taskId }) => taskId),
  );
  const owners = ({ command }: CheckResult) =>
    idsOf(tasks.filter(({ spec }) => spec.checks.map(checkText).includes(command)));
  const owned = moved.checks.map((check) => ({ check, owners: owners(check) }));
  const rewritten = await notIn(
    workspace.repository,
    moved.commit,
    cars.map(({ commit }) => commit),
  );
  return cars.map((car) => ({
    ...car,
    checks: owned.flatMap(({ check, owners }) => (owners.length === 0 || owners.includes(car.taskId) ? check : [])),
    landedAs: rewritten.has(car.commit) ? car.changes[1] : undefined,
  }));
}

export function landingKind(
  boards: Boards,
  queue: LandingQueue,
  pullRequests: PullRequests,
  outcomes: Outcomes,
): RunKind<LandingWork> {
  async function noteLanding(
    tx: Tx,
    task: TaskRecord,
    car: Landed,
    { tip, commit }: Moved,
    target: string,
  ): Promise<void> {
    const { landedAs, changes, checks } = car;
    await queue.noteLanded(tx, task, { commit: commit === tip ? null : commit, checks, target }, landedAs, changes);
    for (const carried of await carriedBy(tx, task, target)) {
      const { landed, hasChanges, branch } = carried.state;
      if (!landed && hasChanges && branch)
        await queue.noteLanded(tx, carried, { commit: null, checks: [], target }, landedAs);
    }
  }

  /** Each task that the move was for, as far as it is still the one that was aboard. */
  async function noteMove(
    context: WorkspaceContext,
    moved: Moved,
    cars: Landed[],
    tx: Tx,
    isLate: boolean,
  ): Promise<void> {
    const { engine, run, workspace } = context;
    const { target } = workspace.spec;
    for (const car of cars) {
      const task = await getTask(tx, car.taskId);
      const { runId, landing, landed, commit } = task.state;
      const isAboard = runId === car.runId && !(isLate && runId === run.id);
      // A cancel came after the last look, which is too late. A run that has taken over records the landing itself.
      const wasCancelled = task.status === 'completed' && !landing && !landed?.commit && commit === car.commit;
      if (!isAboard && !wasCancelled) continue;
      await noteLanding(tx, task, car, moved, target);
      if (!isAboard) await queue.offerDescendants(tx, task);
      else if (runId !== run.id)
        await engine.runs.end(tx, await getRun(tx, car.runId), {
          status: 'completed',
          claim: NO_SUBMISSION,
          commit: null,
          branch: null,
        });
    }
    await noteSeenTip(tx, { board_id: run.boardId ?? '', branch: target, seen: moved.tip }, moved.commit);
  }

  async function noteRevert(
    { run, workspace }: WorkspaceContext,
    { tip, commit, checks, cars = [] }: Moved,
    tx: Tx,
  ): Promise<void> {
    const { target } = workspace.spec;
    const revert = { commit: commit === tip ? null : commit, target, checks, at: isoTime(tx.now) };
    for (const { taskId, changes } of cars)
      await queue.noteUndone(tx, await getTask(tx, taskId), { how: 'reverted', changes, revert });
    await noteSeenTip(tx, { board_id: run.boardId ?? '', branch: target, seen: tip }, commit);
  }

  async function land(context: WorkspaceContext<LandingWork>): Promise<void> {
    const { engine, lease, run } = context;
    const { spec } = context.workspace;
    const { work } = run.spec;
    const task = await lease.begin({ action: 'landing', detail: spec.target }, (tx) => getTask(tx, run.taskId ?? ''));
    const board = await boards.get(engine.db, task.boardId);
    const problem = destinationProblem(
      { mode: work.asPullRequest ? 'pr' : 'auto', target: spec.target },
      spec.isPrivate,
    );
    if (problem) throw cannotLand(problem);

    const end = (note: (tx: Tx, current: TaskRecord) => Promise<void>) =>
      lease.write(async (tx) => {
        await note(tx, await getTask(tx, task.id));
        await lease.complete(tx, NO_SUBMISSION);
      });
    const { reverting } = task.state;
    const outcome = await (work.asPullRequest
      ? propose(context, task, work)
      : moveTarget(context, reverting ? new Revert(context, board, task, reverting) : new Train(context, board, task)));
    if ('to' in outcome) return end((tx) => lease.advance(tx, 'deliver', { detour: outcome }));
    if ('pullRequest' in outcome)
      return lease.write(async (tx) => {
        const current = await getTask(tx, task.id);
        await pullRequests.noteProposed(tx, current, outcome);
        // Its proof was found meanwhile, so the pull request is written once more.
        if (current.state.verification?.proving === task.state.verification?.proving)
          await lease.complete(tx, NO_SUBMISSION);
      });
    const cars = reverting ? [] : await carsOf(context, outcome);
    const record = (tx: Tx, isLate: boolean) =>
      reverting ? noteRevert(context, outcome, tx) : noteMove(context, outcome, cars, tx, isLate);
    await end((tx) => record(tx, false)).catch((error) =>
      error instanceof LeaseLost ? engine.db.transact((tx) => record(tx, true)) : Promise.reject(error),
    );
  }

  return {
    onChanged: (tx, run, before) => outcomes.onChanged(tx, run, before),
    onEnded: (tx, run) => outcomes.onEnded(tx, run),
    phases: {
      deliver: (context) =>
        land(context).catch((error) => {
          // The work is not at fault, so it neither goes back nor uses up an attempt.
          const isOutside =
            error instanceof MusterError &&
            error.code !== 'landing_failed' &&
            !error.details.waits_for_host &&
            !error.details.cause &&
            !isFullDisk(error) &&
            !outageBehind(error);
          throw isOutside ? cannotLand(error.words) : error;
        }),
    },
  };
}
