import type { Reader, Tx } from '../../platform/db/database.ts';
export async function positionOf({ sql }: Reader, name: string): Promise<number | undefined> {
  return (await sql.selectFrom('cursors').select('position').where('name', '=', name).executeTakeFirst())?.position;
}

export async function moveCursor({ sql }: Tx, name: string, position: number): Promise<void> {
  await sql
    .insertInto('cursors')
    .values({ name, position })
    .onConflict((conflict) => conflict.column('name').doUpdateSet({ position }))
    .execute();
}
