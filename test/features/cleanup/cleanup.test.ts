import { existsSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { writeFiles } from '../../support/files.ts';
import { bash, call, delegate, finish, say, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const DAY_MS = 86_400_000;
const gc = (muster, dry_run = false) => muster.call('collectGarbage', { body: { dry_run } });
const download = async (muster, { id }, path) => (await muster.call('downloadFile', { id, query: { path } })).text();

/** Works a plan, and opens the home again so many days later, with nothing collecting by itself. */
async function daysAfter(world, plan: object, days: number) {
  const tasks = await world.run(plan);
  const clock = new TestClock(Date.now() + days * DAY_MS);
  return { tasks, clock, muster: await world.open({ clock, works: false }) };
}

test('no link is followed and no path from the database is removed', async () => {
  const world = await createWorld();
  const project = join(world.root, 'project');
  writeFiles(project, { 'mine.txt': 'mine' });
  const tasks = ['pointed', 'linking', 'swapped', 'replaced'].map((key) => ({ key, run: `touch ${key}` }));
  const { tasks: done, muster } = await daysAfter(
    world,
    { tasks: [...tasks, { key: 'in-place', run: 'touch here', worktree: false }] },
    8,
  );
  const { db } = muster.app.engine;
  await db.sql.updateTable('workspaces').set({ path: project }).where('id', '=', done.pointed.id).execute();
  symlinkSync(project, join(done.linking.workspace, 'link'));
  for (const path of [done.swapped.workspace, dirname(done.replaced.workspace)]) {
    rmSync(path, { recursive: true });
    symlinkSync(project, path);
  }
  writeFiles(world.home, { 'workspaces/notes/todo.txt': 'mine' });

  expect((await gc(muster, true)).workspaces).toHaveLength(4);
  expect(existsSync(done.linking.workspace)).toBe(true);
  expect(await gc(muster)).toMatchObject({ workspaces: { length: 4 }, kept: [], events: 0, runs: 0 });
  const paths = [
    join(project, 'mine.txt'),
    join(world.repo, 'here'),
    join(world.home, 'workspaces/notes/todo.txt'),
    done.linking.workspace,
  ];
  expect(paths.map((path) => existsSync(path))).toEqual([true, true, true, false]);
  expect(world.git('worktree', 'list')).not.toContain(done.linking.id);
  expect(await db.sql.selectFrom('workspaces').select('id').where('path', 'is not', null).execute()).toEqual([]);
});

test('unlanded and untracked work outlasts its folder, and the card says where', async () => {
  const world = await createWorld();
  world.model.on('report', [write('report.md', 'Findings.\n')]);
  world.model.on('broken', (request) =>
    request.text.includes('Again.')
      ? finish()
      : request.turn
        ? finish()
        : bash('echo a > a; git add a; git commit -qm A; echo b > b'),
  );
  world.model.on('stashed', [bash('echo s > s; git stash -u; git gc -q')]);
  world.model.on('waiting', [[write('begun.txt', ''), call('block', { reason: 'Help.' })]]);
  const broken = { key: 'broken', checks: ['false'], max_attempts: 1, max_verification_rounds: 1 };
  const { tasks, muster, clock } = await daysAfter(
    world,
    { tasks: [{ key: 'report' }, broken, { key: 'stashed' }, { key: 'waiting' }] },
    6,
  );
  writeFiles(tasks.report.workspace, { 'by-hand.txt': 'Added later.' });
  expect((await gc(muster)).workspaces).toEqual([]);
  clock.advance(2 * DAY_MS);

  renameSync(join(world.repo, '.git'), join(world.repo, 'away'));
  world.configure({ retention: { runs_days: 1 } });
  expect(await gc(muster)).toMatchObject({ workspaces: [], runs: 0, kept: { length: 3 } });
  world.configure({ retention: undefined });
  renameSync(join(world.repo, 'away'), join(world.repo, '.git'));
  await muster.close();

  const working = await world.open({ clock });
  const report = await working.until('report', { workspace: null });
  await working.until('broken', { workspace: null });
  await working.until('stashed', { workspace: null });
  const [{ data }] = await working.events('stashed', 'WORKSPACE_REMOVED');
  expect(world.git('--git-dir', join(data.agent_git, readdirSync(data.agent_git)[0]), 'show', 'stash^3:s')).toBe('s');
  expect(existsSync(tasks.waiting.workspace)).toBe(true);
  expect(world.git('show', `${report.workspace_ref}:by-hand.txt`)).toBe('Added later.');
  expect([await download(working, report, 'report.md'), await download(working, tasks.broken, 'b')]).toEqual([
    'Findings.\n',
    'b\n',
  ]);

  await working.add('reader', { run: 'cat report.md', after: [report.id] });
  await working.command('start', 'reader');
  const reader = await working.until('reader', { result: 'Findings.' });
  await working.change('broken', { checks: ['cat a b'] });
  await working.command('retry', 'broken', { text: 'Again.' });
  await working.until('broken', { status: 'completed' });
  await working.command('retry', 'report', { text: 'Again.' });
  expect(
    readFileSync(join((await working.until('report', { status: 'completed' })).workspace, 'by-hand.txt'), 'utf8'),
  ).toBe('Added later.');

  clock.advance(8 * DAY_MS);
  await expect.poll(() => existsSync(reader.workspace)).toBe(false);
});

test('events and runs expire, and audit events, receipts, spend and what a live task needs stay', async () => {
  const world = await createWorld();
  world.model.on('done', [delegate('batch', ['kid'])]);
  world.model.on('kid', [say('Done.')]);
  world.model.on('waiting', [[write('begun.txt', ''), call('block', { reason: 'Help.' })]]);
  world.model.otherwise(say('Hello.'));
  const first = await world.open();
  await first.add('done', { checks: ['true'] });
  await first.change('done', { description: 'Edited.' });
  await first.command('comment', 'done', { text: 'Keep it short.' });
  await first.command('start', 'done');
  const before = await first.until('done', { status: 'completed' });
  await first.message('One.');
  const chat = await first.message('Two.');
  await first.close();
  const { muster, clock } = await daysAfter(world, { tasks: [{ key: 'waiting' }] }, 29);
  const live = await muster.events('waiting');
  expect(await gc(muster)).toMatchObject({ events: 0, runs: 0 });
  clock.advance(2 * DAY_MS);

  const [planned, spend] = [await gc(muster, true), await muster.call('spend', { query: { days: 99 } })];
  expect(planned.runs).toBe(3);
  expect(await gc(muster)).toEqual(planned);
  expect((await muster.events('done')).map(({ kind }) => kind)).toEqual([
    'CREATED',
    'EDITED',
    'COMMENTED',
    'VERIFIED',
    'WORKSPACE_REMOVED',
  ]);
  expect(await muster.task('done')).toMatchObject({
    verification: before.verification,
    spent: before.spent,
    result: before.result,
  });
  expect([await muster.events('waiting'), await muster.call('spend', { query: { days: 99 } })]).toEqual([live, spend]);
  expect([(await muster.call('listAttempts', { id: before.id })).items, await muster.subAgents('done')]).toEqual([
    [],
    {},
  ]);
  expect((await muster.call('getTranscript', { id: chat.session_id })).items).toHaveLength(4);
  await muster.close();
  expect(await world.cli('gc', '--dry-run')).toMatchObject({
    stdout: 'Would remove: events 0, run records 0, folders 0.\n',
    stderr: expect.stringContaining('retention.workspaces_days'),
  });

  const working = await world.open({ clock });
  world.model.on('done', finish('Anew.'));
  await working.command('retry', 'done', { text: 'Once more.' });
  await working.until('done', { result: 'Anew.' });
  expect(world.model.requestsFor('done').at(-1).text).toMatch(/Keep it short.*Once more/s);
});

test('a SQLite home that has lost its host-id keeps its unfinished files', async () => {
  const world = await createWorld({ env: { MUSTER_DATABASE_URL: undefined } });
  world.model.on('card', [write('half.txt', 'half'), call('block', { reason: 'Help.' })]);
  const first = await world.open();
  await first.submit({ tasks: [{ key: 'card' }] });
  await first.settled();
  await first.command('cancel', 'card');
  await first.close();
  rmSync(join(world.home, 'host-id'));
  const muster = await world.open({ clock: new TestClock(Date.now() + 8 * DAY_MS) });
  await gc(muster);
  await muster.command('retry', 'card');
  expect(world.filesOf(await muster.until('card', { status: 'completed' }))).toContain('half.txt');
});
