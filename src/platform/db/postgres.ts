import { setTimeout as sleep } from 'node:timers/promises';
import { CompiledQuery, Kysely, PostgresDialect, type PostgresPool, sql } from 'kysely';
import pg from 'pg';
import { MusterError } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import { type Clock, systemClock } from '../clock.ts';
import { newId } from '../ids.ts';
import { type Backend, Database, MISSED_SIGNALS } from './database.ts';
import { say } from './phrases.ts';
import { causeOf, PostgresConnection, RECONNECT_MS } from './postgres-connection.ts';
import type { Tables } from './schema.ts';

const WRITE_LOCK = 0x6d757374;
const CHANNEL = 'muster';
const TAKE_TURN = `select floor(extract(epoch from clock_timestamp()) * 1000) as now from pg_advisory_xact_lock(${WRITE_LOCK})`;
const NOTIFY = `select pg_notify('${CHANNEL}', $1 || signal) from unnest($2::text[]) as signal`;

const settingsFor = (connectionString: string) => ({
  connectionString,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
  application_name: 'muster',
});

export function createPool(url: string, options: pg.PoolConfig): pg.Pool {
  // A dropped connection is replaced by the pool, and a query that was using it reports the error itself.
  return new pg.Pool({ ...settingsFor(url), ...options })
    .on('error', () => {})
    .on('connect', (client) => client.on('error', () => {}));
}

/** Resolves once it listens, with the function that stops it. It connects again for as long as that takes. */
async function listen(url: string, hear: (payload: string | undefined) => void): Promise<() => Promise<void>> {
  let [client, isStopped] = [undefined as pg.Client | undefined, false];
  async function connect(): Promise<void> {
    const next = new pg.Client({ ...settingsFor(url), connectionTimeoutMillis: 10_000 });
    client = next.on('error', () => {}).on('notification', ({ payload }) => hear(payload ?? ''));
    await next.connect();
    await next.query(`listen ${CHANNEL}`);
    next.once('end', reconnect);
  }
  async function reconnect(): Promise<void> {
    await sleep(RECONNECT_MS, undefined, { ref: false });
    if (!isStopped) await connect().then(() => hear(undefined), reconnect);
  }
  await connect();
  return async () => {
    isStopped = true;
    await client?.end();
  };
}

/** Unless it is given a clock, it keeps the database's, so that machines whose own clocks differ agree. */
export async function openPostgres(url: string, givenClock?: Clock): Promise<Database> {
  const refuse = (why: Text) => new MusterError('invalid_input', say.checkDatabaseUrl({ why }));
  if (!/^postgres(ql)?:\/\//.test(url)) throw refuse(say.notPostgres);

  const types = new pg.TypeOverrides();
  // Times, counts and sums all fit a double; the driver would hand them over as strings.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  // A frozen process must not keep the write lock from the others.
  const pool = createPool(url, { types, max: 4, idle_in_transaction_session_timeout: 10_000 });
  const [self, closed] = [`${newId('process')} `, new AbortController()];
  let skewMs = 0;
  const clock = givenClock ?? { ...systemClock, now: () => Date.now() + skewMs };
  const connect = () => PostgresConnection.from(pool, closed.signal);
  const queries = new Kysely<Tables>({
    dialect: new PostgresDialect({ pool: { connect, end: () => pool.end() } as unknown as PostgresPool }),
  });

  const backend: Backend = {
    sql: queries,
    dialect: 'postgres',
    async begin(connection) {
      await sql`begin`.execute(connection);
      const { rows } = await sql.raw<{ now: number }>(TAKE_TURN).execute(connection);
      skewMs = Number(rows[0]?.now) - Date.now();
    },
    async tellOthers(reader, signals) {
      await reader.sql.executeQuery(CompiledQuery.raw(NOTIFY, [self, signals]));
    },
    async close() {
      closed.abort();
      await stopListening();
      await queries.destroy();
    },
  };
  const db = new Database(backend, clock);
  const stopListening = await listen(url, (payload) => {
    if (!payload?.startsWith(self)) db.hear(payload?.slice(self.length) ?? MISSED_SIGNALS);
  }).catch((error) => {
    throw refuse(say.cannotConnect({ cause: causeOf(error) }));
  });
  return db;
}
