// The only file that names the SQLite driver.
import { Kysely, SqliteDialect, type SqliteStatement } from 'kysely';
import Sqlite from 'libsql';
import type { Clock } from '../clock.ts';
import { Database } from './database.ts';
import type { Tables } from './schema.ts';

const CACHED_STATEMENTS = 500;

export function openSqlite(path: string, clock: Clock): Database {
  const connection = new Sqlite(path);
  connection.exec('pragma busy_timeout = 10000; pragma journal_mode = wal; pragma synchronous = full');
  const statements = new Map<string, SqliteStatement>();
  const prepare = (text: string) => {
    // A plain `begin` that later writes fails at once when another process has written; this one waits its turn.
    const statement =
      statements.get(text) ?? (connection.prepare(text === 'begin' ? 'begin immediate' : text) as SqliteStatement);
    if (statements.size >= CACHED_STATEMENTS) statements.clear();
    statements.set(text, statement);
    return statement;
  };
  const dialect = new SqliteDialect({ database: { prepare, close: () => connection.close() } });
  return new Database(new Kysely<Tables>({ dialect }), 'sqlite', clock);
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
