// A task or a sub-agent gets files only when it needs them.
import { chmodSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../../src/platform/shell/programs.ts';
import { writeFiles } from '../../support/files.ts';
import { bash, call, delegate, finish, say, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

test('tasks that touch no file start no git process and leave no branch, yet see a new tip and its rules', async () => {
  const world = await createWorld({ files: { 'docs/rules.md': 'Old rules.\n' } });
  symlinkSync('docs/rules.md', join(world.repo, 'Claude.md'));
  world.commit({});
  const [bin, log] = [join(world.root, 'bin'), join(world.root, 'git.log')];
  writeFiles(bin, { git: `#!/bin/sh\necho "$@" >> ${log}\nexec ${findProgram('git', process.env)} "$@"\n` });
  chmodSync(join(bin, 'git'), 0o755);
  world.env.PATH = `${bin}:${world.env.PATH}`;
  const muster = await world.open();
  async function work(key: string, after: string[] = []) {
    await muster.add(key, { after });
    writeFileSync(log, '');
    await muster.command('start', key);
    return muster.until(key, { status: 'completed' });
  }

  const second = await work('second', [(await work('first')).id]);
  expect(readFileSync(log, 'utf8')).toBe('');
  expect(second).toMatchObject({ branch: null, workspace: null, commit: world.git('rev-parse', 'main') });
  expect(world.model.requests[1].system).toContain('Old rules.');

  for (const rules of ['New rules.', 'Packed rules.']) {
    const tip = world.commit({ 'docs/rules.md': rules });
    world.git('pack-refs', '--all');
    expect(await work(rules, [second.id])).toMatchObject({ commit: tip });
    expect(world.model.requests.at(-1).system).toContain(rules);
  }
  expect(world.git('branch', '--format=%(refname:short)')).toBe('main');
});

test("one that touches no file still hands on its parents' work, lands, and can be sent back to make changes", async () => {
  const world = await createWorld();
  world.model.on('a', [write('a.txt', 'a')]);
  world.model.on('idle', [finish(), write('idle.txt', 'idle')]);
  const muster = await world.open();
  const here = { key: 'here', after: 'idle', run: 'true', worktree: false };
  await muster.submit({
    tasks: [{ key: 'a' }, { key: 'idle', after: 'a' }, { key: 'c', after: 'idle', run: 'cat a.txt' }, here],
  });
  const { a, idle, c, here: blocked } = await muster.settled();
  expect([idle.branch, idle.commit, c.result, blocked.waiting.reason]).toEqual([null, a.commit, 'a', 'conflict']);

  await muster.command('retry', 'idle', { text: 'Write it down.' });
  await muster.until('idle', { status: 'completed', branch: 'muster/plan/idle' });
  await muster.submit({ name: 'auto', land: 'auto', tasks: [{ key: 'nothing' }] });
  await muster.until('nothing', { status: 'completed', landed: true });
  await muster.command('land', 'idle');
  await muster.until('idle', { landed: true });
  expect(world.git('ls-files')).toBe('README.md\na.txt\nidle.txt');
});

test('a sub-agent gets its files when it first touches one, with the modes and times of its parent', async () => {
  const world = await createWorld({ files: { '文/a.txt': 'one\n', 'b.txt': 'two\n', 'old.txt': '' } });
  const edit = (path: string, old_text: string) => call('edit', { path, old_text, new_text: '改' });
  world.model.on('parent', [
    bash('chmod +x b.txt; touch -d 2001-01-01 old.txt'),
    delegate('batch', ['light', 'heavy', 'idle']),
  ]);
  world.model.on('idle', [say('Nothing to do.')]);
  world.model.on('light', [[edit('b.txt', 'two'), call('read', { path: 'b.txt' })], say('Edited.')]);
  world.model.on('heavy', [[edit('文/a.txt', 'one'), bash('cat 文/a.txt; date -r old.txt +%Y')], say('Edited.')]);
  const muster = await world.open();
  await muster.submit({ tasks: [{ key: 'parent' }] });
  const { parent } = await muster.settled();

  expect(world.model.requestsFor('light')[1].results[1]).toBe('改\n');
  expect(world.model.requestsFor('heavy')[1].results[1]).toContain('改\n2001');
  expect(['文/a.txt', 'b.txt'].map((path) => world.fileOf(parent, path))).toEqual(['改', '改']);
  expect(world.git('ls-tree', parent.commit, 'b.txt')).toMatch(/^100755/);
  const clones = await muster.app.engine.db.sql
    .selectFrom('workspaces')
    .select('id')
    .where('path', 'is not', null)
    .execute();
  const { light, heavy } = await muster.subAgents('parent');
  expect(clones.map(({ id }) => id).sort()).toEqual([light.id, heavy.id, parent.id].sort());
});

test('what a filter has encrypted is read and written as a checkout has it', async () => {
  const world = await createWorld();
  for (const way of ['clean', 'smudge']) world.git('config', `filter.git-crypt.${way}`, 'tr a-z n-za-m');
  world.commit({ 'AGENTS.md': 'ehyrk', 'a.txt': 'bar' });
  writeFiles(world.userHome, { '.config/git/attributes': 'AGENTS.md filter=git-crypt\na.txt filter=git-crypt\n' });
  world.model.on('parent', [delegate('batch', ['kid'])]);
  world.model.on('kid', [call('read', { path: 'a.txt' }), say('Read.')]);
  await world.run({ tasks: [{ key: 'parent' }] });
  expect(world.model.requests[0].system).toContain('rulex');
  expect(world.model.requestsFor('kid')[1].results).toEqual(['one']);
});

test('a setting in an included file that appears later counts, and a deleted ref is made again', async () => {
  const world = await createWorld();
  world.git('config', 'include.path', '../../later.cfg');
  const muster = await world.open();
  const authorOf = async (key: string) => {
    await muster.submit({ name: key, tasks: [{ key, run: 'touch a' }] });
    return world.git('log', '-1', '--format=%an', (await muster.settled())[key].commit);
  };
  expect(await authorOf('first')).toBe('Muster');
  writeFileSync(join(world.root, 'later.cfg'), '[user]\nname = Later\n');
  const ref = `refs/muster/starts/${world.git('rev-parse', 'main')}`;
  world.git('update-ref', '-d', ref);
  expect(await authorOf('second')).toBe('Later');
  expect(world.git('rev-parse', ref)).toBe(world.git('rev-parse', 'main'));
});
