import { type Kysely, sql } from 'kysely';
import type { Clock } from '../clock.ts';
import type { Tables } from './schema.ts';

export type Sql = Kysely<Tables>;
export type Dialect = 'sqlite' | 'postgres';

/** Anything that can be queried: the database itself, or a transaction. */
export interface Reader {
  readonly sql: Sql;
}

export interface Tx extends Reader {
  /** One instant for the whole transaction. */
  readonly now: number;
  /** Calls back after the commit, once for each distinct callback. */
  afterCommit(callback: () => void): void;
}

const WRITE_LOCK = 0x6d757374;

export class Database implements Reader {
  constructor(
    readonly sql: Sql,
    readonly dialect: Dialect,
    private readonly clock: Clock,
  ) {}

  /**
   * Write transactions take turns on both databases. So a check and the write that relies on it cannot be
   * parted, there is no lock order to get wrong, and event ids rise in commit order.
   * `work` must make no model, git or shell call, and must query only through `tx`.
   */
  async transact<Result>(work: (tx: Tx) => Promise<Result>): Promise<Result> {
    const callbacks = new Set<() => void>();
    const result = await this.sql.transaction().execute(async (trx) => {
      if (this.dialect === 'postgres') await sql`select pg_advisory_xact_lock(${WRITE_LOCK})`.execute(trx);
      return work({ sql: trx, now: this.clock.now(), afterCommit: (callback) => callbacks.add(callback) });
    });
    for (const callback of callbacks) callback();
    return result;
  }

  close(): Promise<void> {
    return this.sql.destroy();
  }
}
