import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { bash, call, finish, gate, never, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const plan = { tasks: [{ key: 'card' }] };

test('a worker whose run was reclaimed changes nothing and asks the model no more', async () => {
  const world = await createWorld();
  const [zombieReply, secondReply] = [gate(), gate()];
  const replies = [
    zombieReply.thenReply([write('x.txt', 'zombie'), call('block', { reason: 'zombie' }), finish('By the zombie.')]),
    secondReply.thenReply([write('y.txt', 'second'), finish('By the second.')]),
  ];
  world.model.on('card', () => replies.shift()());

  // Its clock stands still, so it neither beats nor notices that it has been replaced.
  const zombie = await world.open({ clock: new TestClock() });
  await zombie.submit(plan);
  await expect.poll(() => world.model.requests.length).toBe(1);
  world.configure({ slots: 0 });
  const second = await world.open({ clock: new TestClock(), slots: 1 });
  await expect.poll(() => world.model.requests.length).toBe(2);

  const before = await second.events('card');
  zombieReply.open();
  await expect.poll(async () => zombie.app.engine.worker.busy('task')).toBe(0);
  expect(await second.events('card')).toEqual(before);
  expect(await second.task('card')).toMatchObject({ workspace: null });

  secondReply.open();
  const card = await second.until('card', { status: 'completed', result: 'By the second.', attempts: 1 });
  expect(world.filesOf(card)).toEqual(['README.md', 'y.txt']);
  expect(world.model.requests).toHaveLength(2);
  const events = await second.events('card');
  expect(events.filter(({ run_id }) => !run_id).map(({ kind }) => kind)).toEqual(['CREATED']);
  expect(events.filter(({ kind }) => kind === 'RUN_RECLAIMED')).toHaveLength(1);
});

test('a lapsed heartbeat is reclaimed by a worker that was already running, and resumes at its last step', async () => {
  const world = await createWorld();
  let isFrozen = true;
  world.model.on('card', [bash('echo once >> log.txt'), () => (isFrozen ? never() : finish())]);
  const clock = new TestClock();
  world.configure({ slots: 0 });
  const rescuer = await world.open({ clock });
  const frozen = await world.open({ clock: new TestClock(), slots: 1 });
  await frozen.submit(plan);
  await expect.poll(() => world.model.requests.length).toBe(2);
  isFrozen = false;
  world.configure({ slots: 1 });

  clock.advance(29_000);
  await expect.poll(() => clock.hasTimerIn(10_000)).toBe(true);
  expect(await rescuer.events('card', 'RUN_RECLAIMED')).toEqual([]);
  clock.advance(10_000);
  const card = await rescuer.until('card', { status: 'completed', attempts: 1 });
  expect(world.fileOf(card, 'log.txt')).toBe('once');
});

/** A longer jump would outlast the lease. */
async function passASecond(muster, clock: TestClock) {
  await expect.poll(() => clock.hasTimerIn(2000 / 3)).toBe(true);
  clock.advance(1000);
  await muster.until('card', { activity: { heartbeat_at: new Date(clock.now()).toISOString() } });
}

async function streamSlowly(muster, clock: TestClock, request) {
  for (let second = 0; second < 8; second++) {
    await passASecond(muster, clock);
    request.send({ content: 'word ' });
    // The token has arrived once the stall timer starts over. No other timer has this delay.
    await expect.poll(() => clock.hasTimerIn(2500)).toBe(true);
  }
}

test.each([
  ['a new card', false],
  ['a card whose previous heartbeat is an hour old', true],
])('a slow stream is left alone on %s', async (_, hasOldRun) => {
  const world = await createWorld({ config: { heartbeat_timeout_seconds: 2, stall_timeout_seconds: 2.5 } });
  const clock = new TestClock();
  const done = gate();
  world.model.on('card', done.thenReply(finish()));
  if (hasOldRun) {
    const earlier = await world.open({ clock });
    await earlier.submit(plan);
    await expect.poll(() => world.model.requests.length).toBe(1);
    await earlier.close();
    clock.advance(3_600_000);
    world.model.requests.length = 0;
  }
  const muster = await world.open({ clock });
  await muster.submit(plan);
  await expect.poll(() => world.model.requests.length).toBe(1);
  await streamSlowly(muster, clock, world.model.requests[0]);
  done.open();

  await muster.until('card', { status: 'completed', attempts: 1 });
  expect(world.model.requests).toHaveLength(1);
  expect(await muster.events('card', 'RUN_RECLAIMED')).toEqual([]);
});

test('a stream that goes silent ends at the stall timeout, and the card says so', async () => {
  const world = await createWorld({ config: { heartbeat_timeout_seconds: 2, stall_timeout_seconds: 2.5 } });
  const clock = new TestClock();
  world.model.on('card', never);
  const muster = await world.open({ clock });
  await muster.submit({ tasks: [{ key: 'card', max_attempts: 1 }] });
  await expect.poll(() => world.model.requests.length).toBe(1);
  await streamSlowly(muster, clock, world.model.requests[0]);
  for (let second = 0; second < 2; second++) await passASecond(muster, clock);
  await expect.poll(() => clock.hasTimerIn(2000 / 3)).toBe(true);
  clock.advance(1000);

  const message = expect.stringContaining('stall_timeout_seconds');
  await muster.until('card', { status: 'blocked', waiting: { reason: 'outage', message } });
  expect(await muster.events('card', 'RUN_RECLAIMED')).toEqual([]);
  await expect.poll(() => world.model.requests[0].closed).toBe(true);
});
