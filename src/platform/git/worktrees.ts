// git's own commands read every worktree of a repository, or every branch, so each task that waits for review would slow the next.

import { existsSync, readFileSync } from 'node:fs';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Repository } from './repository.ts';

/** Where git notes the branch that a checkout has, or will return to. */
const BRANCH_NOTES = [
  'HEAD',
  'rebase-merge/head-name',
  'rebase-merge/update-refs',
  'rebase-apply/head-name',
  'BISECT_START',
];

const textOf = (file: string) => (existsSync(file) ? readFileSync(file, 'utf8') : '');
const keepsRefsInFiles = ({ gitDir }: Repository) => !existsSync(join(gitDir, 'reftable'));

/** Registers an empty folder, under `name` if that is free. It is detached, so that the user stays free to check the branch out. */
export async function addWorktree(repository: Repository, folder: string, head: string, name: string): Promise<void> {
  const [entry, link] = [join(repository.gitDir, 'worktrees', name), join(folder, '.git')];
  async function register(): Promise<boolean> {
    for (const path of [entry, folder]) await mkdir(path, { recursive: true });
    await writeFile(link, `gitdir: ${entry}\n`);
    // git passes over an entry until it has the last of these.
    for (const [file, text] of Object.entries({ commondir: '../..', HEAD: head, gitdir: link }))
      await writeFile(join(entry, file), `${text}\n`);
    return true;
  }
  const isFree = [link, ''].includes(textOf(join(entry, 'gitdir')).trim());
  // Whatever is unusual is left to git, which says best what is wrong.
  if (
    isFree &&
    keepsRefsInFiles(repository) &&
    (await register().catch((error) => (error.code === 'ENOSPC' ? Promise.reject(error) : false)))
  )
    return;
  // Forced twice, to replace one that a crash cut short.
  const add = ['worktree', 'add', '--quiet', '--force', '--force', '--no-checkout', '--detach', folder, head];
  await repository.exclusively(() => repository.git(add));
}

/** Moves or makes a task's branch, and refuses if it is checked out anywhere but in the folder of another task. */
export async function setTaskBranch(
  repository: Repository,
  branch: string,
  commit: string,
  task: string,
): Promise<void> {
  const [{ gitDir }, worktrees] = [repository, join(repository.gitDir, 'worktrees')];
  const names = await readdir(worktrees).catch(() => []);
  const checkouts = [
    gitDir,
    ...names.flatMap((name) => (name === task || !name.startsWith('task_') ? join(worktrees, name) : [])),
  ];
  const mayBeCheckedOut = checkouts.some((folder) =>
    BRANCH_NOTES.some((note) => textOf(join(folder, note)).includes(branch)),
  );
  // Unlike update-ref, `git branch` refuses then.
  const args =
    mayBeCheckedOut || !keepsRefsInFiles(repository)
      ? ['branch', '--force', '--no-track', branch, commit]
      : ['update-ref', `refs/heads/${branch}`, commit];
  await repository.exclusively(() => repository.git(args));
}

/** Whether there is a branch of that name or, with `orBelow`, one whose name goes on from it after a slash. */
export async function hasBranch(repository: Repository, name: string, orBelow: boolean): Promise<boolean> {
  const ref = `refs/heads/${name}`;
  if (keepsRefsInFiles(repository)) {
    const packed = textOf(join(repository.gitDir, 'packed-refs'));
    if (repository.looseTip(name) || packed.includes(` ${ref}\n`)) return true;
    if (!orBelow || !(existsSync(join(repository.gitDir, ref)) || packed.includes(` ${ref}/`))) return false;
  }
  const { stdout: first } = await repository.git(['for-each-ref', '--count=1', '--format=%(refname)', ref]);
  return orBelow ? first !== '' : first === ref;
}
