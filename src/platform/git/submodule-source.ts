// Finds the user's own copies of submodules. They are only read, and never made to fetch.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../config/home.ts';
import { isWithin } from '../paths.ts';
import { withoutPassword } from './config.ts';
import { splitOutput } from './git.ts';
import { gitDirOf } from './head.ts';
import { Repository } from './repository.ts';

/** One of the user's repositories, and where they would have its files. */
export interface Source {
  repository: Repository;
  folder: string;
}

/** What `.gitmodules` says of a submodule. */
export interface Declared {
  name: string;
  url?: string;
}

/** The commit of each submodule, by its path, in the output of `ls-tree -z` or `ls-files -z --stage`. */
export function gitlinksIn(listing: string): Map<string, string> {
  const found = listing.matchAll(/(?:^|\0)160000 (?:commit )?(\w+)(?: \d)?\t([^\0]+)/g);
  return new Map([...found].map(([, commit = '', path = '']) => [path, commit]));
}

export async function gitlinksOf(repository: Repository, tree: string): Promise<Map<string, string>> {
  return gitlinksIn((await repository.git(['ls-tree', '-r', '-d', '-z', tree])).stdout);
}

/** By path. */
export async function declaredIn(repository: Repository, tree: string): Promise<Map<string, Declared>> {
  const { stdout } = await repository.git(['config', '-z', '--blob', `${tree}:.gitmodules`, '--list'], {
    accept: [1, 128],
  });
  const values = new Map(splitOutput(stdout, '\0').map((entry) => entry.split(/\n(.*)/s, 2) as [string, string]));
  const declared = new Map<string, Declared>();
  for (const [key, path] of values) {
    const name = /^submodule\.(.+)\.path$/.exec(key)?.[1];
    // A name becomes part of a path, and an agent may have written it.
    if (name && !name.split('/').includes('..')) declared.set(path, { name, url: values.get(`submodule.${name}.url`) });
  }
  return declared;
}

/** Whether all the files of a commit are there, which in a partial clone they may not be. */
export async function hasFilesOf(repository: Repository, commit: string): Promise<boolean> {
  return (
    (await repository.git(['rev-list', '--quiet', '--objects', '--no-walk', commit], { accept: [128] })).code === 0
  );
}

/** The git directory's `core.worktree` may name a folder that is gone, where git would refuse to start. */
export const openSource = (gitDir: string, env: Env) =>
  new Repository(gitDir, env, { GIT_WORK_TREE: '/', GIT_ALLOW_PROTOCOL: 'none' });

/** The git directory of a submodule that is checked out. That of a linked worktree is not under `modules`. */
function gitDirAt(folder: string, { gitDir }: Repository): string | undefined {
  const named = gitDirOf(folder);
  return named === join(folder, '.git') || isWithin(named, gitDir) ? named : undefined;
}

/** Nothing, if the user has not initialised the submodule or lacks that commit. */
export async function findSource(above: Source, path: string, commit: string, name?: string) {
  const folder = join(above.folder, path);
  const places = [gitDirAt(folder, above.repository), name && join(above.repository.gitDir, 'modules', name)];
  for (const gitDir of new Set(places)) {
    if (!gitDir || !existsSync(join(gitDir, 'HEAD'))) continue;
    const repository = openSource(gitDir, above.repository.env);
    if (await hasFilesOf(repository, commit)) return { repository, folder } satisfies Source;
  }
  return undefined;
}

/** The paths of a commit's submodules, at any depth, that have no source. */
export async function withoutSource(above: Source, commit: string): Promise<string[]> {
  const gitlinks = await gitlinksOf(above.repository, commit);
  if (gitlinks.size === 0) return [];
  const [declared, paths] = [await declaredIn(above.repository, commit), [] as string[]];
  for (const [path, recorded] of gitlinks) {
    const source = await findSource(above, path, recorded, declared.get(path)?.name);
    paths.push(...(source ? (await withoutSource(source, recorded)).map((inner) => `${path}/${inner}`) : [path]));
  }
  return paths;
}

/** Where the user would fetch it from. A relative address starts from a remote, which a private git directory lacks. */
export async function addressOf({ repository, folder }: Source, { name, url }: Declared): Promise<string | undefined> {
  const config = await repository.config();
  const chosen = config.get(`submodule.${name}.url`) ?? url;
  if (!chosen || !/^\.\.?\//.test(chosen)) return chosen && withoutPassword(chosen);
  const remote = [...config].find(([key]) => /^remote\..+\.url$/.test(key))?.[1];
  let address = (config.get('remote.origin.url') ?? remote ?? folder).replace(/\/$/, '');
  for (const part of chosen.split('/')) {
    if (part === '..') address = address.replace(/\/[^/]*$|(?<=:)[^/:]*$/, '');
    else if (part !== '.') address += address.endsWith(':') ? part : `/${part}`;
  }
  return withoutPassword(address);
}
