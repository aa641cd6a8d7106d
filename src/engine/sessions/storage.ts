// Sessions as things that take up room.
import { sql } from 'kysely';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { inBatches } from '../../platform/db/schema.ts';

export async function bytesOfSessions(reader: Reader, ids: string[]): Promise<number> {
  let total = 0;
  for (const batch of inBatches(ids)) {
    for (const [table, column] of [
      ['messages', 'message'],
      ['tool_calls', 'result'],
    ] as const) {
      const { bytes } = await reader.sql
        .selectFrom(table)
        .select(sql<number | null>`sum(octet_length(${sql.ref(column)}))`.as('bytes'))
        .where('session_id', 'in', batch)
        .executeTakeFirstOrThrow();
      total += bytes ?? 0;
    }
  }
  return total;
}

export async function deleteTranscript(tx: Tx, id: string): Promise<void> {
  for (const table of ['messages', 'tool_calls', 'inbox'] as const) await tx.rows(table, { session_id: id }).delete();
  await tx.rows('sessions', { id }).delete();
}
