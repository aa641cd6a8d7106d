import type { Reader, Tx } from '../../platform/db/database.ts';
import { fromJson, toJson } from '../../platform/db/schema.ts';
import { membersOf } from '../chat/members.ts';
import type { ChatRow } from '../chat/tables.ts';
import type { Details, ProposalRow } from './tables.ts';
export async function updateProposal(
  tx: Tx,
  row: ProposalRow,
  details: Details,
  columns: Partial<ProposalRow> = {},
): Promise<void> {
  Object.assign(row, columns, { details: toJson({ ...fromJson(row.details), ...details }) });
  await tx.rows('proposals', { id: row.id }).update(row);
}

/** The member of its chat that proposed it, or the host if that one is gone. */
export async function authorOf(reader: Reader, { chat_id, details }: ProposalRow): Promise<ChatRow | undefined> {
  const members = chat_id ? await membersOf(reader, chat_id) : [];
  return members.find(({ id }) => id === fromJson(details).author?.sessionId) ?? members[0];
}
