// Which commit a folder has checked out, read without git, since its `.git` may be one that an agent has configured.
import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';

const MOST_BYTES = 50_000_000;

/** Nothing for what is not a plain file, such as a pipe, which would never end. */
function textOf(path: string): string | undefined {
  try {
    const entry = statSync(path);
    return entry.isFile() && entry.size < MOST_BYTES ? readFileSync(path, 'utf8').trim() : undefined;
  } catch {
    return undefined;
  }
}

/** A folder's `.git`, or what that names if it is a file. */
export function gitDirOf(folder: string): string {
  return resolve(folder, textOf(join(folder, '.git'))?.replace(/^gitdir:\s*/, '') ?? '.git');
}

export function checkedOutIn(folder: string): string | undefined {
  const gitDir = gitDirOf(folder);
  const head = textOf(join(gitDir, 'HEAD'));
  const ref = head?.match(/^ref: (.+)$/)?.[1];
  const packed = () =>
    textOf(join(gitDir, 'packed-refs'))
      ?.split('\n')
      .find((line) => line.endsWith(` ${ref}`));
  return (ref ? (textOf(join(gitDir, ref)) ?? packed()) : head)?.match(/^[0-9a-f]{40,64}\b/)?.[0];
}
