// Questions about many commits at once, each of which takes one git process.
import { splitOutput } from './git.ts';
import type { Repository } from './repository.ts';
import { hasChanges } from './rewrites.ts';

const MOST_COMPARED = 30;

const lines = (items: string[]) => items.map((item) => `${item}\n`).join('');

/** The id of each name that is a commit here. */
export async function existing(repository: Repository, names: string[]): Promise<Map<string, string>> {
  if (names.length === 0) return new Map();
  const { stdout } = await repository.git(['cat-file', '--batch-check'], { input: lines(names.map(String)) });
  const ids = stdout.split('\n').map((line) => /^(\w+) commit \d+$/.exec(line)?.[1]);
  return new Map(names.flatMap((name, index) => (ids[index] ? [[name, ids[index]]] : [])));
}

/** Holds those of the commits that are not in the history of `tip`. */
export async function notIn(repository: Repository, tip: string, commits: string[]): Promise<Set<string>> {
  const present = [...(await existing(repository, commits)).values()];
  const { stdout } = await repository.git(['rev-list', '--stdin'], { input: lines([...present, `^${tip}`]) });
  const known = new Set(present);
  return new Set([...splitOutput(stdout), ...commits.filter((commit) => !known.has(commit))]);
}

/** For each pair of commits, the files that differ. */
export async function filesChangedBy(repository: Repository, pairs: [string, string][]): Promise<string[][]> {
  const input = lines(pairs.map(([from, to]) => `${to} ${from}`));
  const { stdout } = await repository.git(
    ['diff-tree', '--stdin', '--always', '-r', '-z', '--name-only', '--no-renames'],
    { input },
  );
  const files: string[][] = [];
  for (const part of splitOutput(stdout, '\0')) {
    if (part === pairs[files.length]?.[1]) files.push([]);
    else files.at(-1)?.push(part);
  }
  return files;
}

/** Whether the history of `tip` has other commits that made those changes to `paths`, as after a rebase or a squash. */
export async function isRebasedInto(
  repository: Repository,
  tip: string,
  changes: [string, string],
  paths: string[],
): Promise<boolean> {
  const [from, to] = changes;
  const log = async (range: string[], within: string[] = []) => {
    const options = { input: lines([...range, '--', ...within]), variables: { GIT_LITERAL_PATHSPECS: '1' } };
    return splitOutput(
      (
        await repository.git(
          ['log', '--stdin', '--no-merges', '--no-show-signature', '--reverse', '--format=%H %at %s'],
          options,
        )
      ).stdout,
    );
  };
  // A rebase keeps the author's time and the subject, even where it meets a conflict.
  const authorship = (line: string) => line.slice(line.indexOf(' '));
  const originals = new Set((await log([to, `^${from}`])).map(authorship));
  const newer = await log(
    [tip, `^${to}`],
    paths.filter((path) => !path.includes('\n')),
  );
  if (newer.some((line) => originals.has(authorship(line)))) return true;
  for (const line of newer.slice(0, MOST_COMPARED))
    if (await hasChanges(repository, line.slice(0, line.indexOf(' ')), changes)) return true;
  return false;
}

/** Whether the message of a commit that `tip` has, and `base` lacks, holds the text. */
export async function hasMessageLine(
  repository: Repository,
  tip: string,
  base: string,
  text: string,
): Promise<boolean> {
  const args = ['rev-list', '--max-count=1', '--fixed-strings', `--grep=${text}`, tip, `^${base}`];
  return (await repository.git(args)).stdout !== '';
}
