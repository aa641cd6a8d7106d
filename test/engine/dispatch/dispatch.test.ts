import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { bash, call, finish, gate, never, write } from '../../support/model.ts';
import { processesWith } from '../../support/processes.ts';
import { createWorld } from '../../support/world.ts';

test('tasks go by priority and then by age, with no timer to drive them', async () => {
  const world = await createWorld();
  const muster = await world.open({ slots: 1, clock: new TestClock() });
  const priorities = { a: 'low', b: 'normal', c: 'High', d: 'urgent', e: 'normal' };
  await muster.submit({ tasks: Object.entries(priorities).map(([key, priority]) => ({ key, priority })) });
  await muster.settled();
  expect(world.model.requests.map(({ title }) => title).join('')).toBe('dcbea');
});

test('no more tasks run at once than there are slots', async () => {
  const world = await createWorld({ config: { slots: 2 } });
  const held = gate();
  world.model.otherwise(held.thenReply(finish()));
  const muster = await world.open();
  await muster.submit({ tasks: [...'abcde'].map((key) => ({ key })) });
  await expect.poll(() => world.model.requests.length).toBe(2);
  const statuses = Object.values(await muster.tasks()).map(({ status }) => status);
  expect(statuses).toEqual(['running', 'running', 'ready', 'ready', 'ready']);
  held.open();
  await muster.settled();
  expect(world.model.requests).toHaveLength(5);
});

test('a woken run goes before a new one of higher priority', async () => {
  const world = await createWorld();
  const held = gate();
  world.model.on('woken', [call('block', { reason: 'Wait.' })]);
  world.model.on('busy', held.thenReply(finish()));
  const muster = await world.open({ slots: 1 });
  const tasks = [{ key: 'woken' }, { key: 'busy' }, { key: 'new', after: 'busy', priority: 'urgent' }];
  await muster.submit({ tasks });
  await muster.until('busy', { status: 'running' });
  await muster.command('unblock', 'woken');
  held.open();
  await muster.settled();
  expect(world.model.requests.map(({ title }) => title)).toEqual(['woken', 'busy', 'woken', 'new']);
});

test('cancelling ends the model call and the processes at once', async () => {
  const world = await createWorld();
  world.model.on('card', [bash(`bash -c 'sleep 600; :' ${world.root}-marker &`), never]);
  const muster = await world.open();
  await muster.submit({ tasks: [{ key: 'card' }] });
  await expect.poll(() => world.model.requests.length).toBe(2);
  await expect.poll(() => processesWith(`${world.root}-marker`)).not.toEqual([]);
  expect(await muster.command('cancel', 'card')).toMatchObject({ status: 'cancelled' });
  await expect.poll(() => processesWith(`${world.root}-marker`)).toEqual([]);
  await expect.poll(() => world.model.requests[1].closed).toBe(true);
});

test("a person's block stops a task at its next step, and running the plan again does not lift it", async () => {
  const world = await createWorld();
  const held = gate();
  world.model.on('card', [held.thenReply(write('a.txt', 'a'))]);
  const muster = await world.open();
  const plan = { tasks: [{ key: 'card' }] };
  await muster.submit(plan);
  await expect.poll(() => world.model.requests.length).toBe(1);
  await muster.command('block', 'card', { reason: 'Hold on.' });
  held.open();
  await muster.submit(plan);
  expect((await muster.settled()).card.waiting).toMatchObject({ reason: 'human', message: 'Hold on.' });
  expect(world.model.requests).toHaveLength(1);

  await muster.command('unblock', 'card');
  expect(world.fileOf((await muster.settled()).card, 'a.txt')).toBe('a');
  expect(world.model.requests).toHaveLength(2);
});

test("a board's own slots hold, and more of them take effect at once", async () => {
  const world = await createWorld();
  const muster = await world.open();
  const setSlots = (slots) => muster.call('changeBoard', { id: muster.board.id, body: { slots } });
  const reply = gate();
  world.model.otherwise(reply.thenReply(finish()));
  await setSlots(1);
  await muster.submit({ tasks: ['a', 'b', 'c'].map((key) => ({ key })) });
  await world.model.asked('a');
  expect(await muster.call('status')).toMatchObject({ busy_slots: 1, queued: 2 });
  await setSlots(2);
  await world.model.asked('b');
  expect(await muster.call('status')).toMatchObject({ busy_slots: 2, queued: 1 });
  reply.open();
  expect((await muster.settled()).c.status).toBe('completed');
});

test('forty replies that stream at once each arrive whole', async () => {
  const world = await createWorld();
  const allAsked = gate();
  const words = Array.from({ length: 50 }, (_, index) => `"词${index}\\ `);
  world.model.otherwise(async (request) => {
    if (world.model.requests.length === 40) allAsked.open();
    await allAsked.opened;
    for (const content of words) request.send({ content: request.title + content });
    return finish();
  });
  const muster = await world.open({ slots: 40 });
  await muster.submit({ tasks: Array.from({ length: 40 }, (_, index) => ({ key: `t${index}` })) });
  for (const { id, key } of Object.values(await muster.settled())) {
    const [{ session_ids }] = (await muster.call('listAttempts', { id })).items;
    const { items } = await muster.call('getTranscript', { id: session_ids[0] });
    expect(items[1].text).toBe(
      words
        .map((word) => key + word)
        .join('')
        .trim(),
    );
  }
});
