// What a project's owner does around running tasks, and finding out before paying.
import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitIn } from '../../support/files.ts';
import { bash, finish, gate, write } from '../../support/model.ts';
import { openProject } from '../../support/projects.ts';
import { createWorld } from '../../support/world.ts';

test('a task whose branch is checked out waits, says why, and takes in what was committed there', async () => {
  const { world, muster } = await openProject();
  const held = gate();
  world.model.on('card', [write('a', ''), held.thenReply(finish())]);
  await muster.submit({ tasks: [{ key: 'card', max_attempts: 1 }] });
  await world.model.asked('card', 2);
  world.git('checkout', '--quiet', (await muster.task('card')).branch);
  held.open();
  const { waiting } = await muster.until('card', { waiting: { cause: 'branch_checked_out' } });
  expect(waiting.message).toContain(world.repo);
  world.commit({ mine: '' });
  world.git('checkout', '--quiet', 'main');
  expect(world.filesOf(await muster.until('card', { status: 'completed', attempts: 1 }))).toEqual([
    'README.md',
    'a',
    'mine',
  ]);
});

test('a board can be pointed at its moved folder, and its tasks go on', async () => {
  const { world, muster, work, setBoard, health, land } = await openProject();
  const held = gate();
  world.model.on('running', [write('b', ''), held.thenReply([bash('git log --oneline'), finish()])]);
  const { done } = await work([{ key: 'done', run: 'touch a' }]);
  await muster.command('start', (await muster.add('running', { max_attempts: 1 })).key);
  await world.model.asked('running', 2);
  const moved = join(world.root, 'moved here');
  renameSync(world.repo, moved);
  held.open();
  await muster.until('running', { waiting: { cause: 'folder_missing' } });
  expect((await health()).folder_missing).toBe(true);
  await expect(muster.call('listChanges', { id: done.id })).rejects.toThrow('no longer at');
  await expect(setBoard({ repo: (await createWorld()).repo })).rejects.toThrow("not this board's project");

  const board = await muster.call('createBoard', { query: { reuse: true }, body: { name: 'moved', repo: moved } });
  expect(board).toMatchObject({ id: muster.board.id, repo: moved });
  await muster.until('running', { status: 'completed', attempts: 1 });
  expect(gitIn(done.workspace)('status', '--porcelain')).toBe('');
  for (const key of ['done', 'running']) await land(key);
  expect(gitIn(moved)('ls-files')).toBe('README.md\na\nb');
});

test('a variable of the set-up reaches nothing else, and is not printed', async () => {
  const { world, muster, work, setBoard } = await openProject({
    env: { REGISTRY_TOKEN: 'made-up-token-1234' },
    board: {
      setup: 'test -n "$REGISTRY_TOKEN" && echo "using $REGISTRY_TOKEN"; sleep 600 &',
      setup_env: ['REGISTRY_TOKEN'],
    },
  });
  world.model.on('card', [bash('touch a; env; cat /proc/*/environ')]);
  const { card } = await work([{ key: 'card', checks: ['test -z "$REGISTRY_TOKEN"'] }]);
  expect(card.status).toBe('completed');
  expect(world.model.requests[1].text).not.toContain('made-up-token');
  expect((await muster.events('card', 'COMMAND_FINISHED'))[0].data.output).toBe('using [secret]');

  await setBoard({ setup_env: ['ABSENT'] });
  expect((await work([{ key: 'next' }], { name: 'next' })).next.waiting.message).toContain('ABSENT');
});

test('a trial runs on the target’s tip with no model, names the remedy, and leaves nothing', async () => {
  const files = { '.gitignore': 'dist\n', 'test.js': "require('./dist/index.js')" };
  const { world, muster } = await openProject({
    files,
    board: { checks: ['node test.js', { semantic: 'It is good.' }] },
  });
  async function tried(body) {
    const { id } = await muster.call('startTrial', { body });
    await expect.poll(async () => (await muster.call('getTrial', { id })).status).not.toBe('running');
    return muster.call('getTrial', { id });
  }
  expect(await tried({ board: muster.board.id })).toMatchObject({
    status: 'failed',
    commit: world.git('rev-parse', 'main'),
    steps: [
      {
        kind: 'check',
        exit_code: 1,
        excerpt: expect.stringContaining('Cannot find module'),
        remedy: expect.stringContaining('build'),
      },
    ],
  });
  const checks = ['node test.js'];
  expect((await tried({ repo: world.repo, setup: 'false', checks })).steps).toMatchObject([
    { status: 'failed' },
    { status: 'skipped' },
  ]);
  expect(await tried({ repo: world.repo, setup: 'mkdir dist; touch dist/index.js', checks })).toMatchObject({
    status: 'passed',
  });

  const { id } = await muster.call('startTrial', { body: { repo: world.repo, checks: ['echo begun; sleep 600'] } });
  await expect.poll(async () => (await muster.call('getTrial', { id })).steps[0].output).toBe('begun');
  await muster.call('stopTrial', { id });
  expect([
    readdirSync(join(world.home, 'workspaces')),
    world.model.requests,
    world.git('status', '--porcelain', '--ignored'),
  ]).toEqual([[], [], '']);
  await expect(muster.call('startTrial', { body: { repo: world.repo } })).rejects.toThrow('nothing to try');
});
