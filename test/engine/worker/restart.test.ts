import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, never } from '../../support/model.ts';
import { byKey, createWorld } from '../../support/world.ts';

test('a restart with an emptied TMPDIR keeps every column, file and approval, and goes on at the next step', async () => {
  const world = await createWorld();
  const tmp = join(world.root, 'tmp');
  mkdirSync(tmp);
  world.env.TMPDIR = tmp;
  let isRestarted = false;
  const step = (number: number) => bash(`echo ${number} >> steps`);
  world.model.on('asks', [bash('echo approved > answer')]);
  world.model.on('review', [bash(String.raw`echo text > notes.txt; printf '\0\377' > data.bin`)]);
  world.model.on('busy', [step(1), step(2), step(3), () => (isRestarted ? step(4) : never()), step(5)]);
  let server = await world.serve();
  const { id } = await server.client.call('createBoard', { body: { name: 'fixture', repo: world.repo } });
  const tasks = async () => byKey(await server.client.all('listTasks', { id }));
  await server.client.call('submitPlan', {
    id,
    body: { tasks: [{ key: 'asks', approve: ['bash'] }, { key: 'review' }, { key: 'busy' }] },
  });
  const waiting = { asks: { waiting: { reason: 'approval' } }, review: { status: 'completed', landed: false } };
  await expect.poll(tasks).toMatchObject(waiting);
  await world.model.asked('busy', 4);

  await server.kill('SIGINT');
  rmSync(tmp, { recursive: true });
  mkdirSync(tmp);
  isRestarted = true;
  server = await world.serve();

  const { review } = await tasks();
  expect(await tasks()).toMatchObject(waiting);
  expect(['notes.txt', 'data.bin'].map((name) => readFileSync(join(review.workspace, name), 'latin1'))).toEqual([
    'text\n',
    '\0\xff',
  ]);
  const [approval] = await server.client.all('listApprovals', {});
  await server.client.call('decide', { id: approval.id, body: { approve: true } });
  await expect.poll(tasks).toMatchObject({ asks: { status: 'completed' }, busy: { status: 'completed', attempts: 1 } });
  const { asks, busy } = await tasks();
  expect([world.fileOf(asks, 'answer'), world.fileOf(busy, 'steps')]).toEqual(['approved', '1\n2\n3\n4\n5']);
});
