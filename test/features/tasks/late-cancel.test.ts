import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { createWorld } from '../../support/world.ts';

test('a cancel that comes just after the target has moved leaves the card landed, with its checks', async () => {
  const world = await createWorld();
  const muster = await world.open({ clock: new TestClock() });
  await muster.submit({ tasks: [{ key: 'card', run: 'touch new', checks: ['test -f new'] }] });
  await muster.settled();
  world.commit({ theirs: '' });

  const calls = muster.app.engine.features.merged('hostCalls');
  const { moveTarget } = calls;
  calls.moveTarget = async (...input) => {
    await moveTarget(...input);
    await muster.command('cancel', 'card');
  };
  await muster.command('land', 'card');
  await expect.poll(() => muster.events('card', 'LANDING_CANCELLED')).toHaveLength(1);
  await muster.until('card', {
    status: 'completed',
    landed: true,
    landing: { result: { commit: world.git('rev-parse', 'main'), checks: [{ command: 'test -f new', passed: true }] } },
  });
  expect(await muster.events('card', 'LANDED')).toHaveLength(1);
});
