import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { messageOf } from '../../contract/errors.ts';
import { DatabaseAway } from './database.ts';
import { say } from './phrases.ts';
import { statementNames } from './prepared.ts';

/** A restart of the server is waited out. */
const OUTAGE_PATIENCE_MS = 60_000;
export const RECONNECT_MS = 250;

// An AggregateError, from trying several addresses, has only a code.
export const causeOf = (error: unknown) => messageOf(error) || String((error as { code?: string }).code);
const away = (error: unknown) => new DatabaseAway(say.postgresLost({ cause: causeOf(error) }));

/** One of a pipelining pool's. Its queries tell a broken connection from a refused statement. */
export class PostgresConnection {
  #isBroken = false;
  #lastSent?: Promise<unknown>;
  #failure?: unknown;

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

  /** If something that was sent before it has failed, it fails with that error, which is the cause of its own. */
  async query(text: string, values?: unknown[]): Promise<pg.QueryResult> {
    if (text.startsWith('rollback')) {
      await this.#lastSent;
      this.#failure = undefined;
    }
    const [result] = await Promise.allSettled([this.#query(text, values), this.#lastSent]);
    if (this.#failure || result.status === 'rejected') throw this.#failure ?? (result as PromiseRejectedResult).reason;
    return result.value;
  }

  /** For a statement in a transaction whose answer is not needed. It travels with the next, which saves a round trip. */
  send(text: string, values?: unknown[]): void {
    const { stream } = this.client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    this.#lastSent = this.#query(text, values).catch((error) => {
      this.#failure ??= error;
    });
  }

  #query(text: string, values?: unknown[]): Promise<pg.QueryResult> {
    return this.client.query({ text, values, name: statementNames.get(text) }).catch((error) => {
      this.#isBroken ||= !(error instanceof pg.DatabaseError) || /^(08|57P|25P03)/.test(error.code ?? '');
      throw this.#isBroken ? away(error) : error;
    });
  }

  release(): void {
    this.client.release(this.#isBroken);
  }
}
