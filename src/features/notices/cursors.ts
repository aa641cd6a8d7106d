import type { Reader, Tx } from '../../platform/db/database.ts';
export async function positionOf(reader: Reader, name: string): Promise<number | undefined> {
  return (await reader.rows('cursors', { name }).first())?.position;
}

export async function moveCursor(tx: Tx, name: string, position: number): Promise<void> {
  await tx.rows('cursors').upsert({ name, position }, 'name', { position });
}
