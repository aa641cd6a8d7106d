import { expect, test } from 'vitest';
import { openEmptyDatabase } from '../../../test/support/database.ts';
import { migrate } from './migrate.ts';

const creating = (name: string) => ({
  name,
  up: ({ schema }) => schema.createTable(name).addColumn('a', 'text').execute(),
});

test('a migration that fails leaves nothing, and each one runs once', async () => {
  const db = await openEmptyDatabase();
  const broken = { name: 'c', up: () => Promise.reject(new Error('cut off')) };
  await migrate(db, [creating('a')]);
  await expect(migrate(db, [creating('a'), creating('b'), broken])).rejects.toThrow('cut off');
  await migrate(db, [creating('a'), creating('b')]);
  expect(await db.sql.selectFrom('b').selectAll().execute()).toEqual([]);
});

test('a database from a newer version is refused', async () => {
  const db = await openEmptyDatabase();
  await migrate(db, [creating('a'), creating('b')]);
  await expect(migrate(db, [creating('a')])).rejects.toThrow(/newer version.*Upgrade/);
});
