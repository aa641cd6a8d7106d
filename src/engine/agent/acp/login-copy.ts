// A program renews its tokens as it works, and each renewal ends the old ones. So its copy of the login and the
// user's file are kept in step. A link would not do: Claude Code refuses one, and replaces the file when it writes.

import { randomUUID } from 'node:crypto';
import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { problemOf } from '../../../contract/errors.ts';

const MAX_LOGIN_BYTES = 1024 * 1024;
const LOOK_EVERY_MS = 500;

interface Login {
  text: string;
  value: Record<string, unknown>;
  changedAt: number;
}

/** Nothing for a link, or for a file that is being written. */
function readLogin(path: string): Login | undefined {
  let file: number | undefined;
  try {
    file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    const stats = fstatSync(file);
    if (!stats.isFile() || stats.size > MAX_LOGIN_BYTES) return undefined;
    const text = readFileSync(file, 'utf8');
    return { text, value: Object(JSON.parse(text.replace(/^\uFEFF/, ''))), changedAt: stats.mtimeMs };
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** The user's file may be a link. */
export function loginAt(path: string): Login | undefined {
  return problemOf(() => realpathSync(path)) ? undefined : readLogin(realpathSync(path));
}

/** Only values that are there can be replaced. So no key is added to a login, and a renewal that failed does not empty it. */
function renewed(old: unknown, now: unknown): unknown {
  if (typeof old !== 'object') return now && typeof now === typeof old && old ? now : old;
  if (!old || Array.isArray(old)) return old;
  return Object.fromEntries(Object.entries(old).map(([key, value]) => [key, renewed(value, Object(now)[key])]));
}

export class LoginCopy {
  /** The user's file as it was when the two last agreed, and the copy. */
  #agreed?: { users: string; copy: string };
  readonly #timer: NodeJS.Timeout;
  readonly #first?: string;

  /** `copy` is a real path, in a folder that the program can write to. */
  constructor(
    private readonly users: string,
    private readonly copy: string,
  ) {
    // A crash may have left the only working tokens in the copy.
    const [theirs, left] = [loginAt(users), readLogin(copy)];
    if (theirs && left && left.changedAt > theirs.changedAt) this.#takeBack(theirs, left);
    rmSync(copy, { recursive: true, force: true });
    this.#keepInStep();
    this.#first = this.#agreed?.users;
    // What fails now is tried again at the next look.
    this.#timer = setInterval(() => problemOf(() => this.#keepInStep()), LOOK_EVERY_MS).unref();
  }

  #keepInStep(): void {
    const theirs = loginAt(this.users);
    if (!theirs || realpathSync(dirname(this.copy)) !== dirname(this.copy)) return;
    if (theirs.text !== this.#agreed?.users) {
      // Unlike write-file-atomic, this follows no link that the program has put there.
      const draft = `${this.copy}.${randomUUID()}`;
      writeFileSync(draft, theirs.text, { flag: 'wx', mode: 0o600 });
      renameSync(draft, this.copy);
      this.#agreed = { users: theirs.text, copy: theirs.text };
      return;
    }
    const own = readLogin(this.copy);
    if (own && own.text !== this.#agreed.copy) this.#agreed = { users: this.#takeBack(theirs, own), copy: own.text };
  }

  /** Returns the text of the user's file. */
  #takeBack(theirs: Login, own: Login): string {
    const text = JSON.stringify(renewed(theirs.value, own.value), null, 2);
    if (text === JSON.stringify(theirs.value, null, 2)) return theirs.text;
    writeFileAtomic.sync(this.users, text);
    return text;
  }

  /** Whether there are newer tokens than the program began with. Another that renewed them at the same moment gets time to say so. */
  async wasRenewed(): Promise<boolean> {
    await setTimeout(LOOK_EVERY_MS * 2);
    return (loginAt(this.users)?.text ?? this.#first) !== this.#first;
  }

  /** For when the program has ended. A copy that could not be taken back stays for the next start. */
  close(): void {
    clearInterval(this.#timer);
    problemOf(() => {
      this.#keepInStep();
      if (realpathSync(dirname(this.copy)) === dirname(this.copy)) rmSync(this.copy, { recursive: true, force: true });
    });
  }
}
