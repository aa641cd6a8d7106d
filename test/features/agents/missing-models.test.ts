import { expect, test } from 'vitest';
import { call, say } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

async function checker() {
  const world = await createWorld();
  const muster = await world.open();
  async function isMissing() {
    await muster.call('checkModels');
    return (await muster.call('getAgent', { id: 'main' })).model_missing;
  }
  return { world, muster, isMissing };
}

test.each([
  ['big-20260101', false],
  ['big:latest', false],
  ['big-2', true],
])('where %s is listed, big is missing: %s', async (listed, expected) => {
  const { world, isMissing } = await checker();
  world.model.models.splice(0, 1, listed);
  expect(await isMissing()).toBe(expected);
});

test('a provider that is down marks nothing, and neither does one that serves a model without listing it', async () => {
  const { world, muster, isMissing } = await checker();
  world.model.models.pop();
  world.model.goDown();
  expect(await isMissing()).toBe(false);
  await world.model.comeUp();
  expect(await isMissing()).toBe(true);
  world.model.otherwise([call('read', { path: 'word.txt' }), say('lantern')]);
  await muster.call('testProvider', { name: 'local', body: { model: 'big' } });
  expect(await isMissing()).toBe(false);
});

test('`muster agent list` marks it', async () => {
  const world = await createWorld();
  world.model.models.pop();
  expect((await world.cli('agent', 'list')).stdout).toContain('Cannot start: local does not list the model "big"');
});
