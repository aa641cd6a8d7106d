import { closeSync, fdatasync, openSync } from 'node:fs';
import { promisify } from 'node:util';
import { wordsOf } from '../../contract/errors.ts';
import { DatabaseAway } from './database.ts';
import { say } from './phrases.ts';

const LONGEST_UNSYNCED_MS = 100;
const syncData = promisify(fdatasync);

/**
 * Syncs SQLite's log as `synchronous = full` would, but off the main thread, and once for all the commits that wait.
 * SQLite itself still syncs around each checkpoint. It holds no lock on this file, so opening it again is safe.
 */
export class WriteAheadLog {
  readonly #file: number;
  #current: Promise<unknown> = Promise.resolve();
  #next?: Promise<void>;
  #timer?: NodeJS.Timeout;

  constructor(databaseFile: string) {
    this.#file = openSync(`${databaseFile}-wal`, 'r+');
  }

  sync(): Promise<void> {
    // A sync that is under way may have begun before the commit.
    this.#next ??= this.#current.then(async () => {
      this.#next = undefined;
      const syncing = syncData(this.#file);
      this.#current = syncing.catch(() => {});
      await syncing.catch((error) => {
        throw new DatabaseAway(say.cannotSync({ cause: wordsOf(error) }));
      });
    });
    return this.#next;
  }

  syncSoon(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.sync().catch(() => {});
    }, LONGEST_UNSYNCED_MS).unref();
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await this.sync().finally(() => closeSync(this.#file));
  }
}
