import { expect, test } from 'vitest';
import { call, refuse, say } from '../support/model.ts';
import { createWorld } from '../support/world.ts';

test('doctor offers to try the model, and with --model does', async () => {
  const world = await createWorld();
  const finding = async (...args: string[]) => {
    const { code, json } = await world.cli('doctor', '--json', ...args);
    return [code, json.checks.find(({ name }) => name === 'model').message];
  };
  expect(await finding()).toEqual([0, expect.stringContaining('--model')]);
  expect(world.model.requests).toEqual([]);

  world.model.otherwise([call('read', { path: 'word.txt' }), say('lantern')]);
  expect(await finding('--model')).toEqual([0, expect.stringContaining('local/big called a tool')]);
  expect(await finding('--model', 'local/maker/other')).toEqual([0, expect.stringContaining('price is unknown')]);
  expect(world.model.requests.map(({ body }) => body.model)).toEqual(['big', 'big', 'maker/other', 'maker/other']);

  world.model.otherwise(refuse(400, 'thinking.type: Field required'));
  expect(await finding('--model', 'local/big')).toEqual([1, expect.stringContaining('thinking.type: Field required')]);
  expect(await finding('--model', 'locl/big')).toEqual([1, expect.stringContaining('Did you mean "local"')]);
  expect(await finding('--model', 'big')).toEqual([1, expect.stringContaining('provider/id')]);
});
