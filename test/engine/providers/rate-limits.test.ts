import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { finish, refuse, startModel, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const keys = Array.from({ length: 10 }, (_, index) => `x${index}`);
const card = (key: string, model: string) => ({ key, model, max_attempts: 1, checks: ['test -f done.txt'] });
const work = () => [write('done.txt', ''), finish()];

async function tenCardsOnXAndOneOnY(firstAnswer) {
  const world = await createWorld();
  const [x, y] = [world.model, await startModel()];
  world.configure({ providers: { x: x.provider(), y: y.provider() } });
  x.otherwise(firstAnswer);
  y.otherwise(work);
  const clock = new TestClock();
  const muster = await world.open({ clock });
  await muster.submit({ tasks: [...keys.map((key) => card(key, 'x/big')), card('y', 'y/big')] });
  await muster.until('y', { status: 'completed' });

  const allOnX = (shape: object) =>
    expect.poll(() => muster.tasks()).toMatchObject(Object.fromEntries(keys.map((key) => [key, shape])));
  const pausedFor = (milliseconds: number) =>
    allOnX({ waiting: { reason: 'rate_limit', until: new Date(clock.now() + milliseconds).toISOString() } });
  return { x, clock, muster, allOnX, pausedFor };
}

test('a rate limit pauses its provider as a whole, and costs no attempt', async () => {
  const { x, clock, muster, allOnX, pausedFor } = await tenCardsOnXAndOneOnY(
    refuse(429, 'Slow down', { 'retry-after': '40' }),
  );
  await pausedFor(40_000);
  expect(x.requests.length).toBeLessThanOrEqual(4);
  expect((await muster.call('status')).pauses).toMatchObject([{ provider: 'x', until: '2030-01-01T00:00:40.000Z' }]);

  x.otherwise(refuse(503, 'Unavailable'));
  for (const [waited, next] of [
    [40_000, 500],
    [500, 1000],
    [1000, 2000],
    [2000, 4000],
  ]) {
    clock.advance(waited);
    await pausedFor(next);
  }
  const sent = x.requests.length;
  expect(sent).toBeLessThanOrEqual(5 * 4);
  clock.advance(3000);
  await pausedFor(1000);
  expect(x.requests).toHaveLength(sent);

  x.otherwise(work);
  clock.advance(1000);
  await allOnX({ status: 'completed', attempts: 1, verification: { passed: true } });
  expect((await muster.call('status')).pauses).toEqual([]);
});

test('a person can end a pause early', async () => {
  const { x, muster, allOnX, pausedFor } = await tenCardsOnXAndOneOnY(
    refuse(529, 'Overloaded', { 'retry-after': '600' }),
  );
  await pausedFor(600_000);
  x.otherwise(work);
  expect(await muster.call('resumeProvider', { name: 'x' })).toEqual({ was_paused: true });
  await allOnX({ status: 'completed', attempts: 1 });
});

test.each([
  ['an empty balance', refuse(429, 'insufficient balance'), 'Add credit'],
  ['a bad key', refuse(401, 'Incorrect API key provided'), 'api_key_env'],
])('%s blocks with one notice that says what to do', async (_, answer, remedy) => {
  const { x, clock, muster, allOnX } = await tenCardsOnXAndOneOnY(answer);
  const blocked = {
    status: 'blocked',
    waiting: { reason: 'setup', until: null, message: expect.stringContaining(remedy) },
  };
  await allOnX(blocked);
  const sent = x.requests.length;
  clock.advance(24 * 3_600_000);
  await muster.settled();
  expect(x.requests).toHaveLength(sent);
  expect(await muster.events(undefined, 'PROVIDER_PAUSED')).toHaveLength(1);

  x.otherwise(work);
  await muster.command('unblock', 'x0');
  await allOnX({ status: 'completed', attempts: 1 });
});
