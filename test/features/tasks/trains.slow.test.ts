import { expect, test } from 'vitest';
import { writeFiles } from '../../support/files.ts';
import { bash, finish } from '../../support/model.ts';
import { openWithoutProof } from '../../support/projects.ts';

const keysOf = (count: number) => Array.from({ length: count }, (_, index) => `t${index}`);

/** Finished tasks that all wait in the queue, until `go`. */
async function queued(project, tasks: object[], meanwhile = () => {}) {
  const { muster, setBoard, work, rest } = project;
  await work(tasks);
  await meanwhile();
  await setBoard({ paused: true });
  await muster.call('landTasks', { id: muster.board.id, body: { plans: ['plan'] } });
  return () => setBoard({ paused: false }).then(rest);
}

const firstParents = ({ world }) =>
  world.git('log', '--first-parent', '--reverse', '--format=%s', 'main').split('\n').slice(1);
const landedOf = (tasks) => Object.keys(tasks).filter((key) => tasks[key].landed);

test('all that is ready lands in one move, and each distinct check runs once for that', async () => {
  const project = await openWithoutProof();
  const { world, counted, runsOf, filesOn } = project;
  const shared = counted('shared', 'true');
  const go = await queued(
    project,
    keysOf(4).map((key) => ({ key, run: `touch ${key}`, checks: [shared, counted(key, `test -f ${key}`)] })),
  );
  expect((await world.cli('queue')).stdout).toMatch(/^#1 t0 {2}waits to land\n#2 t1/);
  const tasks = await go();
  expect([runsOf('shared'), runsOf('t3')]).toEqual([5, 2]);
  expect([firstParents(project), filesOn()]).toEqual([['Merge 4 tasks into main'], keysOf(4)]);
  expect(tasks.t2).toMatchObject({
    status: 'completed',
    landing: { result: { commit: world.git('rev-parse', 'main') } },
  });
  expect(tasks.t2.landing.result.checks.map(({ command }) => command)).toEqual(
    tasks.t2.checks.map(({ shell }) => shell),
  );
  expect((await world.cli('queue')).stdout).toContain('Nothing is waiting');
});

test.for(['merge', 'squash', 'rebase'])('each task of a train names its own commit, by %s', async (merge) => {
  const project = await openWithoutProof({ board: { merge } });
  const { world, muster } = project;
  const go = await queued(
    project,
    keysOf(3).map((key) => ({ key, run: `touch ${key}`, checks: [`test -f ${key}`] })),
  );
  const tasks = await go();
  const top = world.git('rev-parse', 'main');
  for (const key of keysOf(3)) {
    const { commit, own_commit } = tasks[key].landing.result;
    expect([commit, world.git('diff', '--name-only', `${own_commit}^`, own_commit)]).toEqual([top, key]);
    expect(await muster.events(key, 'LANDED')).toMatchObject([{ data: { commit, own_commit } }]);
  }
  const own = tasks.t1.landing.result.own_commit;
  expect((await world.cli('task', 'show', '2')).stdout).toMatch(
    new RegExp(`Landed on main as ${own.slice(0, 12)}\\.\\s+On the merged tree of its train, ${top.slice(0, 12)}:`),
  );
  expect((await world.cli('logs', '2')).stdout).toContain(`landed on main as ${own.slice(0, 7)}`);
  expect((await world.cli('verify', own, '--repo', world.repo, '--yes', '--json')).json).toMatchObject({
    proven: true,
    checks: [{ command: 'test -f t1' }],
  });
});

test('a revert keeps the commit and the checks with which it landed, until the work lands again', async () => {
  const project = await openWithoutProof({ board: { checks: ['true'] } });
  const { world, rest } = project;
  await project.work([{ key: 'one', run: 'touch one' }]);
  expect((await world.cli('status')).stdout).toContain('1 completed · 1 not landed yet');
  await world.cli('land', '1');
  expect((await world.cli('status')).stdout).not.toContain('not landed');
  await world.cli('task', 'revert', '1');
  const commit = world.git('rev-parse', 'main');
  expect((await rest()).one.landing.revert).toMatchObject({ commit, checks: [{ command: 'true', passed: true }] });
  expect((await world.cli('task', 'show', '1')).stdout).toMatch(
    new RegExp(`The revert moved main to ${commit.slice(0, 12)}\\.\\s+Without its work:\\s+.*true`),
  );
  await world.cli('land', '1');
  expect((await rest()).one).toMatchObject({ landed: true, landing: { revert: null } });
});

test('a train of one lands each alone', async () => {
  const project = await openWithoutProof({ board: { train_length: 1 } });
  await (
    await queued(
      project,
      keysOf(3).map((key) => ({ key, run: `touch ${key}` })),
    )
  )();
  expect(firstParents(project)).toHaveLength(3);
});

test.for([0, 3, 7])('halving finds the culprit in place %i, and the rest land', async (place) => {
  const project = await openWithoutProof();
  const { world, counted, runsOf, setBoard } = project;
  const [keys, culprit] = [keysOf(8), `t${place}`];
  const go = await queued(
    project,
    keys.map((key) => ({ key, run: `touch ${key}`, max_attempts: 1 })),
    () => setBoard({ checks: [counted('suite', `! test -f ${culprit}`)] }),
  );
  const tasks = await go();
  expect([landedOf(tasks), tasks[culprit].status]).toEqual([keys.filter((key) => key !== culprit), 'failed']);
  for (const commit of world.git('rev-list', '--first-parent', 'main').split('\n'))
    expect(world.git('ls-tree', '--name-only', commit)).not.toContain(culprit);
  const trains = await project.muster.call('boardEvents', {
    id: project.muster.board.id,
    query: { kinds: ['TRAIN_FORMED'] },
  });
  expect(trains.items[0].data.tasks).toHaveLength(8);
  expect(runsOf('suite')).toBeLessThan(20);
});

test('a task that is cancelled while its train is checked does not land', async () => {
  const project = await openWithoutProof();
  const { muster, shared, setBoard, filesOn } = project;
  const go = await queued(
    project,
    keysOf(3).map((key) => ({ key, run: `touch ${key}` })),
    () => setBoard({ checks: [`until test -f ${shared}/go; do sleep 0.05; done`] }),
  );
  const landing = go();
  await muster.until('t0', { activity: { detail: expect.stringContaining('until') } });
  const queue = await muster.call('listQueue', { id: muster.board.id });
  expect(queue.items.map(({ state }) => state)).toEqual(['landing', 'landing', 'landing']);
  await muster.command('cancel', 't1');
  writeFiles(shared, { go: '' });
  expect([landedOf(await landing), filesOn()]).toEqual([
    ['t0', 't2'],
    ['t0', 't2'],
  ]);
});

test('uncommitted files hold up only the task that would overwrite them', async () => {
  const project = await openWithoutProof();
  const go = await queued(
    project,
    keysOf(3).map((key) => ({ key, run: `touch ${key}` })),
  );
  writeFiles(project.world.repo, { t1: 'mine' });
  const tasks = await go();
  expect([landedOf(tasks), tasks.t1.waiting.cause]).toEqual([['t0', 't2'], 'checkout_in_the_way']);
});

test('one task of a train is reverted by hand, and only its card says so', async () => {
  const project = await openWithoutProof({ board: { merge: 'squash' } });
  await (
    await queued(
      project,
      keysOf(3).map((key) => ({ key, run: `echo ${key} > ${key}` })),
    )
  )();
  expect(firstParents(project)).toEqual(keysOf(3));
  project.world.git('revert', '--no-edit', 'HEAD~1');
  expect(landedOf(await project.rest())).toEqual(['t0', 't2']);
});

test.for(['merge', 'squash'])('tasks that append to one file go back once each, by %s', async (merge) => {
  const { world, muster } = await openWithoutProof({ files: { list: 'first\n' }, board: { merge }, slots: 8 });
  const keys = keysOf(6);
  world.model.otherwise(({ title, turn }) => [
    bash(turn === 0 ? `echo ${title} >> list` : 'sed -i "/^[<=>]/d" list'),
    finish(),
  ]);
  await muster.submit({ land: 'auto', tasks: keys.map((key) => ({ key })) });
  for (const key of keys) await muster.until(key, { landed: true });
  expect(world.git('show', 'main:list').split('\n').sort()).toEqual(['first', ...keys]);
  const { items } = await muster.call('boardEvents', { id: muster.board.id, query: { kinds: ['LANDING_REFUSED'] } });
  expect(items).toHaveLength(5);
});

test('those behind a conflict wait for its second look too, and go on when it lands, is archived, or they are unblocked', async () => {
  const project = await openWithoutProof({ files: { list: 'first\n' } });
  const { world, muster, land, rest } = project;
  world.model.otherwise(({ title, turn }) => [
    bash(turn === 0 ? `echo ${title} >> list` : 'sed -i "/^[<=>]/d" list'),
    finish(),
  ]);
  const behind = (tasks) => Object.keys(tasks).filter((key) => tasks[key].waiting?.cause === 'behind_conflict');
  const tasks = await (
    await queued(
      project,
      keysOf(5).map((key) => ({ key })),
    )
  )();
  expect([behind(tasks), tasks.t1.needs_you]).toEqual([['t2', 't3', 't4'], true]);
  expect(tasks.t2).toMatchObject({
    needs_you: false,
    waiting: { message: expect.stringContaining('#2 is resolving') },
  });
  await land('t1');
  expect(behind(await rest())).toEqual(['t3', 't4']);
  await muster.command('archive', 't2');
  expect(behind(await rest())).toEqual(['t4']);
  await muster.command('unblock', 't4');
  expect(behind(await rest())).toEqual([]);
});
