import { existsSync } from 'node:fs';
import { copyFile, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { splitOutput } from './git.ts';
import type { Repository } from './repository.ts';

const SHARED_SETTINGS = [
  'core.filemode',
  'core.symlinks',
  'core.ignorecase',
  'core.precomposeunicode',
  'core.autocrlf',
  'core.eol',
];

export interface PrivateGit {
  gitDir: string;
  branch: string;
  commit: string;
  /** The branch that the work is meant for, so that `git diff main` and `git diff origin/main` work. */
  target: string;
  excludeFile: string;
}

/**
 * Writes a git directory in which an agent can add, commit and stash. It borrows the repository's objects
 * and holds none of its remotes, credentials or hooks. Once an agent has had it, Muster never runs git on it.
 */
export async function createPrivateGit(
  repository: Repository,
  { gitDir, branch, commit, target, excludeFile }: PrivateGit,
): Promise<void> {
  const [config, identity, { stdout: refs }] = await Promise.all([
    repository.config(),
    repository.identity(),
    repository.git([
      'for-each-ref',
      '--format=%(objectname) %(refname)',
      'refs/tags',
      'refs/remotes',
      `refs/heads/${target}`,
    ]),
  ]);
  const tips = new Map(splitOutput(refs).map((line) => line.split(' ').reverse() as [string, string]));
  // A clone has it, even of a repository with no remote.
  const [tip, tracking] = [tips.get(`refs/heads/${target}`), `refs/remotes/origin/${target}`];
  if (tip && !tips.has(tracking)) tips.set(tracking, tip);
  tips.set(`refs/heads/${branch}`, commit);
  for (const folder of ['objects/info', 'refs/heads', 'info']) await mkdir(join(gitDir, folder), { recursive: true });

  const usesSha256 = commit.length === 64;
  const settings = [
    ['core.repositoryformatversion', usesSha256 ? '1' : '0'],
    ...(usesSha256 ? [['extensions.objectformat', 'sha256']] : []),
    ...SHARED_SETTINGS.filter((key) => config.has(key)).map((key) => [key, config.get(key)]),
    ['user.name', identity.name],
    ['user.email', identity.email],
    ['commit.gpgsign', 'false'],
    ['gc.auto', '0'],
  ];
  const files = {
    HEAD: `ref: refs/heads/${branch}`,
    config: settings
      .map(([key = '', value = 'true']) => `[${key.replace('.', ']\n\t')} = ${JSON.stringify(value)}`)
      .join('\n'),
    'packed-refs': [...tips].map(([ref, id]) => `${id} ${ref}`).join('\n'),
    'objects/info/alternates': join(repository.gitDir, 'objects'),
  };
  await Promise.all(Object.entries(files).map(([name, content]) => writeFile(join(gitDir, name), `${content}\n`)));
  await copyFile(excludeFile, join(gitDir, 'info/exclude'));
  if (existsSync(join(repository.gitDir, 'shallow')))
    await copyFile(join(repository.gitDir, 'shallow'), join(gitDir, 'shallow'));
}
