import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LOOK_EVERY_MS } from '../../../src/features/keep-awake/feature.ts';
import { inhibitSleep } from '../../../src/features/keep-awake/inhibitor.ts';
import { TestClock } from '../../support/clock.ts';
import { temporaryFolder } from '../../support/files.ts';
import { call, gate, refuse } from '../../support/model.ts';
import { standInFor } from '../../support/stand-in.ts';
import { createWorld } from '../../support/world.ts';

async function watched(config = {}) {
  const inhibitor = standInFor('systemd-inhibit', 'shift 3; echo >"$0.held"; "$@"; rm "$0.held"');
  const world = await createWorld({ config, env: { PATH: inhibitor.PATH } });
  const clock = new TestClock();
  const muster = await world.open({ clock });
  async function isHeldAtNextLook() {
    clock.advance(LOOK_EVERY_MS);
    await expect.poll(() => clock.hasTimerIn(LOOK_EVERY_MS)).toBe(true);
    return existsSync(`${inhibitor.path}.held`);
  }
  return { world, muster, inhibitor, isHeldAtNextLook };
}

test('the machine is kept awake while a task works, unless that is turned off, and not for one that needs a person', async () => {
  const { world, muster, isHeldAtNextLook } = await watched();
  const held = gate();
  world.model.on('a', [held.thenReply(call('block', { reason: 'Which one?' }))]);
  expect(await isHeldAtNextLook()).toBe(false);
  await muster.submit({ tasks: [{ key: 'a' }] });
  await world.model.asked('a');
  expect(await isHeldAtNextLook()).toBe(true);
  world.configure({ keep_awake: false });
  expect(await isHeldAtNextLook()).toBe(false);
  world.configure({ keep_awake: true });
  expect(await isHeldAtNextLook()).toBe(true);
  held.open();
  await muster.until('a', { status: 'blocked' });
  expect(await isHeldAtNextLook()).toBe(false);
});

test('so it is while a task waits on a timer, until its board is paused or Muster stops', async () => {
  const { world, muster, inhibitor, isHeldAtNextLook } = await watched();
  world.model.on('a', () => refuse(429, 'Slow down', { 'retry-after': '600' }));
  await muster.submit({ tasks: [{ key: 'a' }] });
  await muster.until('a', { waiting: { until: expect.any(String) } });
  expect(await isHeldAtNextLook()).toBe(true);
  for (const paused of [true, false]) {
    await muster.call('changeBoard', { id: muster.board.id, body: { paused } });
    expect(await isHeldAtNextLook()).toBe(!paused);
  }
  await muster.close();
  expect(existsSync(`${inhibitor.path}.held`)).toBe(false);
});

test('where a lock on sleep is refused, one on idleness is taken, and a refusal of both is told', async () => {
  const denial = '{ echo "Failed to inhibit: Access denied" >&2; exit 1; }';
  const some = standInFor('systemd-inhibit', `[ "$1" = --what=idle ] || ${denial}; shift 3; exec "$@"`);
  const { inhibitor } = await inhibitSleep({ PATH: some.PATH });
  expect(inhibitor.isHeld()).toBe(true);
  await inhibitor.release();
  expect(inhibitor.isHeld()).toBe(false);
  expect(await inhibitSleep({ PATH: standInFor('systemd-inhibit', denial).PATH })).toEqual({
    refusal: 'systemd-inhibit: Failed to inhibit: Access denied',
  });
  expect(await inhibitSleep({ PATH: temporaryFolder() })).toEqual({});
});
