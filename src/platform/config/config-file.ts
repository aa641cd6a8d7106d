import { readFileSync, statSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { z } from 'zod';
import { MusterError, wordsOf } from '../../contract/errors.ts';
import { parseInput } from '../../contract/input.ts';
import { readDocument } from './document.ts';
import { say } from './phrases.ts';

export type JsonObject = Record<string, unknown>;

/** Objects are merged at every depth, null removes a key, and undefined leaves it. */
export function withChanges(original: unknown, changes: JsonObject): JsonObject {
  const merged = new Map(Object.entries(original ?? {}));
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) merged.delete(key);
    else if (typeof value === 'object' && !Array.isArray(value))
      merged.set(key, withChanges(merged.get(key), value as JsonObject));
    else if (value !== undefined) merged.set(key, value);
  }
  return Object.fromEntries(merged);
}

/** Differs after every change to the file, and is empty while there is none. */
export function stampOf(path: string): string {
  const file = statSync(path, { throwIfNoEntry: false });
  return file ? `${file.ino} ${file.size} ${file.mtimeMs}` : '';
}

function asWritten(path: string): unknown {
  if (!stampOf(path)) return {};
  const text = new TextDecoder().decode(readFileSync(path));
  try {
    return JSON.parse(text.trim() || '{}');
  } catch {
    throw new MusterError('invalid_input', say.notPlainJson({ path }));
  }
}

/** Writes the changes and leaves the rest as the person wrote it, with no default filled in. */
export function changeJsonFile(path: string, schema: z.ZodType, changes: JsonObject, mode?: number): void {
  const content = withChanges(asWritten(path), changes);
  // To a reader of the file, null is the same as absent.
  parseInput(schema, withChanges({}, content));
  writeFileAtomic.sync(path, `${JSON.stringify(content, null, 2)}\n`, { mode });
}

/** A JSON file in the home that a person may also edit. It is read again whenever it has changed on disk. */
export class ConfigFile<Content> {
  #content: Content;
  #readAt = '';

  constructor(
    readonly path: string,
    private readonly schema: z.ZodType<Content>,
    private readonly mode?: number,
    /** A file whose values count where this one has none. */
    private readonly underPath?: string,
  ) {
    this.#content = schema.parse({});
    this.#reload();
  }

  get stamp(): string {
    return stampOf(this.path) + (this.underPath ? stampOf(this.underPath) : '');
  }

  /** What the file says now. Work that asks while the file is broken waits for a person to mend it. */
  read(): Content {
    try {
      this.#reload();
    } catch (error) {
      throw new MusterError('needs_setup', wordsOf(error));
    }
    return this.#content;
  }

  /** The latest valid content, for timers and views, which must outlast a half-typed edit. */
  get lastValid(): Content {
    try {
      return this.read();
    } catch {
      return this.#content;
    }
  }

  change(changes: JsonObject): void {
    this.read();
    changeJsonFile(this.path, this.schema, changes, this.mode);
  }

  #reload(): void {
    const { stamp } = this;
    if (stamp === this.#readAt) return;
    const under = this.underPath && asWritten(this.underPath);
    const schema = under ? z.preprocess((own) => withChanges(under, own as JsonObject), this.schema) : this.schema;
    this.#content = stampOf(this.path) ? readDocument(this.path, schema) : schema.parse({});
    this.#readAt = stamp;
  }
}
