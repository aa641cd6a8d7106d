import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { messageOf } from '../../contract/errors.ts';
import { DatabaseAway, KEPT_STATEMENTS } from './database.ts';
import { say } from './phrases.ts';

/** A restart of the server is waited out. */
const OUTAGE_PATIENCE_MS = 60_000;
export const RECONNECT_MS = 250;

// An AggregateError, from trying several addresses, has only a code.
export const causeOf = (error: unknown) => messageOf(error) || String((error as { code?: string }).code);
const away = (error: unknown) => new DatabaseAway(say.postgresLost({ cause: causeOf(error) }));

/** A statement with this many values is a batch, whose text seldom comes again. */
const BATCH_VALUES = 100;
const statementNames = new Map<string, string>();

/** PostgreSQL compiles a statement that has a name only once for each connection. */
function nameOf(text: string): string | undefined {
  if (!statementNames.has(text) && statementNames.size < KEPT_STATEMENTS)
    statementNames.set(text, `muster_${statementNames.size}`);
  return statementNames.get(text);
}

/** A connection of the pool, whose queries tell a broken connection from a refused statement. */
export class PostgresConnection {
  #isBroken = false;

  private constructor(private readonly client: pg.PoolClient) {}

  static async from(pool: pg.Pool, closed: AbortSignal): Promise<PostgresConnection> {
    for (const deadline = performance.now() + OUTAGE_PATIENCE_MS; ; await sleep(RECONNECT_MS)) {
      try {
        return new PostgresConnection(await pool.connect());
      } catch (error) {
        if (closed.aborted || performance.now() > deadline) throw away(error);
      }
    }
  }

  query(text: string, values?: unknown[]): Promise<pg.QueryResult> {
    return this.client
      .query({ text, values, name: values?.length && values.length < BATCH_VALUES ? nameOf(text) : undefined })
      .catch((error) => {
        this.#isBroken ||= !(error instanceof pg.DatabaseError) || /^(08|57P|25P03)/.test(error.code ?? '');
        // Another process has migrated a table, and this connection's compiled statements no longer fit it.
        this.#isBroken ||= error.routine === 'RevalidateCachedQuery';
        throw this.#isBroken ? away(error) : error;
      });
  }

  release(): void {
    this.client.release(this.#isBroken);
  }
}
