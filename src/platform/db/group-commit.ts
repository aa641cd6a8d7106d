import { setImmediate as nextTurn } from 'node:timers/promises';
import { problemOf } from '../../contract/errors.ts';
import { DatabaseAway } from './database.ts';

/** Reads wait while a group is written. */
const LARGEST_GROUP = 32;

export interface SharedConnection {
  take(): Promise<void>;
  release(): void;
  exec(statement: string): void;
}

interface Member {
  work(): Promise<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/**
 * SQLite transactions that are asked for in one turn of the event loop share a commit, since they mostly write the same
 * pages. Each still fails alone, and none is told its outcome before the commit.
 */
export class GroupCommit {
  readonly #waiting: Member[] = [];
  #writing?: Promise<void>;

  constructor(private readonly connection: SharedConnection) {}

  transaction<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#writing ??= this.#writeWhileAnyWait();
    return new Promise((resolve, reject) => this.#waiting.push({ work, resolve, reject }));
  }

  async idle(): Promise<void> {
    await this.#writing;
  }

  async #writeWhileAnyWait(): Promise<void> {
    do {
      await nextTurn();
      await this.connection.take();
      const group = this.#waiting.splice(0, LARGEST_GROUP);
      const answers = await this.#write(group).catch((error) => {
        // After some failures SQLite has rolled back by itself.
        problemOf(() => this.connection.exec('rollback'));
        return group.map((member) => () => member.reject(error));
      });
      this.connection.release();
      for (const answer of answers) answer();
    } while (this.#waiting.length > 0);
    this.#writing = undefined;
  }

  async #write(group: Member[]): Promise<(() => void)[]> {
    const { connection } = this;
    const answers: (() => void)[] = [];
    // A plain `begin` that later writes fails at once when another process has written. This one waits its turn.
    connection.exec('begin immediate');
    for (const { work, resolve, reject } of group) {
      if (group.length > 1) connection.exec('savepoint member');
      try {
        const result = await work();
        answers.push(() => resolve(result));
      } catch (error) {
        if (group.length === 1 || error instanceof DatabaseAway) throw error;
        connection.exec('rollback to member');
        answers.push(() => reject(error));
      }
      if (group.length > 1) connection.exec('release member');
    }
    connection.exec('commit');
    return answers;
  }
}
