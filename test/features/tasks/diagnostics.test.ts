import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { call, never, refuse } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const HOUR = 3_600_000;

async function open({ slots = 0, diagnostics = {} } = {}) {
  const world = await createWorld({ config: { diagnostics } });
  const clock = new TestClock();
  const muster = await world.open({ clock, slots });
  const found = async (key = 'card') =>
    (await muster.task(key)).diagnostics.map(({ rule, severity }) => `${rule} ${severity}`);
  /** Does what a diagnostic offers, by the request that it names. */
  const act = async (name: string, key = 'card') => {
    const { request } = (await muster.task(key)).diagnostics
      .flatMap(({ actions }) => actions)
      .find(({ action }) => action === name);
    return (await muster.client.send(request.method, request.path)).json();
  };
  return { world, clock, muster, found, act };
}

test.each([
  ['stranded_in_triage', 8, 'stranded_triage_hours', { status: 'triage' }, [], ['specify', 'archive']],
  ['stranded_in_ready', 24, 'stranded_ready_hours', {}, ['start'], ['show_dispatcher', 'archive']],
  ['stuck_in_blocked', 48, 'stuck_blocked_hours', {}, ['start', 'block'], ['comment', 'unblock', 'archive']],
])(
  '%s warns at %d hours, is an error at twice and critical at seven times that',
  async (rule, hours, setting, fields, commands, actions) => {
    const { clock, muster, found, act } = await open();
    await muster.add('card', fields);
    for (const command of commands) await muster.command(command, 'card');
    const began = clock.now();
    let before: string[] = [];
    for (const [times, severity] of [
      [1, 'warning'],
      [2, 'error'],
      [7, 'critical'],
    ] as const) {
      const due = began + hours * times * HOUR;
      clock.advance(due - 1 - clock.now());
      expect(await found()).toEqual(before);
      expect((await muster.task('card')).recheck_at).toBe(new Date(due).toISOString());
      clock.advance(1);
      before = [`${rule} ${severity}`];
      expect(await found()).toEqual(before);
    }
    expect((await muster.task('card')).diagnostics[0].actions.map(({ action }) => action)).toEqual(actions);

    await muster.call('changeSettings', { body: { diagnostics: { [setting]: hours * 6.5 } } });
    expect(await found()).toEqual([`${rule} warning`]);
    await act('archive');
    expect(await muster.task('card')).toMatchObject({ archived: true, diagnostics: [], recheck_at: null });
    await muster.command('restore', 'card');
    expect(await found()).toEqual([]);
  },
);

test('specify, unblock and the state of the dispatcher are one request each', async () => {
  const { clock, muster, found, act } = await open();
  await muster.add('card', { status: 'triage' });
  clock.advance(8 * HOUR);
  expect(await act('specify')).toMatchObject({ status: 'backlog', diagnostics: [] });
  await muster.command('start', 'card');
  clock.advance(24 * HOUR);
  expect(await act('show_dispatcher')).toMatchObject({ slots: 0, queued: 1, workers: [], pauses: [] });
  await muster.command('block', 'card');
  clock.advance(48 * HOUR);
  expect(await act('unblock')).toMatchObject({ status: 'ready' });
  expect(await found()).toEqual([]);
});

test('the wait for a live parent is not counted, and the wait for a dead one counts from its death', async () => {
  const { clock, muster, found, act } = await open();
  const parent = await muster.add('parent');
  await muster.add('card', { after: [parent.id] });
  await muster.command('start', 'card');
  clock.advance(1000 * HOUR);
  expect(await found()).toEqual([]);

  await muster.command('archive', 'parent');
  clock.advance(48 * HOUR - 1);
  expect(await found()).toEqual(['dead_dependency error']);
  clock.advance(1);
  expect(await found()).toEqual(['dead_dependency error', 'stuck_in_blocked warning']);
  expect(await act('retry_parent')).toMatchObject({ key: 'parent', status: 'ready', archived: false });
  expect(await found()).toEqual([]);

  // Nor does that wait count once a person blocks the card.
  await muster.command('block', 'card');
  expect(await found()).toEqual([]);
  await muster.command('unblock', 'card');
  await muster.command('cancel', 'parent');
  expect(await act('drop_link')).toMatchObject({ status: 'ready', after: [], diagnostics: [] });
});

test('failures count across retries until the task completes', async () => {
  const { muster, found } = await open({ slots: 1 });
  await muster.add('card', { run: 'false', max_attempts: 1 });
  const seen = [];
  for (let attempts = 1; attempts <= 6; attempts++) {
    await muster.command(attempts === 1 ? 'start' : 'retry', 'card');
    await muster.until('card', { status: 'failed', attempts });
    seen.push((await found()).join());
  }
  expect(seen).toEqual(['', '', ...Array(3).fill('repeated_failures warning'), 'repeated_failures error']);
  await muster.change('card', { run: 'true' });
  await muster.command('retry', 'card');
  await muster.until('card', { status: 'completed', diagnostics: [] });
});

test('blocks by a person and by the agent are cycles, and waits for a provider are not', async () => {
  const { world, muster, found, act } = await open({ slots: 1 });
  let refusals = 3;
  world.model.on('card', [
    () => (refusals-- > 0 ? refuse(401) : call('block', { reason: 'first' })),
    call('block', { reason: 'second' }),
    never,
  ]);
  await muster.add('card');
  await muster.command('start', 'card');
  for (const [index, reason] of ['setup', 'setup', 'setup', 'human', 'human'].entries()) {
    await expect.poll(() => world.model.requests.length).toBe(index + 1);
    await muster.until('card', { waiting: { reason } });
    await muster.command('unblock', 'card');
  }
  await muster.command('block', 'card', { reason: 'third' });
  expect(await found()).toEqual([]);
  await muster.command('unblock', 'card');
  expect(await found()).toEqual(['block_unblock_cycling warning']);
  expect((await act('review_blocks')).items.map(({ data }) => data)).toEqual([
    { by: 'agent', reason: 'first' },
    { by: 'agent', reason: 'second' },
    { by: 'person', reason: 'third' },
  ]);
});
