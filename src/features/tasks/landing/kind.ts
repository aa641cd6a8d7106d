import { isFullDisk, MusterError } from '../../../contract/errors.ts';
import type { PullRequest } from '../../../contract/landing.ts';
import type { RunKind } from '../../../engine/agent/context.ts';
import { LeaseLost } from '../../../engine/runs/lease.ts';
import { outageBehind } from '../../../engine/runs/outage.ts';
import type { WorkspaceContext } from '../../../engine/workspaces/context.ts';
import type { Tx } from '../../../platform/db/database.ts';
import type { Boards } from '../../boards/boards.ts';
import { destinationProblem } from '../../boards/destination.ts';
import { outdatedParents } from '../facts.ts';
import type { Outcomes } from '../outcomes.ts';
import { getTask, type TaskRecord } from '../tasks.ts';
import { lastLook } from './last-look.ts';
import { type Merged, mergeIntoTarget } from './merge.ts';
import { isBehind } from './merged-checks.ts';
import { allBefore, carriedBy } from './order.ts';
import { say } from './phrases.ts';
import { droppedFrom } from './pieces.ts';
import type { PullRequests } from './pull-requests.ts';
import type { LandingQueue } from './queue.ts';
import { noteSeenTip } from './targets.ts';
import { cannotLand, type Detour, type LandingWork } from './work.ts';

/** A pull request shows a branch's whole history, so that must hold nothing but the work. */
async function propose(context: WorkspaceContext, task: TaskRecord, work: LandingWork): Promise<PullRequest | Detour> {
  const { engine, project } = context;
  const { repository, spec } = context.workspace;
  const piece = await lastLook(context, work);
  if ('to' in piece) return piece;
  const [tip, parents] = [await project.tip(), await allBefore(engine.db, task)];
  const stacked = parents.flatMap(({ state }) => state.commit ?? []);
  await project.need(stacked);
  const dropped = await repository.independent([tip, ...stacked, ...(await droppedFrom(repository, tip, piece))]);
  if (dropped.some((commit) => commit !== tip && !stacked.includes(commit))) {
    const was_behind =
      outdatedParents({ ...task, status: 'completed' }, parents).length > 0 || (await isBehind(context, piece, tip));
    const message = say.holdsDroppedCommits({ target: spec.target });
    throw new MusterError('landing_failed', message, { was_behind });
  }
  return project.ask('proposePullRequest', { taskId: task.id });
}

export function landingKind(
  boards: Boards,
  queue: LandingQueue,
  pullRequests: PullRequests,
  outcomes: Outcomes,
): RunKind<LandingWork> {
  async function noteMerge(
    tx: Tx,
    task: TaskRecord,
    { tip, commit, checks }: Merged,
    target: string,
    landedAs?: string,
  ): Promise<void> {
    await queue.noteLanded(tx, task, { commit: commit === tip ? null : commit, checks, target }, landedAs);
    for (const carried of await carriedBy(tx, task, target)) {
      const { landed, hasChanges, branch } = carried.state;
      if (!landed && hasChanges && branch)
        await queue.noteLanded(tx, carried, { commit: null, checks: [], target }, landedAs);
    }
    await noteSeenTip(tx, { board_id: task.boardId, branch: target, seen: tip }, commit);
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
        await lease.complete(tx, { summary: '', metadata: {} });
      });
    const outcome = await (work.asPullRequest
      ? propose(context, task, work)
      : mergeIntoTarget(context, task, work, board));
    if ('to' in outcome) return end((tx) => lease.advance(tx, 'deliver', { detour: outcome }));
    if ('url' in outcome) return end((tx, current) => pullRequests.note(tx, current, outcome));
    const record = (tx: Tx, current: TaskRecord) => noteMerge(tx, current, outcome, spec.target, landedAs);
    const landedAs = (await context.workspace.repository.contains(outcome.commit, work.commit))
      ? undefined
      : outcome.commit;
    await end(record).catch(async (error) => {
      if (!(error instanceof LeaseLost)) throw error;
      // A cancel came after the target had moved, which is too late. A run that has taken over records the landing itself.
      await engine.db.transact(async (tx) => {
        const current = await getTask(tx, task.id);
        const { landing, landed, commit } = current.state;
        if (current.status !== 'completed' || landing || landed?.commit || commit !== work.commit) return;
        await record(tx, current);
        await queue.offerDescendants(tx, current);
      });
    });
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
