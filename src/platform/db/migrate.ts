import { sql } from 'kysely';
import { MusterError } from '../../contract/errors.ts';
import type { Database, Tx } from './database.ts';
import { say } from './phrases.ts';
import type { Migration } from './schema.ts';

/** Kysely's own migrator uses no transaction on SQLite, so a kill would leave half a schema. */
export async function migrate(db: Database, migrations: Migration[]): Promise<void> {
  if (await applyPending(db, migrations, 'if_new')) return;
  await db.beforeUpgrade();
  await applyPending(db, migrations, 'always');
}

/** Returns whether none is left. */
function applyPending(db: Database, migrations: Migration[], when: 'if_new' | 'always'): Promise<boolean> {
  return db.transact(async (tx) => {
    await runStatements(
      tx,
      `create table if not exists migrations
      (name text not null, applied_at bigint not null, constraint migrations_key primary key (name))`,
    );
    const applied = (await tx.rows('migrations').all()).map((row) => row.name);
    const unknown = applied.find((name) => !migrations.some((migration) => migration.name === name));
    if (unknown) {
      throw new MusterError('invalid_input', say.newerDatabase({ migration: unknown }));
    }
    const pending = migrations.filter(({ name }) => !applied.includes(name));
    if (when === 'if_new' && applied.length > 0) return pending.length === 0;
    for (const name of [...new Set(pending.map(({ name }) => name))].sort()) {
      for (const part of pending.filter((part) => part.name === name && (part.only ?? tx.dialect) === tx.dialect)) {
        await runStatements(tx, part.sql);
        await part.up?.(tx.sql);
      }
      await tx.rows('migrations').insert({ name, applied_at: tx.now });
    }
    return true;
  });
}

async function runStatements(tx: Tx, statements = ''): Promise<void> {
  const serial = tx.dialect === 'sqlite' ? 'integer primary key autoincrement' : 'bigserial primary key';
  for (const statement of statements.split(';').filter((statement) => statement.trim()))
    await sql.raw(statement.replace('serial primary key', serial)).execute(tx.sql);
}

/** Drops the tables that the migrations make, with all that they hold. */
export async function dropTables(tx: Tx, migrations: Migration[]): Promise<void> {
  const made = migrations.flatMap(({ sql: statements = '' }) => [
    ...statements.matchAll(/create (?:virtual )?table (\w+)/g),
  ]);
  // The latest first, since a table may refer to an earlier one.
  for (const name of [...made.map(([, name = '']) => name).reverse(), 'migrations'])
    await sql`drop table if exists ${sql.id(name)}`.execute(tx.sql);
}
