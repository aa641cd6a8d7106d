// The branches that a board's work is meant for, and how far the cards have followed each.
import type { Reader, Tx } from '../../../platform/db/database.ts';
import type { Tables } from '../../../platform/db/schema.ts';

export type Target = Tables['targets'];

export const addTarget = ({ sql }: Tx, target: Target) =>
  sql
    .insertInto('targets')
    .values(target)
    .onConflict((conflict) => conflict.doNothing())
    .execute();

export const targetsOf = (reader: Reader, boardId: string) =>
  reader.sql.selectFrom('targets').selectAll().where('board_id', '=', boardId).execute();

/** Returns false, having changed nothing, if someone else has followed it meanwhile. */
export async function noteSeenTip(tx: Tx, before: Target, seen: string): Promise<boolean> {
  const { numUpdatedRows } = await tx.sql
    .updateTable('targets')
    .set({ seen })
    .where((where) => where.and(before))
    .executeTakeFirst();
  return numUpdatedRows > 0n;
}

/** For a card that may have missed a move of the branch. */
export async function forgetSeenTips(tx: Tx, boardId: string, branch: string | undefined): Promise<void> {
  if (branch)
    await tx.sql
      .updateTable('targets')
      .set({ seen: '' })
      .where((where) => where.and({ board_id: boardId, branch }))
      .execute();
}
