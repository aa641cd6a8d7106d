import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { bash, call, ending, finish, say, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const TOLD = 'You are repeating yourself';
const grep = call('grep', { pattern: 'fixture' });
const timesTold = (request) => request.text.split(TOLD).length - 1;

async function work(script) {
  const world = await createWorld();
  const clock = new TestClock();
  world.model.on('card', (request) => script(request, clock));
  const muster = await world.open({ clock });
  await muster.submit({ tasks: [{ key: 'card', max_attempts: 1 }] });
  const { card } = await muster.settled();
  return { card, requests: world.model.requests };
}

test.each([
  ['one search', () => grep, 10],
  ['a test whose timings differ', () => bash('echo "1 failed in 0.$RANDOM s at $(date +%T)"; exit 1'), 10],
  ['an edit that is made and undone', ({ turn }) => write('a.txt', turn % 2 ? 'a' : 'b'), 14],
  ['edits that all miss', ({ turn }) => call('edit', { path: 'README.md', wrong: turn }), 10],
  ['a reply that is cut off', () => [say('Let me think'), ending({ reason: 'length' })], 10],
])('an agent that repeats %s is told once, and then the attempt ends', async (_, script, most) => {
  const { card, requests } = await work(script);
  expect(card).toMatchObject({ status: 'failed', error: { code: 'no_progress' } });
  expect(requests.length).toBeLessThanOrEqual(most);
  expect(timesTold(requests.at(-1))).toBe(1);
});

test('an agent that heeds the notice goes on', async () => {
  const { card } = await work((request) => (timesTold(request) ? finish() : grep));
  expect(card).toMatchObject({ status: 'completed', attempts: 1 });
});

test('one new call after the notice does not earn another', async () => {
  const { card, requests } = await work(({ last }) => (last.includes(TOLD) ? bash('ls') : grep));
  expect(card.error.code).toBe('no_progress');
  expect(timesTold(requests.at(-1))).toBe(1);
});

test.each([
  ['a silent command that changes the files', () => bash('echo x >> log.txt')],
  ['a command whose result moves', () => bash('echo x >> $TMPDIR/count; echo "$(wc -l < $TMPDIR/count) of 20 done"')],
  [
    'a test that fails the same way between different edits',
    ({ turn }) => (turn % 2 ? bash('false') : write('a.txt', `${turn}`)),
  ],
  [
    'a look at something slow, with a sleep between',
    (_, clock) => {
      clock.advance(10_000);
      return bash('sleep 0; echo pending');
    },
  ],
])('%s is left alone', async (_, script) => {
  const { card, requests } = await work((request, clock) => (request.turn < 14 ? script(request, clock) : finish()));
  expect(card.status).toBe('completed');
  expect(timesTold(requests.at(-1))).toBe(0);
});
