import { MusterError } from '../../contract/errors.ts';
import { isStarted } from '../../contract/task.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { Editing } from '../tasks/editing.ts';
import { isDone } from '../tasks/facts.ts';
import type { Lifecycle } from '../tasks/lifecycle.ts';
import { parentIdsOf, parentsOf } from '../tasks/links.ts';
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
export async function parentsHandedDown(tx: Tx, card: TaskRecord, plan: PlanRecord): Promise<TaskRecord[]> {
  refuseToDecompose(card);
  if (card.boardId !== plan.boardId || card.planId === plan.id)
    throw new MusterError(
      'invalid_input',
      `"${card.spec.title}" is on another board, or in this very plan. Name another task.`,
    );
  return isDone(card) ? [card] : (await parentsOf(tx, card.id)).filter(({ planId }) => planId !== plan.id);
}

export async function runLast(
  tx: Tx,
  card: TaskRecord,
  tasks: TaskRecord[],
  editing: Editing,
  lifecycle: Lifecycle,
): Promise<void> {
  if (isDone(card)) return;
  const waitedFor = new Set(
    [
      ...(
        await parentIdsOf(
          tx,
          tasks.map(({ id }) => id),
        )
      ).values(),
    ].flat(),
  );
  for (const { id } of tasks) if (!waitedFor.has(id)) await editing.link(tx, card, id);
  if (!isStarted(card.status)) await lifecycle.begin(tx, card);
}
