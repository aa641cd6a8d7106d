import { expect, test } from 'vitest';
import { bash, finish, gate, refuse, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const join = (more = {}) => ({
  tasks: [{ key: 'a' }, { key: 'b', max_attempts: 1 }, { key: 'c', after: ['a', 'b'], ...more }],
});

test('a task starts from the commits and the results of all its parents', async () => {
  const world = await createWorld();
  world.model.on('a', [write('a.txt', 'from a\n'), finish('Summary of A.', { metadata: { rows: 7 } })]);
  world.model.on('b', [write('b.txt', 'from b\n'), bash('git add -A && git commit -qm mine'), finish('Summary of B.')]);
  world.model.on('c', [bash('cat a.txt b.txt')]);
  const main = world.git('rev-parse', 'main');

  const { a, b, c } = await world.run(join());
  const [first, second] = world.model.requestsFor('c');
  for (const text of ['Summary of A.', '"rows":7', 'Summary of B.']) expect(first.brief).toContain(text);
  expect(second.last).toContain('from a\nfrom b');
  expect(c.base_commits).toEqual([main, a.commit, b.commit]);
  expect(world.filesOf(c)).toEqual(['README.md', 'a.txt', 'b.txt']);
  expect(world.git('rev-parse', 'main', c.branch)).toBe(`${main}\n${c.commit}`);
});

async function conflictingParents() {
  const world = await createWorld({ files: { 'same.txt': 'old\n' } });
  world.model.on('a', [write('same.txt', 'from a\n')]);
  world.model.on('b', [write('same.txt', 'from b\n')]);
  return world;
}

test('parents that conflict are shown on the child before it works, and no marker is ever committed', async () => {
  const world = await conflictingParents();
  const held = gate();
  world.model.on('c', [held.thenReply(finish('Ignored it.')), write('same.txt', 'from both\n')]);
  const muster = await world.open();
  await muster.submit(join());
  await expect.poll(() => world.model.requestsFor('c').length).toBe(1);
  expect(await muster.task('c')).toMatchObject({ status: 'running', conflicts: ['same.txt'] });
  expect(world.model.requestsFor('c')[0].brief).toMatch(/^# First: resolve a merge conflict.*same\.txt/s);
  held.open();

  const { a, b, c } = await muster.settled();
  expect(world.model.requestsFor('c')[1].last).toContain('Conflict markers remain in same.txt');
  expect(world.fileOf(c, 'same.txt')).toBe('from both');
  expect(world.git('show', '--no-patch', '--format=%P', c.commit)).toBe(`${a.commit} ${b.commit}`);
});

test('a command whose parents conflict does not run', async () => {
  const world = await conflictingParents();
  const { c } = await world.run(join({ run: 'true' }));
  expect(c).toMatchObject({ status: 'blocked', waiting: { reason: 'conflict' }, conflicts: ['same.txt'] });
  expect(c.waiting.message).toContain('same.txt');
});

async function withOneParentHeld() {
  const world = await createWorld();
  const held = gate();
  world.model.on('b', () => held.opened);
  const muster = await world.open();
  await muster.submit(join());
  await muster.until('a', { status: 'completed' });
  await expect.poll(() => world.model.requestsFor('b').length).toBe(1);
  expect(await muster.task('c')).toMatchObject({
    status: 'blocked',
    waiting: { reason: 'dependency', message: 'Waits for "b".' },
    diagnostics: [],
  });
  expect(world.model.requestsFor('c')).toEqual([]);
  return { world, muster, answerB: held.open };
}

test('a join starts once, when its last parent completes', async () => {
  const { world, muster, answerB } = await withOneParentHeld();
  answerB(finish());
  expect((await muster.settled()).c.status).toBe('completed');
  expect(world.model.requestsFor('c')).toHaveLength(1);
});

test.each([
  ['fails', 'retry_parent'],
  ['fails', 'drop_link'],
  ['is archived unfinished', 'retry_parent'],
  ['is cancelled', 'drop_link'],
])('when a parent %s, the join shows a dead dependency, which %s ends', async (fate, action) => {
  const { world, muster, answerB } = await withOneParentHeld();
  if (fate === 'fails') answerB(refuse(400));
  else await muster.command(fate === 'is cancelled' ? 'cancel' : 'archive', 'b');

  const { c } = await muster.settled();
  expect(c).toMatchObject({ status: 'blocked', diagnostics: [{ rule: 'dead_dependency', severity: 'error' }] });
  expect(world.model.requestsFor('c')).toEqual([]);

  world.model.on('b', []);
  const { method, path } = c.diagnostics[0].actions.find((offered) => offered.action === action).request;
  await muster.client.send(method, path);
  await muster.until('c', { status: 'completed', diagnostics: [] });
});

test('a completed parent that is archived still releases its child', async () => {
  const { muster, answerB } = await withOneParentHeld();
  await muster.command('archive', 'a');
  answerB(finish());
  expect((await muster.settled()).c.status).toBe('completed');
});
