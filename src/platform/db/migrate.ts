import { MusterError } from '../../contract/errors.ts';
import type { Database } from './database.ts';
import { say } from './phrases.ts';
import { columns, type Migration } from './schema.ts';

/** Kysely's own migrator uses no transaction on SQLite, so a kill would leave half a schema. */
export async function migrate(db: Database, migrations: Migration[]): Promise<void> {
  if (await applyPending(db, migrations, 'if_new')) return;
  await db.beforeUpgrade();
  await applyPending(db, migrations, 'always');
}

/** Returns whether none is left. */
function applyPending(db: Database, migrations: Migration[], when: 'if_new' | 'always'): Promise<boolean> {
  return db.transact(async (tx) => {
    await tx.sql.schema
      .createTable('migrations')
      .ifNotExists()
      .$call(columns({ name: 'text', applied_at: 'bigint' }))
      .addPrimaryKeyConstraint('migrations_key', ['name'])
      .execute();
    const applied = (await tx.sql.selectFrom('migrations').select('name').execute()).map((row) => row.name);
    const unknown = applied.find((name) => !migrations.some((migration) => migration.name === name));
    if (unknown) {
      throw new MusterError('invalid_input', say.newerDatabase({ migration: unknown }));
    }
    const pending = migrations.filter(({ name }) => !applied.includes(name));
    if (when === 'if_new' && applied.length > 0) return pending.length === 0;
    for (const name of [...new Set(pending.map(({ name }) => name))].sort((a, b) => a.localeCompare(b))) {
      for (const part of pending) if (part.name === name) await part.up(tx.sql, db.dialect);
      await tx.sql.insertInto('migrations').values({ name, applied_at: tx.now }).execute();
    }
    return true;
  });
}
