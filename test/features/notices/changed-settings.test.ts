import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { gate } from '../../support/model.ts';
import { receiver } from '../../support/webhook.ts';
import { createWorld } from '../../support/world.ts';

const SECRET = `whsec_${btoa('made-up')}`;
const change = (muster, webhook: object | null) => muster.call('changeNotifications', { body: { webhook } });
const stateOf = async (muster) => (await muster.call('getNotifications')).webhook;

/** Two notices wait for a try that the clock has not reached. */
async function behindAFailure(statuses = [404]) {
  const [hook, clock] = [await receiver(statuses), new TestClock()];
  const config = { webhook: { url: hook.url, secret_env: 'HOOK' } };
  const world = await createWorld({ env: { HOOK: SECRET }, config });
  const muster = await world.open({ clock });
  await muster.submit({ tasks: ['a', 'b'].map((key) => ({ key, run: 'true' })) });
  await expect
    .poll(() => stateOf(muster))
    .toMatchObject({
      problem: expect.stringContaining('404'),
      queue: { count: 2, next_try_at: '2030-01-01T00:00:01.000Z' },
    });
  return { hook, clock, world, muster };
}

test.each([
  ['through the API', ({ muster }, url) => change(muster, { url })],
  ['in config.json', ({ world }, url) => world.configure({ webhook: { url, secret_env: 'HOOK' } })],
  [
    'while Muster is not running',
    async ({ muster, world, clock }, url) => {
      await muster.close();
      world.configure({ webhook: { url, secret_env: 'HOOK' } });
      await world.open({ clock });
    },
  ],
])('what waits goes out at once when the address is corrected %s', async (_, correct) => {
  const [stuck, right] = [await behindAFailure(), await receiver()];
  await correct(stuck, right.url);
  await expect.poll(() => right.posts).toHaveLength(2);
  expect(right.posts[0].headers['webhook-id']).toBe(stuck.hook.posts[0].headers['webhook-id']);
});

test('a try that fails after the address was corrected puts nothing off', async () => {
  const held = gate();
  const { hook, clock, muster } = await behindAFailure([404, held.opened.then(() => 404)]);
  clock.advance(1000);
  await expect.poll(() => hook.posts).toHaveLength(2);
  const right = await receiver();
  await change(muster, { url: right.url });
  held.open();
  await expect.poll(() => stateOf(muster)).toMatchObject({ problem: null, queue: { count: 0, next_try_at: null } });
  expect(right.posts).toHaveLength(2);
});

test('a test that passes lets the queue go', async () => {
  const { hook, muster } = await behindAFailure();
  expect(await muster.call('testWebhook')).toEqual({ problem: null });
  await expect.poll(() => hook.posts).toHaveLength(4);
});

test('what waited when the webhook was turned off reaches no later one', async () => {
  const [{ muster }, later] = [await behindAFailure(), await receiver()];
  await change(muster, null);
  const { webhook } = await change(muster, { url: later.url, secret: SECRET });
  await muster.close();
  expect([webhook.problem, webhook.queue.count, later.posts]).toEqual([null, 0, []]);
});

test.each([
  [SECRET, ['made-up']],
  [btoa('made-up'), [btoa('made-up'), 'made-up']],
  ['made-up', ['made-up']],
])('the secret %s signs with the keys %j', async (secret, keys) => {
  const [hook, muster] = [await receiver(), await (await createWorld()).open()];
  await change(muster, { url: hook.url, secret });
  await muster.call('testWebhook');
  const [{ headers, body }] = hook.posts;
  const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
  expect(headers['webhook-signature'].split(' ')).toEqual(
    keys.map((key) => `v1,${createHmac('sha256', key).update(signed).digest('base64')}`),
  );
});
