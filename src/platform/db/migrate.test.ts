import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { emptyDatabase } from '../../../test/support/database.ts';
import { temporaryFolder } from '../../../test/support/files.ts';
import { systemClock } from '../clock.ts';
import { migrate } from './migrate.ts';
import { openPostgres } from './postgres.ts';
import { openSqlite } from './sqlite.ts';

async function open() {
  const { MUSTER_DATABASE_URL: url } = await emptyDatabase();
  const db = url ? await openPostgres(url, systemClock) : openSqlite(join(temporaryFolder(), 'db'), systemClock);
  onTestFinished(() => db.close());
  return db;
}

const creating = (name: string) => ({
  name,
  up: ({ schema }) => schema.createTable(name).addColumn('a', 'text').execute(),
});

test('a migration that fails leaves nothing, and each one runs once', async () => {
  const db = await open();
  const broken = { name: 'c', up: () => Promise.reject(new Error('cut off')) };
  await migrate(db, [creating('a')]);
  await expect(migrate(db, [creating('a'), creating('b'), broken])).rejects.toThrow('cut off');
  await migrate(db, [creating('a'), creating('b')]);
  expect(await db.sql.selectFrom('b').selectAll().execute()).toEqual([]);
});

test('a database from a newer version is refused', async () => {
  const db = await open();
  await migrate(db, [creating('a'), creating('b')]);
  await expect(migrate(db, [creating('a')])).rejects.toThrow(/newer version.*Upgrade/);
});
