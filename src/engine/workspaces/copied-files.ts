// Files that git ignores but the work needs, such as .env.

import { existsSync } from 'node:fs';
import { cp, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { glob, isPattern } from '../../platform/glob.ts';
import { clearPlace } from '../../platform/paths.ts';

export interface CopiedFile {
  path: string;
  /** Changes when the user edits the original. */
  stamp: string;
}

export async function findCopiedFiles(folder: string, patterns: string[]): Promise<CopiedFile[]> {
  const found = new Map<string, string>();
  for (const pattern of patterns) {
    const isLiteral = existsSync(join(folder, pattern));
    if (!isLiteral && !(await isPattern(pattern))) continue;
    const paths = isLiteral
      ? [pattern]
      : await glob(pattern, { cwd: folder, dot: true, ignore: ['**/.git/**', '**/node_modules/**'] });
    for (const path of paths.sort()) {
      const entry = await stat(join(folder, path));
      if (join(folder, path, '.') === folder) continue;
      found.set(join(path, '.'), entry.isDirectory() ? '' : `${entry.size} ${entry.mtimeMs}`);
    }
  }
  return [...found].map(([path, stamp]) => ({ path, stamp }));
}

export async function copyFiles(files: CopiedFile[], from: string, to: string): Promise<void> {
  for (const { path } of files) {
    // The entry itself may be a link to where the user keeps secrets, which the sandbox cannot follow.
    await cp(await realpath(join(from, path)), clearPlace(to, path), { recursive: true, verbatimSymlinks: true });
  }
}

/** Each file that the patterns bring, those in folders included. */
export async function filesUnder(folder: string, patterns: string[]): Promise<string[]> {
  const paths: string[] = [];
  for (const { path, stamp } of await findCopiedFiles(folder, patterns)) {
    const inside = stamp ? [''] : await glob('**', { cwd: join(folder, path), dot: true, ignore: '**/.git/**' });
    paths.push(...inside.map((name) => join(path, name)));
  }
  return paths;
}
