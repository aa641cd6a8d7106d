import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import type { Clock } from '../clock.ts';
import { Database } from './database.ts';
import type { Tables } from './schema.ts';

export function openPostgres(url: string, clock: Clock): Database {
  const types = new pg.TypeOverrides();
  // Times, counts and sums all fit a double; the driver would hand them over as strings.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  // A frozen process must not keep the write lock from the others.
  const pool = new pg.Pool({ connectionString: url, types, max: 5, idle_in_transaction_session_timeout: 10_000 });
  // A dropped connection is replaced by the pool, and a query that was using it reports the error itself.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new Database(new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) }), 'postgres', clock);
}
