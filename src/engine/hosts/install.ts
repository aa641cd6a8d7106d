import { sql } from 'kysely';
import type { Database } from '../../platform/db/database.ts';

/** graphile-worker keeps its own schema, and is loaded only if that is missing. */
export async function installJobQueue(db: Database, url: string): Promise<void> {
  const { rows } = await sql<{
    found: string | null;
  }>`select to_regclass('graphile_worker._private_jobs') as found`.execute(db.sql);
  if (rows[0]?.found) return;
  const { install } = await import('./graphile.ts');
  // The turn keeps two new processes from installing it at once.
  await db.transact(async (tx) => {
    await sql`set local idle_in_transaction_session_timeout = 0`.execute(tx.sql);
    await install(url);
  });
}
