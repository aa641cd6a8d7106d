import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { writeFiles } from '../../support/files.ts';
import { openProject, openWithoutProof } from '../../support/projects.ts';

const CHECK_MS = 40_000;

const until = (condition: string) => `timeout 60 sh -c 'until ${condition}; do sleep .05; done'`;

/** Three tasks are told to land while a fourth, which lands by itself, is in its check until `finishLate`. */
async function trainBeforeLateTask(checkOf: (key: string) => string, board = {}, keys = 'abc') {
  const clock = new TestClock();
  const project = await openWithoutProof({ slots: 3, clock, board });
  const { muster, shared, rest } = project;
  const checksOf = (key: string) => [
    `${checkOf(key)} && echo >> ${shared}/begun && ${until(`test -f ${shared}/timed`)}`,
  ];
  await muster.submit({ tasks: [...'abc'].map((key) => ({ key, run: `touch ${key}`, checks: checksOf(key) })) });
  await expect.poll(() => existsSync(join(shared, 'begun')) && project.runsOf('begun')).toBe(3);
  clock.advance(CHECK_MS);
  writeFiles(shared, { timed: '' });
  await rest();
  const tasks = [{ key: 'late', run: 'touch late', checks: [until(`test -f ${shared}/go`)] }];
  await muster.submit({ name: 'later', land: 'auto', tasks });
  await muster.until('late', { activity: { action: 'check' } });
  await (keys === 'abc'
    ? muster.call('landTasks', { id: muster.board.id, body: { plans: ['plan'] } })
    : muster.command('land', keys));
  return { ...project, clock, finishLate: () => writeFiles(shared, { go: '' }) };
}

const ownCheck = (key: string) => `test -f ${key}`;
const BOARDING = { activity: { action: 'boarding', detail: '#4' } };

test('a long train waits for a task that is being checked, says so, and takes it along', async () => {
  const { world, muster, clock, rest, finishLate } = await trainBeforeLateTask(ownCheck);
  await muster.until('a', BOARDING);
  clock.advance(CHECK_MS * 0.9);
  expect((await world.cli('task', 'show', '1')).stdout).toContain('waits to land together with: #4');
  expect((await world.cli('queue')).stdout).toMatch(/^#1 a +It waits to land together with #4\./);
  finishLate();
  await rest();
  expect((await world.cli('logs')).stdout).toContain('waits to land together with: #4');
  expect(world.git('log', '-1', '--format=%s')).toBe('Merge 4 tasks into main');
});

test('it leaves without that task when the wait has cost as much as it could save', async () => {
  const { muster, clock, filesOn, rest, finishLate } = await trainBeforeLateTask(ownCheck);
  await muster.until('a', BOARDING);
  // Three checks in two slots take half as long again as one, and the late task would lose that twice.
  clock.advance(CHECK_MS);
  await muster.until('c', { landed: true });
  expect(filesOn()).toEqual([...'abc']);
  finishLate();
  expect((await rest()).late.landed).toBe(true);
});

test('a train whose tasks share their check waits for a tenth of its time', async () => {
  const { muster, clock, filesOn } = await trainBeforeLateTask(() => 'true');
  await muster.until('a', BOARDING);
  clock.advance(CHECK_MS / 10);
  await muster.until('c', { landed: true });
  expect(filesOn()).toEqual([...'abc']);
});

test.for([
  ['a full train', { train_length: 3 }, 'abc'],
  ['a task that needs no further check', {}, 'c'],
])('%s does not wait', async ([, board, keys]) => {
  const { muster, filesOn } = await trainBeforeLateTask(ownCheck, board, keys);
  await muster.until('c', { landed: true });
  expect(filesOn()).toEqual([...keys]);
});

test("a slot that comes free goes to a train's next check, and not to a proof", async () => {
  const { muster, shared, work, setBoard } = await openProject({ slots: 2 });
  // Each ends only once the other has begun.
  const meeting = (key: string, other: string) =>
    `if test -f ${other}; then touch ${shared}/${key} && ${until(`test -f ${shared}/${other}`)}; fi`;
  await setBoard({ proof: false });
  await work([
    { key: 'a', run: 'touch a', checks: [meeting('a', 'b')] },
    { key: 'b', run: 'touch b', checks: [meeting('b', 'a')] },
  ]);
  await setBoard({ proof: true });
  const run = `${until(`test -f ${shared}/a`)} && touch busy`;
  const checks = [`test -f busy || { test -f ${shared}/b || touch ${shared}/jumped; false; }`];
  await muster.submit({ name: 'later', tasks: [{ key: 'busy', run, checks }] });
  await muster.until('busy', { activity: { action: 'run' } });
  await muster.call('landTasks', { id: muster.board.id, body: { plans: ['plan'] } });
  await muster.until('b', { landed: true });
  const { verification } = await muster.until('busy', { verification: { proven: true } });
  expect([verification.proven, existsSync(join(shared, 'jumped'))]).toEqual([true, false]);
});
