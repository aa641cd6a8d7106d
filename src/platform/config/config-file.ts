import { statSync } from 'node:fs';
import { Config } from '../../contract/config.ts';
import { MusterError, messageOf } from '../../contract/errors.ts';
import { readDocument } from './document.ts';

/** config.json, read again whenever it has changed on disk. */
export class ConfigFile {
  #config = Config.parse({});
  #stamp = '';

  constructor(readonly path: string) {
    this.#reload();
  }

  /** What the file says now. Work that asks while the file is broken waits for a person to mend it. */
  read(): Config {
    try {
      this.#reload();
    } catch (error) {
      throw new MusterError('needs_setup', messageOf(error));
    }
    return this.#config;
  }

  /** The latest valid content, for timers and views, which must outlast a half-typed edit. */
  get lastValid(): Config {
    try {
      return this.read();
    } catch {
      return this.#config;
    }
  }

  #reload(): void {
    const file = statSync(this.path, { throwIfNoEntry: false });
    const stamp = file ? `${file.ino} ${file.size} ${file.mtimeMs}` : '';
    if (stamp === this.#stamp) return;
    this.#config = file ? readDocument(this.path, Config) : Config.parse({});
    this.#stamp = stamp;
  }
}
