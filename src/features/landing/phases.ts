import { isFullDisk, MusterError } from '../../contract/errors.ts';
import type { Phases, RunContext } from '../../engine/runs/context.ts';
import type { Boards } from '../board/boards.ts';
import { destinationProblem } from '../board/destination.ts';
import { getTask } from '../board/tasks.ts';
import { mergeIntoTarget } from './merge.ts';
import type { PullRequests } from './pull-requests.ts';
import type { LandingQueue } from './queue.ts';
import type { LandingWork } from './work.ts';
import { cannotLand } from './work.ts';

export function landingPhases(boards: Boards, queue: LandingQueue, pullRequests: PullRequests): Phases {
  async function land(context: RunContext): Promise<void> {
    const { engine, lease, run } = context;
    const { spec } = context.workspace;
    const work = run.job.work as LandingWork;
    const task = await lease.begin({ action: 'landing', detail: spec.target }, (tx) => getTask(tx, run.taskId ?? ''));
    const board = await boards.get(task.boardId, engine.db);
    const problem = destinationProblem(
      { mode: work.asPullRequest ? 'pr' : 'auto', target: spec.target },
      spec.isPrivate,
    );
    if (problem) throw cannotLand(problem);

    const pullRequest = work.asPullRequest && (await context.project.ask('proposePullRequest', { taskId: task.id }));
    const landed = !pullRequest && (await mergeIntoTarget(context, task, work, board));
    await lease.write(async (tx) => {
      const current = await getTask(tx, task.id);
      if (pullRequest) await pullRequests.note(tx, current, pullRequest);
      if (landed) await queue.noteLanded(tx, current, landed, spec.target);
      await lease.complete(tx, { summary: '', metadata: {} });
    });
  }

  return {
    deliver: (context) =>
      land(context).catch((error) => {
        // The work is not at fault, so it neither goes back nor uses up an attempt.
        const isOutside =
          error instanceof MusterError &&
          error.code !== 'landing_failed' &&
          !error.details.waits_for_host &&
          !isFullDisk(error);
        throw isOutside ? cannotLand(error.message) : error;
      }),
  };
}
