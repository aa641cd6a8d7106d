import { open } from 'node:fs/promises';
import { messageOf } from '../../contract/errors.ts';
import { DatabaseAway, type Disk } from './database.ts';

/**
 * Syncs SQLite's log as `synchronous = full` would, but off the main thread, and once for all the commits that wait.
 * SQLite itself still syncs around each checkpoint. It holds no lock on this file, so opening it again is safe.
 */
export class WriteAheadLog implements Disk {
  readonly #file;
  #current: Promise<unknown> = Promise.resolve();
  #next?: Promise<void>;

  constructor(databaseFile: string) {
    this.#file = open(`${databaseFile}-wal`, 'r+');
  }

  flush(): Promise<void> {
    // One that is under way may have begun before the commit.
    this.#next ??= this.#current.then(async () => {
      const file = await this.#file;
      this.#next = undefined;
      const syncing = file.datasync();
      this.#current = syncing.catch(() => {});
      await syncing.catch((error) => {
        throw new DatabaseAway(`The database could not be written to the disk: ${messageOf(error)}`);
      });
    });
    return this.#next;
  }

  async close(): Promise<void> {
    await this.flush().finally(async () => (await this.#file).close());
  }
}
