// The only file that names the SQLite driver.

import { pathToFileURL } from 'node:url';
import { type CompiledQuery, DummyDriver, Kysely, SqliteDialect } from 'kysely';
import Sqlite from 'libsql';
import { wordsOf } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import type { Clock } from '../clock.ts';
import { type Backend, Database, DatabaseAway, DatabaseDamaged, type Reader } from './database.ts';
import { GroupCommit } from './group-commit.ts';
import { say } from './phrases.ts';
import type { Tables } from './schema.ts';
import { WriteAheadLog } from './write-ahead-log.ts';

const CACHED_STATEMENTS = 500;

export interface Safeguards extends Pick<Backend, 'beforeUpgrade'> {
  damaged(cause: Text): DatabaseDamaged;
}

function damageIn(error: unknown): Text | undefined {
  const { code = '', message } = error as NodeJS.ErrnoException;
  if (code === 'SQLITE_NOTADB' || message === 'unsupported file format') return say.badHeader;
  return code.startsWith('SQLITE_CORRUPT') ? say.brokenPages : undefined;
}

interface Prepared {
  statement: Sqlite.Statement;
  columns?: string[];
}

/** Kysely's own driver wakes every waiter at each turn, and libsql is slow to make objects of rows. */
class Connection {
  /** After `all` or a failure, libsql's `get` would use the values that the statement had then. So it has its own. */
  readonly #statements = { all: new Map<string, Prepared>(), get: new Map<string, Prepared>() };
  /** Those who want the connection, in order. The first has it. */
  readonly #line: (() => void)[] = [];

  #isClosed = false;
  /** Once there is some, nothing more is run: a write could spread it. */
  #damage?: DatabaseDamaged;

  constructor(
    private readonly sqlite: Sqlite.Database,
    private readonly safeguards: Safeguards,
  ) {}

  get isFree(): boolean {
    return this.#line.length === 0;
  }

