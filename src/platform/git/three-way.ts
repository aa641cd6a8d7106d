// A three-way merge, path by path. git's own would write markers and move files aside; in this one a path that
// conflicts stays exactly as it is on our side.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { foldersAbove } from '../paths.ts';
import type { Repository } from './repository.ts';
import type { TreeChange } from './work-tree.ts';

const isAbsent = (entry: string) => entry.startsWith('000000');
const isRegular = (entry: string) => entry.startsWith('100');

/** Nothing, if the same lines were changed or the file is binary. */
async function mergeLines(repository: Repository, ids: string[]): Promise<string | undefined> {
  const folder = await mkdtemp(join(tmpdir(), 'muster-merge-'));
  try {
    const files = ids.map((_, index) => join(folder, String(index)));
    for (const [index, id] of ids.entries())
      await writeFile(files[index] ?? '', repository.stream(['cat-file', 'blob', id]));
    // merge-file's exit code is the number of conflicts.
    const { code } = await repository.git(['merge-file', '--quiet', ...files], { accept: [...Array(256).keys()] });
    return code === 0
      ? (await repository.git(['hash-object', '-w', '--no-filters', files[0] ?? ''])).stdout
      : undefined;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function mergeEntry(
  repository: Repository,
  ours: string,
  { before, after }: TreeChange,
): Promise<string | undefined> {
  if (ours === after) return ours;
  const sides = [ours, before, after];
  if (!sides.every(isRegular)) return undefined;
  const [modes, ids] = [sides.map((entry) => entry.slice(0, 6)), sides.map((entry) => entry.slice(7))];
  const changedOne = ([a, base, b]: string[]) => (a === base ? b : b === base || a === b ? a : undefined);
  const id = changedOne(ids) ?? (await mergeLines(repository, ids));
  return id && `${changedOne(modes)} ${id}`;
}

/** Both lists are changes from the same base. Returns the entries that our side must set. */
export async function mergeChanges(repository: Repository, ours: TreeChange[], theirs: TreeChange[]) {
  const ourEntries = new Map(ours.map(({ path, after }) => [path, after]));
  const ourFiles = new Set(ours.flatMap(({ path, after }) => (isAbsent(after) ? [] : path)));
  const ourFolders = new Set([...ourFiles].flatMap(foldersAbove));
  const [entries, conflicts]: [[path: string, entry: string][], string[]] = [[], []];
  for (const change of theirs) {
    const { path, after } = change;
    const ourEntry = ourEntries.get(path);
    const isInTheWay =
      !isAbsent(after) && (ourFolders.has(path) || foldersAbove(path).some((folder) => ourFiles.has(folder)));
    const entry = isInTheWay ? undefined : ourEntry ? await mergeEntry(repository, ourEntry, change) : after;
    if (entry) entries.push([path, entry]);
    else conflicts.push(path);
  }
  return { entries, conflicts };
}
