import { setTimeout as sleep } from 'node:timers/promises';
import { Kysely, PostgresDialect, type PostgresPoolClient, sql } from 'kysely';
import pg from 'pg';
import { MusterError, messageOf } from '../../contract/errors.ts';
import { type Clock, systemClock } from '../clock.ts';
import { newId } from '../ids.ts';
import { Locks } from '../locks.ts';
import type { Backend, Sql } from './database.ts';
import { Database, DatabaseAway, MISSED_SIGNALS } from './database.ts';
import { statementNames } from './prepared.ts';
import type { Tables } from './schema.ts';

const WRITE_LOCK = 0x6d757374;
const CHANNEL = 'muster';
/** A restart of the server is waited out. */
const [OUTAGE_PATIENCE_MS, RECONNECT_MS] = [60_000, 250];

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

// An AggregateError, from trying several addresses, has only a code.
const causeOf = (error: unknown) => messageOf(error) || String((error as { code?: string }).code);
const away = (error: unknown) => new DatabaseAway(`The connection to PostgreSQL was lost: ${causeOf(error)}`);

/** Its queries tell a broken connection from a refused statement. */
async function patientClient(pool: pg.Pool, closed: AbortSignal): Promise<PostgresPoolClient> {
  for (const deadline = performance.now() + OUTAGE_PATIENCE_MS; ; await sleep(RECONNECT_MS)) {
    try {
      const client = await pool.connect();
      let isBroken = false;
      const query = (text: string, values: unknown[]) =>
        client.query({ text, values, name: statementNames.get(text) }).catch((error) => {
          isBroken ||= !(error instanceof pg.DatabaseError) || /^(08|57P|25P03)/.test(error.code ?? '');
          throw isBroken ? away(error) : error;
        });
      return { query, release: () => client.release(isBroken) } as unknown as PostgresPoolClient;
    } catch (error) {
      if (closed.aborted || performance.now() > deadline) throw away(error);
    }
  }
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
  const refuse = (why: string) =>
    new MusterError('invalid_input', `${why} Check MUSTER_DATABASE_URL, as in postgres://user:password@host/database.`);
  if (!/^postgres(ql)?:\/\//.test(url)) throw refuse('The database must be given as a PostgreSQL address.');

  const types = new pg.TypeOverrides();
  // Times, counts and sums all fit a double; the driver would hand them over as strings.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  types.setTypeParser(pg.types.builtins.NUMERIC, Number);
  // A frozen process must not keep the write lock from the others.
  const pool = createPool(url, { types, max: 4, idle_in_transaction_session_timeout: 10_000 });
  const [self, closed] = [`${newId('process')} `, new AbortController()];
  let skewMs = 0;
  const clock = givenClock ?? { ...systemClock, now: () => Date.now() + skewMs };
  const dialect = new PostgresDialect({
    pool: { connect: () => patientClient(pool, closed.signal), end: () => pool.end() },
  });

  const [queries, turns] = [new Kysely<Tables>({ dialect }), new Locks()];
  async function takeTurn(trx: Sql): Promise<void> {
    const { rows } = await sql<{ now: number }>`
      select floor(extract(epoch from clock_timestamp()) * 1000) as now from pg_advisory_xact_lock(${WRITE_LOCK})`.execute(
      trx,
    );
    skewMs = (rows[0]?.now ?? 0) - Date.now();
  }
  const backend: Backend = {
    sql: queries,
    dialect: 'postgres',
    // Waiting here leaves the other connections free for reading.
    transaction: (work) =>
      turns.with('', () =>
        queries.transaction().execute(async (trx) => {
          await takeTurn(trx);
          return work({ sql: trx, dialect: 'postgres' });
        }),
      ),
    async tellOthers(trx, signals) {
      await sql`select pg_notify(${CHANNEL}, ${self} || signal) from unnest(${signals}::text[]) as signal`.execute(trx);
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
    throw refuse(`Cannot connect to PostgreSQL: ${causeOf(error)}.`);
  });
  return db;
}
