// Landing moves the user's branch, and must leave all else of theirs as it is.

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { writeFiles } from '../../support/files.ts';
import { createWorld } from '../../support/world.ts';

async function readyToLand(run = 'echo landed > theirs; mkdir dir; touch new dir/new') {
  const world = await createWorld({ files: { '.gitignore': '*.env\n', staged: '0', unstaged: '0', theirs: '0' } });
  const clock = new TestClock();
  const muster = await world.open({ clock });
  await muster.submit({ tasks: [{ key: 'card', run }] });
  await muster.settled();
  const read = (path: string) => readFileSync(join(world.repo, path), 'utf8');
  const stateOfCheckout = () => [
    world.git('status', '--porcelain', '--ignored'),
    world.git('diff'),
    world.git('diff', '--cached'),
    world.git('stash', 'list'),
  ];
  const landsByItself = () =>
    expect
      .poll(() => {
        clock.advance(3000);
        return muster.task('card');
      })
      .toMatchObject({ landed: true, status: 'completed' });
  return { world, muster, read, stateOfCheckout, landsByItself };
}

test('staged, unstaged, untracked and ignored files survive, whatever the settings for merges', async () => {
  const { world, muster, read, stateOfCheckout } = await readyToLand();
  world.git('config', 'merge.autoStash', 'true');
  world.git('config', 'branch.main.mergeOptions', '--squash');
  writeFiles(world.repo, { staged: '1' });
  world.git('add', 'staged');
  writeFiles(world.repo, { staged: '2', unstaged: '1', untracked: '1', 'dir/mine': '1', 'a.env': 'secret' });
  const before = stateOfCheckout();

  await muster.command('land', 'card');
  const { commit } = await muster.until('card', { landed: true });
  expect(world.git('rev-parse', 'HEAD')).toBe(commit);
  expect(stateOfCheckout()).toEqual([before[0].replace('?? dir/', '?? dir/mine'), ...before.slice(1)]);
  expect(['theirs', 'staged', 'untracked', 'a.env'].map(read)).toEqual(['landed\n', '2', '1', 'secret']);
});

test.each([
  ['an unstaged edit', 'theirs', ({ repo }) => writeFiles(repo, { theirs: 'mine' })],
  ['a staged deletion', 'theirs', ({ git }) => git('rm', '--quiet', 'theirs')],
  ['an unstaged deletion', 'theirs', ({ repo }) => rmSync(join(repo, 'theirs'))],
  ['an untracked file', 'new', ({ repo }) => writeFiles(repo, { new: 'mine' })],
  ['an untracked file where a folder goes', 'dir', ({ repo }) => writeFiles(repo, { dir: 'mine' })],
  ['an ignored file in a folder where a file goes', 'new', ({ repo }) => writeFiles(repo, { 'new/a.env': 'mine' })],
])('%s in the way is named and kept, and the task lands once it is gone', async (_, path, disturb) => {
  const { world, muster, stateOfCheckout, landsByItself } = await readyToLand();
  disturb(world);
  const [before, tip] = [stateOfCheckout(), world.git('rev-parse', 'main')];
  await muster.command('land', 'card');
  await muster.until('card', {
    status: 'blocked',
    waiting: { reason: 'conflict', message: expect.stringContaining(`uncommitted ${path} in`) },
  });
  expect([stateOfCheckout(), world.git('rev-parse', 'main')]).toEqual([before, tip]);

  world.git('stash', '--all', '--quiet');
  await landsByItself();
});

test('an ignored file that the task would begin to track is not overwritten, and the landing can be called off', async () => {
  const { world, muster, read } = await readyToLand('echo > .gitignore; echo theirs > a.env');
  writeFiles(world.repo, { 'a.env': 'secret' });
  await muster.command('land', 'card');
  await muster.until('card', { waiting: { message: expect.stringContaining('a.env') } });
  expect(await muster.command('cancel', 'card')).toMatchObject({ status: 'completed', landing: { state: 'possible' } });
  expect(read('a.env')).toBe('secret');
});

test('a rebase of the target is waited for, and loses nothing', async () => {
  const { world, muster, read, landsByItself } = await readyToLand();
  world.git('checkout', '--quiet', '-b', 'side');
  world.commit({ staged: 'side' });
  world.git('checkout', '--quiet', 'main');
  world.commit({ staged: 'main' });
  expect(() => world.git('rebase', 'side')).toThrow();

  await muster.command('land', 'card');
  await muster.until('card', { waiting: { message: expect.stringContaining('a rebase of main') } });
  writeFiles(world.repo, { staged: 'both' });
  world.git('add', 'staged');
  world.git('-c', 'core.editor=true', 'rebase', '--continue');
  await landsByItself();
  expect([read('staged'), read('theirs')]).toEqual(['both', 'landed\n']);
});

test('with another branch checked out only the target moves, and its own worktree follows', async () => {
  for (const hasWorktree of [false, true]) {
    const { world, muster, stateOfCheckout } = await readyToLand();
    world.git('checkout', '--quiet', '-b', 'side');
    const elsewhere = join(world.root, 'elsewhere');
    if (hasWorktree) world.git('worktree', 'add', '--quiet', elsewhere, 'main');
    writeFiles(world.repo, { theirs: 'mine', new: 'mine' });
    const before = [
      world.git('rev-parse', '--symbolic-full-name', 'HEAD'),
      world.git('rev-parse', 'HEAD'),
      stateOfCheckout(),
    ];

    await muster.command('land', 'card');
    await muster.until('card', { landed: true });
    expect([
      world.git('rev-parse', '--symbolic-full-name', 'HEAD'),
      world.git('rev-parse', 'HEAD'),
      stateOfCheckout(),
    ]).toEqual(before);
    expect(world.git('show', 'main:theirs')).toBe('landed');
    if (hasWorktree) expect(world.git('-C', elsewhere, 'status', '--porcelain')).toBe('');
  }
});
