import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/files.ts';
import { createWorld } from '../../support/world.ts';

test('twelve cards at once get twelve worktrees and branches, and one that gets none says why', async () => {
  const world = await createWorld({ config: { slots: 13 } });
  const { git, root, repo } = world;
  git('clone', '--quiet', '--bare', repo, join(root, 'remote.git'));
  git('remote', 'add', 'origin', join(root, 'remote.git'));
  git('fetch', '--quiet', 'origin');
  git('branch', '--set-upstream-to=origin/main');
  git('config', 'branch.autoSetupMerge', 'always');
  const keys = Array.from({ length: 12 }, (_, index) => `card-${index}`);
  const tasks = keys.map((key) => ({ key, run: `echo ${key} > mine.txt` }));

  const done = Object.values(await world.run({ tasks }));
  expect(done.map((task) => world.fileOf(task, 'mine.txt'))).toEqual(keys);
  const worktrees = () => git('worktree', 'list', '--porcelain').match(/(?<=^worktree ).*/gm);
  expect(worktrees().sort()).toEqual([repo, ...done.map(({ workspace }) => workspace)].sort());
  const branches = git('branch', '--format=%(refname:short)').split('\n');
  expect(branches).toEqual(['main', ...keys.map((key) => `muster/plan/${key}`).sort()]);

  // git keeps its record of worktrees in this folder.
  rmSync(join(repo, '.git/worktrees'), { recursive: true });
  writeFiles(repo, { '.git/worktrees': '' });
  const { unlucky } = await world.run({ tasks: [...tasks, { key: 'unlucky', run: 'touch ran.txt', max_attempts: 1 }] });
  expect(unlucky).toMatchObject({ status: 'failed', workspace: null, error: { code: 'git_failed' } });
  expect(unlucky.error.message).toMatch(/git worktree failed: fatal: /);
  expect(existsSync(join(repo, 'ran.txt'))).toBe(false);
  expect(git('status', '--porcelain')).toBe('');
});
