import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Kysely, sql } from 'kysely';
import type { Clock } from '../clock.ts';
import { Locks } from '../locks.ts';
import type { Tables } from './schema.ts';

export type Sql = Kysely<Tables>;
export type Dialect = 'sqlite' | 'postgres';

/** Anything that can be queried: the database itself, or a transaction. */
export interface Reader {
  readonly sql: Sql;
  readonly dialect: Dialect;
  /** The shortest way to the connection, where a transaction has one. */
  readonly runAtOnce?: RunAtOnce;
}

type RunAtOnce = (text: string, parameters: unknown[]) => { rows: unknown[] };

export interface Tx extends Reader {
  /** One instant for the whole transaction. */
  readonly now: number;
  /** Calls back after the commit, once for each distinct callback. */
  afterCommit(callback: () => void): void;
  /** Tells every process after the commit, once for each distinct signal. */
  signal(topic: string, detail?: string): void;
}

/** The connection broke or the disk is full, so it is unknown whether the last write happened. */
export class DatabaseAway extends Error {}

/** Heard when signals may have been lost, after a broken connection. */
export const MISSED_SIGNALS = 'missed';

/** What a database that several processes share must do besides. */
export interface Sharing {
  /** Waits for the other processes' write transactions. */
  takeTurn(sql: Sql): Promise<void>;
  /** Each is a topic, a space and a detail. */
  tellOthers(sql: Sql, signals: string[]): Promise<void>;
  close(): Promise<void>;
}

/** For a database whose commits survive a kill at once, and a power cut only after `flush`. */
export interface Disk {
  flush(): Promise<void>;
  close(): Promise<void>;
}

const LONGEST_UNFLUSHED_MS = 100;
const HINT_DELAY_MS = 40;

export class Database implements Reader {
  readonly #listeners = new EventEmitter().setMaxListeners(0);
  readonly #turns = new Locks();
  readonly #sharing?: Sharing;
  readonly #disk?: Disk;
  readonly #runAtOnce?: RunAtOnce;
  readonly #hints = new Map<string, Promise<unknown>>();
  #lateFlush?: NodeJS.Timeout;

  constructor(
    readonly sql: Sql,
    readonly dialect: Dialect,
    readonly clock: Clock,
    { sharing, disk, runAtOnce }: { sharing?: Sharing; disk?: Disk; runAtOnce?: RunAtOnce },
  ) {
    [this.#sharing, this.#disk, this.#runAtOnce] = [sharing, disk, runAtOnce];
  }

  /**
   * Write transactions take turns on both databases. So a check and the write that relies on it cannot be
   * parted, there is no lock order to get wrong, and event ids rise in commit order.
   * `work` must make no model, git or shell call, and must query only through `tx`.
   */
  async transact<Result>(work: (tx: Tx) => Promise<Result>): Promise<Result> {
    const result = await this.transactUnflushed(work);
    await this.flush();
    return result;
  }

  async flush(): Promise<void> {
    await this.#disk?.flush();
  }

  /** The same, without waiting for the disk. For a write that nothing outside acts on before the next `flush`. */
  async transactUnflushed<Result>(work: (tx: Tx) => Promise<Result>): Promise<Result> {
    const [callbacks, signals] = [new Set<() => void>(), new Set<string>()];
    const commit = () =>
      this.sql.transaction().execute(async (sql) => {
        await this.#sharing?.takeTurn(sql);
        const result = await work({
          sql,
          dialect: this.dialect,
          runAtOnce: this.#runAtOnce,
          now: this.clock.now(),
          afterCommit: (callback) => callbacks.add(callback),
          signal: (topic, detail = '') => signals.add(`${topic} ${detail}`),
        });
        if (signals.size > 0) await this.#sharing?.tellOthers(sql, [...signals]);
        return result;
      });
    // Waiting here leaves the other connections free for reading.
    const result = await (this.#sharing ? this.#turns.with('', commit) : commit());
    this.#lateFlush ??= setTimeout(() => {
      this.#lateFlush = undefined;
      this.#disk?.flush().catch(() => {});
    }, LONGEST_UNFLUSHED_MS).unref();
    for (const callback of callbacks) callback();
    for (const signal of signals) this.hear(signal);
    return result;
  }

  /** For a long read that holds up no writer in another process. This one must not write meanwhile. */
  readAtOneInstant<Result>(work: (reader: Reader) => Promise<Result>): Promise<Result> {
    return this.sql.connection().execute(async (connection) => {
      const run = (statement: string) => sql.raw(statement).execute(connection);
      await run(this.#sharing ? 'begin isolation level repeatable read read only' : 'begin deferred');
      if (this.#sharing) await run('set local idle_in_transaction_session_timeout = 0');
      return work({ sql: connection, dialect: this.dialect }).finally(() => run('rollback'));
    });
  }

  async tellOthers(topic: string, detail = ''): Promise<void> {
    await this.#sharing?.tellOthers(this.sql, [`${topic} ${detail}`]);
  }

  /** For a topic that is often repeated: this process hears it at once, and the others once for all that come within a moment. */
  hint(topic: string): void {
    this.hear(topic);
    if (!this.#sharing || this.#hints.has(topic)) return;
    const told = sleep(HINT_DELAY_MS).then(() => {
      this.#hints.delete(topic);
      return this.tellOthers(topic);
    });
    this.#hints.set(
      topic,
      told.catch(() => {}),
    );
  }

  hear(signal: string): void {
    const [topic = '', detail = ''] = signal.split(/ (.*)/s);
    this.#listeners.emit(topic, detail);
  }

  /** Returns the function that stops listening. */
  on(topics: string[], listener: (detail: string) => void): () => void {
    for (const topic of topics) this.#listeners.on(topic, listener);
    return () => {
      for (const topic of topics) this.#listeners.off(topic, listener);
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.#hints.values());
    await this.#sharing?.close();
    clearTimeout(this.#lateFlush);
    await this.#disk?.close();
    await this.sql.destroy();
  }
}
