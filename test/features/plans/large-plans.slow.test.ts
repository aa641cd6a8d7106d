// A large plan is written in many transactions. `npm run bench -- large-plan` measures how long other writes wait.
import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.ts';

const plan = (count: number, more = {}) => ({
  name: 'large',
  checks: ['true'],
  tasks: Array.from({ length: count }, (_, n) => ({
    key: `t${n}`,
    run: 'true',
    after: n % 10 ? [`t${n - 1}`] : [],
    ...more,
  })),
});

test('other writes get their turns, and a kill halfway loses none of the plan', async () => {
  const world = await createWorld();
  const server = await world.serve('--slots', '0');
  const { client } = server;
  const board = await client.call('createBoard', { body: { name: 'large', repo: world.repo } });
  const other = await client.call('createBoard', { body: { name: 'other' } });
  const submitted = client.call('submitPlan', { id: board.id, body: plan(2000) }).catch(() => 'cut off');

  await expect
    .poll(async () => (await client.call('listTasks', { id: board.id, query: { limit: 1 } })).items)
    .toHaveLength(1);
  await client.call('createTask', { id: other.id, body: { title: 'In between' } });
  await server.kill();
  expect(await submitted).toBe('cut off');

  const again = (await world.serve('--slots', '0')).client;
  const tasks = await again.all('listTasks', { id: board.id });
  expect(tasks.map(({ key, status, after }) => [key, status, after.length])).toEqual([
    ...plan(2000).tasks.map(({ key, after }) => [key, after.length > 0 ? 'blocked' : 'ready', after.length]),
    [expect.any(String), 'blocked', 2000],
  ]);
  expect(await again.all('listTasks', { id: other.id })).toHaveLength(1);
});

test('the same plan submitted twice at once is there once', async () => {
  const muster = await (await createWorld()).open({ slots: 0 });
  const results = await Promise.all([muster.submit(plan(200)), muster.submit(plan(200))]);
  expect(results.map(({ resumed }) => resumed).sort()).toEqual([false, true]);
  expect(Object.keys(await muster.tasks())).toHaveLength(201);
  expect(await muster.events(undefined, 'CREATED')).toHaveLength(201);
});

test('a plan that is refused for its last task leaves nothing', async () => {
  const world = await createWorld();
  world.configure({ providers: { local: world.model.provider({ price: undefined }) } });
  const muster = await world.open({ slots: 0 });
  const { tasks } = plan(200);
  await expect(muster.submit({ tasks: [...tasks, { key: 'last', budget: { max_cost_usd: 1 } }] })).rejects.toThrow(
    'price',
  );
  expect(await muster.tasks()).toEqual({});
});

test('an interrupt and a new set-up reach every task of a large plan', async () => {
  const muster = await (await createWorld()).open({ slots: 0 });
  const { plan_id } = await muster.submit(plan(100, { after: [] }));
  await muster.call('changeBoard', { id: muster.board.id, body: { setup: 'true' } });
  expect(await muster.events(undefined, 'RUN_ENDED')).toHaveLength(100);
  await muster.call('interruptPlan', { id: plan_id });
  expect(Object.values(await muster.tasks()).filter(({ waiting }) => waiting.reason === 'human')).toHaveLength(100);
});
