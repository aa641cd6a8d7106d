import { MusterError } from '../../contract/errors.ts';
import { invalidInput } from '../../contract/input.ts';
import type { Landing } from '../../contract/landing.ts';
import type { Reader } from '../../platform/db/database.ts';
import { prepared } from '../../platform/db/prepared.ts';
import { fromJson } from '../../platform/db/schema.ts';
import { isCommitId } from '../../platform/git/repository.ts';
import type { TaskRecord } from './tasks.ts';

/** Where a task's work is meant to go, and how. */
export type Destination = Pick<Landing, 'mode' | 'target'>;

const boardAndPlan = prepared((sql, { boardId, planId }: Pick<TaskRecord, 'boardId' | 'planId'>) =>
  sql
    .selectFrom('boards')
    .leftJoin('plans', (join) => join.on('plans.id', '=', planId))
    .select(['boards.target', 'boards.settings', 'plans.target as plan_target', 'plans.settings as plan_settings'])
    .where('boards.id', '=', boardId),
);

export async function planAndBoardOf(reader: Reader, { boardId, planId }: TaskRecord) {
  const row = await boardAndPlan.first(reader, { boardId, planId });
  if (!row) throw new MusterError('not_found', `There is no board "${boardId}".`);
  const { target, settings, plan_target, plan_settings } = row;
  const plan = plan_target && plan_settings ? { target: plan_target, settings: fromJson(plan_settings) } : undefined;
  return { plan, board: { target, settings: fromJson(settings) } };
}

export type Around = Awaited<ReturnType<typeof planAndBoardOf>>;

export function destinationFrom({ plan, board }: Around): Destination {
  return { mode: plan?.settings.land ?? board.settings.land, target: plan?.target ?? board.target };
}

export const destinationOf = async (reader: Reader, task: TaskRecord) =>
  destinationFrom(await planAndBoardOf(reader, task));

/** Why nothing could land there. */
export function destinationProblem({ mode, target }: Destination, isPrivate: boolean): string | undefined {
  if (mode === 'pr' && isPrivate)
    return 'A pull request needs a git repository with a remote. Set "land" to "review" or "auto".';
  return isCommitId(target)
    ? `The work starts from the commit ${target.slice(0, 12)}, which is no branch to land on. Check a branch out and start the plan anew, or choose one in the board's settings.`
    : undefined;
}

/** A mode that lands by itself is refused where it never could. */
export function refuseUnreachable(destination: Destination, isPrivate: boolean): void {
  const message = destination.mode !== 'review' && destinationProblem(destination, isPrivate);
  if (message) throw invalidInput([{ path: ['land'], message }]);
}
