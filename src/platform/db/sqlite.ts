// The only file that names the SQLite driver.

import { pathToFileURL } from 'node:url';
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement, sql } from 'kysely';
import Sqlite from 'libsql';
import { wordsOf } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import type { Clock } from '../clock.ts';
import { type Backend, Database, DatabaseAway, DatabaseDamaged, KEPT_STATEMENTS } from './database.ts';
import { say } from './phrases.ts';
import type { Tables } from './schema.ts';

export interface Safeguards extends Pick<Backend, 'beforeUpgrade'> {
  damaged(cause: Text): DatabaseDamaged;
}

function damageIn(error: unknown): Text | undefined {
  const { code = '', message } = error as NodeJS.ErrnoException;
  if (code === 'SQLITE_NOTADB' || message === 'unsupported file format') return say.badHeader;
  return code.startsWith('SQLITE_CORRUPT') ? say.brokenPages : undefined;
}

/** libsql in the shape that Kysely drives, with its failures put into words. */
class Connection implements SqliteDatabase {
  readonly #statements = new Map<string, SqliteStatement>();
  #isClosed = false;
  /** Once damage is seen, nothing more is run: a write could spread it. */
  #damage?: DatabaseDamaged;

  constructor(
    private readonly sqlite: Sqlite.Database,
    private readonly safeguards: Safeguards,
  ) {}

  prepare(text: string): SqliteStatement {
    if (this.#isClosed) throw new DatabaseAway(say.closed);
    const statement = this.#guarded(text, () => this.#statements.get(text) ?? this.#compile(text));
    if (this.#statements.size >= KEPT_STATEMENTS) this.#statements.clear();
    this.#statements.set(text, statement);
    return statement;
  }

  #compile(text: string): SqliteStatement {
    const statement = this.sqlite.prepare(text);
    return {
      reader: statement.reader,
      all: (values) => this.#guarded(text, () => statement.all(values)),
      run: (values) => this.#guarded(text, () => statement.run(values)),
      iterate: (values) => statement.iterate(values),
    };
  }

  #guarded<Result>(text: string, work: () => Result): Result {
    if (this.#damage && text !== 'rollback') throw this.#damage;
    try {
      return work();
    } catch (error) {
      // libsql would run a statement that has failed with its old values.
      this.#statements.delete(text);
      const cause = damageIn(error);
      if (cause) this.#damage ??= this.safeguards.damaged(cause);
      if (this.#damage) throw this.#damage;
      const { code = '', message } = error as NodeJS.ErrnoException;
      if (!/^SQLITE_(FULL|IOERR)/.test(code)) throw error;
      throw new DatabaseAway(say.cannotWrite({ message }));
    }
  }

  /** A statement keeps the file open, and would go on working. */
  close(): void {
    this.#isClosed = true;
    this.#statements.clear();
    this.sqlite.close();
  }
}

export function openSqlite(
  path: string,
  clock: Clock,
  safeguards: Safeguards = { damaged: (cause) => new DatabaseDamaged(say.damaged({ path, cause })) },
): Database {
  const database = new Connection(new Sqlite(path), safeguards);
  for (const pragma of ['busy_timeout = 10000', 'journal_mode = wal', 'synchronous = full', 'cache_size = -8000'])
    database.prepare(`pragma ${pragma}`).all([]);
  const queries = new Kysely<Tables>({ dialect: new SqliteDialect({ database }) });
  const backend: Backend = {
    sql: queries,
    dialect: 'sqlite',
    // A plain `begin` that later writes fails at once when another process has written. This one waits its turn.
    begin: (connection) => sql`begin immediate`.execute(connection),
    beforeUpgrade: safeguards.beforeUpgrade,
    close: () => queries.connection().execute(async () => database.close()),
  };
  return new Database(backend, clock);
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
