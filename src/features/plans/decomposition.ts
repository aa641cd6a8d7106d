import { MusterError } from '../../contract/errors.ts';
import type { Reader } from '../../platform/db/database.js';
import { isDone } from '../tasks/facts.ts';
import { parentsOf } from '../tasks/links.ts';
import type { PlanRecord } from '../tasks/plan-records.ts';
import type { TaskRecord } from '../tasks/tasks.ts';
// A plan that is made for one card. The card stays, since other cards may wait for it and its checks judge the whole.

export function refuseToDecompose({ archived, spec, state }: TaskRecord): void {
  const why = archived
    ? 'is archived. Restore it first.'
    : spec.is_goal
      ? 'is a goal, which does no work.'
      : state.landing && 'is being landed. Wait for that.';
  if (why) throw new MusterError('illegal_move', `"${spec.title}" ${why}`);
}

/** What the plan's first tasks come after. A completed card is followed up, and any other hands down its parents. */
export async function parentsHandedDown(reader: Reader, card: TaskRecord, plan: PlanRecord): Promise<string[]> {
  refuseToDecompose(card);
  if (card.boardId !== plan.boardId || card.planId === plan.id)
    throw new MusterError(
      'invalid_input',
      `"${card.spec.title}" is on another board, or in this very plan. Name another task.`,
    );
  if (isDone(card)) return [card.id];
  return (await parentsOf(reader, card.id)).flatMap(({ id, planId }) => (planId === plan.id ? [] : id));
}
