// The only file that names the SQLite driver.
import { type CompiledQuery, type DatabaseConnection, type Driver, Kysely, SqliteDialect } from 'kysely';
import Sqlite from 'libsql';
import type { Clock } from '../clock.ts';
import { Database, DatabaseAway } from './database.ts';
import type { Tables } from './schema.ts';
import { WriteAheadLog } from './write-ahead-log.ts';

const CACHED_STATEMENTS = 500;

/** Kysely's own wakes every waiter at each turn, and libsql is slow to make objects of rows. */
class OneConnection implements Driver, DatabaseConnection {
  readonly #statements = new Map<string, { statement: Sqlite.Statement; columns?: string[] }>();
  /** The first has the connection. */
  readonly #line: (() => void)[] = [];

  constructor(private readonly sqlite: Sqlite.Database) {}

  #prepare(text: string) {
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
    if (this.#statements.size >= CACHED_STATEMENTS) this.#statements.clear();
    this.#statements.set(text, known);
    return known;
  }

  readonly run = (text: string, parameters: readonly unknown[] = []) => {
    try {
      const { statement, columns } = this.#statements.get(text) ?? this.#prepare(text);
      if (!columns) return { rows: [], numAffectedRows: BigInt(statement.run(parameters).changes) };
      const rows = (statement.all(parameters) as unknown[][]).map((values) => {
        const row: Record<string, unknown> = {};
        for (let index = 0; index < columns.length; index++) row[columns[index] as string] = values[index];
        return row;
      });
      return { rows };
    } catch (error) {
      const { code = '', message } = error as NodeJS.ErrnoException;
      if (!/^SQLITE_(FULL|IOERR)/.test(code)) throw error;
      throw new DatabaseAway(
        `The database cannot be written (${message}). Make room on its disk, and the work goes on.`,
      );
    }
  };

  async executeQuery<Row>({ sql, parameters }: CompiledQuery) {
    return this.run(sql, parameters) as { rows: Row[] };
  }

  streamQuery(): never {
    throw new Error('No query is streamed.');
  }

  acquireConnection(): Promise<this> {
    return new Promise((resolve) => this.#line.push(() => resolve(this)) === 1 && resolve(this));
  }

  async releaseConnection(): Promise<void> {
    this.#line.shift();
    this.#line[0]?.();
  }

  /** A plain `begin` that later writes fails at once when another process has written. This one waits its turn. */
  async beginTransaction(): Promise<void> {
    this.run('begin immediate');
  }

  async commitTransaction(): Promise<void> {
    this.run('commit');
  }

  /** After some failures SQLite has done so by itself. */
  async rollbackTransaction(): Promise<void> {
    if (this.sqlite.inTransaction) this.run('rollback');
  }

  async init(): Promise<void> {}

  async destroy(): Promise<void> {
    this.sqlite.close();
  }
}

export function openSqlite(path: string, clock: Clock): Database {
  const sqlite = new Sqlite(path);
  // The last one makes the log's file.
  for (const pragma of [
    'busy_timeout = 10000',
    'journal_mode = wal',
    'synchronous = normal',
    'wal_autocheckpoint = 4000',
    'schema_version',
  ])
    sqlite.exec(`pragma ${pragma}`);
  const connection = new OneConnection(sqlite);
  const dialect = Object.assign(new SqliteDialect({} as never), { createDriver: () => connection });
  return new Database(new Kysely<Tables>({ dialect }), 'sqlite', clock, {
    disk: new WriteAheadLog(path),
    runAtOnce: connection.run,
  });
}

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
