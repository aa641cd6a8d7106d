// The branches that a board's work is meant for, and how far the cards have followed each.
import type { Reader, Tx } from '../../../platform/db/database.ts';
import type { Tables } from '../../../platform/db/schema.ts';

export type Target = Tables['targets'];

export const addTarget = (tx: Tx, target: Target) => tx.rows('targets').upsert(target);

export const targetsOf = (reader: Reader, boardId: string) => reader.rows('targets', { board_id: boardId }).all();

/** Returns false, having changed nothing, if someone else has followed it meanwhile. */
export const noteSeenTip = (tx: Tx, before: Target, seen: string) => tx.rows('targets', before).update({ seen });

/** For a card that may have missed a move of the branch. */
export async function forgetSeenTips(tx: Tx, boardId: string, branch: string | undefined): Promise<void> {
  if (branch) await tx.rows('targets', { board_id: boardId, branch }).update({ seen: '' });
}