  take(): Promise<void> {
    return new Promise((resolve) => this.#line.push(resolve) === 1 && resolve());
  }

  release(): void {
    this.#line.shift();
    this.#line[0]?.();
  }

  /** A statement keeps the file open, and would go on working. */
  close(): void {
    this.#isClosed = true;
    for (const statements of Object.values(this.#statements)) statements.clear();
    this.sqlite.close();
    this.release();
  }

  #prepare(text: string, statements: Map<string, Prepared>): Prepared {
    if (this.#isClosed) throw new DatabaseAway(say.closed);
    const statement = this.sqlite.prepare(text);
    const known = {
      statement,
      columns: statement.reader
        ? statement
            .raw()
            .columns()
            .map(({ name }) => name)
        : undefined,
    };
    if (statements.size >= CACHED_STATEMENTS) statements.clear();
    statements.set(text, known);
    return known;
  }

  exec(statement: string): void {
    this.run(statement);
  }

  /** libsql is much quicker to get one row, or none, than all of them. */
  run(text: string, parameters: readonly unknown[] = [], onlyFirst = false) {
    if (this.#damage && text !== 'rollback') throw this.#damage;
    const statements = this.#statements[onlyFirst ? 'get' : 'all'];
    try {
      const { statement, columns } = statements.get(text) ?? this.#prepare(text, statements);
      if (!columns) return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
      const found = onlyFirst ? [statement.get(parameters)].filter(Boolean) : statement.all(parameters);
      const rows = (found as unknown[][]).map((values) => {
        const row: Record<string, unknown> = {};
        for (let index = 0; index < columns.length; index++) row[columns[index] as string] = values[index];
        return row;
      });
      return { rows };
    } catch (error) {
      statements.delete(text);
      const cause = damageIn(error);
      if (cause) this.#damage ??= this.safeguards.damaged(cause);
      if (this.#damage) throw this.#damage;
      const { code = '', message } = error as NodeJS.ErrnoException;
      if (!/^SQLITE_(FULL|IOERR)/.test(code)) throw error;
      throw new DatabaseAway(say.cannotWrite({ message }));
    }
  }

  /** `isTaken` is for whoever has the connection already. */
  reader(isTaken: boolean): Reader {
    const queries = { executeQuery: async ({ sql, parameters }: CompiledQuery) => this.run(sql, parameters) };
    const driver = Object.assign(new DummyDriver(), {
      acquireConnection: async () => (isTaken ? queries : this.take().then(() => queries)),
      releaseConnection: async () => isTaken || this.release(),
    });
    const dialect = Object.assign(new SqliteDialect({} as never), { createDriver: () => driver });
    const runAtOnce: Reader['runAtOnce'] = (text, parameters, wanted) =>
      isTaken || this.isFree ? this.run(text, parameters, wanted === 'first') : undefined;
    return { sql: new Kysely<Tables>({ dialect }), dialect: 'sqlite', runAtOnce };
  }
}

export function openSqlite(
  path: string,
  clock: Clock,
  safeguards: Safeguards = { damaged: (cause) => new DatabaseDamaged(say.damaged({ path, cause })) },
): Database {
  const connection = new Connection(new Sqlite(path), safeguards);
  // Reading `schema_version` makes the log's file.
  for (const pragma of [
    'busy_timeout = 10000',
    'journal_mode = wal',
    'synchronous = normal',
    'cache_size = -8000',
    'wal_autocheckpoint = 4000',
    'schema_version',
  ])
    connection.exec(`pragma ${pragma}`);
  const log = new WriteAheadLog(path);
  const [writer, groups] = [connection.reader(true), new GroupCommit(connection)];

  async function transaction<Result>(work: (reader: Reader) => Promise<Result>): Promise<Result> {
    const result = await groups.transaction(() => work(writer));
    log.syncSoon();
    return result;
  }

  async function close(): Promise<void> {
    await groups.idle();
    await connection.take();
    await log.close().finally(() => connection.close());
  }

  const { beforeUpgrade } = safeguards;
  return new Database(
    { ...connection.reader(false), transaction, flush: () => log.sync(), beforeUpgrade, close },
    clock,
  );
}

/** Runs statements off the main thread, on a connection that can only read the file and so holds up no writer. */
async function readAside(path: string, statements: string): Promise<void> {
  const { default: AsyncSqlite } = await import('libsql/promise');
  const connection = new AsyncSqlite(`${pathToFileURL(path)}?mode=ro`, { timeout: 10_000 });
  await connection.exec(statements).finally(() => connection.close());
}

/**
 * The fault of the first condition that does not hold. Only `exec` leaves the main thread, and it returns no rows, so
 * the answer comes as a constraint that fails.
 */
export function firstUntrue(path: string, conditions: [fault: Text, condition: string][]): Promise<Text | undefined> {
  const statements = conditions.map(
    ([, condition], index) =>
      `create temp table answer_${index} (holds constraint "${index}" check (holds)); insert into answer_${index} select ${condition};`,
  );
  return readAside(path, `pragma temp_store = memory; ${statements.join('')}`).then(
    () => undefined,
    (error) => {
      if (error.code === 'SQLITE_CONSTRAINT_CHECK') return conditions[Number(error.message.replace(/^.*?: /, ''))]?.[0];
      const cause = /^no such (table|column)/.test(error.message) ? say.brokenPages : damageIn(error);
      if (cause) return cause;
      throw new DatabaseAway(say.cannotOpen({ path, cause: wordsOf(error) }));
    },
  );
}

/** As it was at one instant. The destination must be empty. */
export const copyDatabase = (path: string, destination: string) =>
  readAside(path, `vacuum into '${destination.replaceAll("'", "''")}'`);

/**
 * Takes an exclusive lock on a file and returns the function that frees it, or nothing if it is taken.
 * The system frees it when the process dies, so unlike a pid file it never goes stale.
 */
export function tryFileLock(path: string): (() => void) | undefined {
  const connection = new Sqlite(path);
  try {
    connection.exec('pragma busy_timeout = 0; pragma journal_mode = off; begin immediate');
    return () => {
      connection.exec('rollback');
      connection.close();
    };
  } catch (error) {
    connection.close();
    if ((error as { code?: string }).code === 'SQLITE_BUSY') return undefined;
    throw error;
  }
}
