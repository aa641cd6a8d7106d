import { expect, test } from 'vitest';
import { refuse } from '../support/model.ts';
import { createWorld } from '../support/world.ts';

test.each([
  [
    'anthropic',
    'anthropic',
    'claude-sonnet-4-5-20250929',
    'medium',
    { thinking: { type: 'enabled', budget_tokens: 8192 }, max_tokens: 32_000 },
  ],
  [
    'anthropic',
    'anthropic',
    'claude-opus-4-7',
    'xhigh',
    { thinking: { type: 'adaptive' }, output_config: { effort: 'xhigh' } },
  ],
  ['openai', 'openai', 'gpt-5', 'minimal', { reasoning: { effort: 'minimal' } }],
  ['mine', 'openai', 'declared', 'low', { reasoning: { effort: 'low' } }],
  ['google', 'google', 'gemini-2.5-pro', 'low', { generationConfig: { thinkingConfig: { thinkingBudget: 2048 } } }],
  [
    'google',
    'google',
    'gemini-3-pro-preview',
    'high',
    { generationConfig: { thinkingConfig: { thinkingLevel: 'high' } } },
  ],
  ['my.server', 'openai-compatible', 'declared', 'high', { reasoning_effort: 'high' }],
  ['openrouter', 'openai-compatible', 'openai/gpt-5', 'high', { reasoning: { effort: 'high' } }],
])('an effort reaches %s (%s) for %s in its own form', async (provider, type, id, effort, expected) => {
  const world = await createWorld({ env: { KEY: 'made-up' } });
  const models = { declared: { efforts: ['low', 'high'] } };
  world.configure({ providers: { [provider]: { type, base_url: world.model.url, api_key_env: 'KEY', models } } });
  world.model.otherwise(refuse(400));
  const muster = await world.open();
  await expect(muster.changeAgent('main', { model: { provider, id }, thinking_effort: 'extreme' })).rejects.toThrow(
    effort,
  );
  await muster.changeAgent('main', { model: { provider, id }, thinking_effort: effort });
  await muster.message('hello');
  expect(world.model.requests[0].body).toMatchObject(expected);
});

test('an effort that the model no longer supports is kept, and is not sent; a price that is set is charged', async () => {
  const world = await createWorld();
  const muster = await world.open();
  const describeBig = (big) => muster.call('saveProvider', { name: 'local', body: { models: { big } } });
  await describeBig({ efforts: ['High'] });
  await muster.changeAgent('main', { thinking_effort: 'high' });
  await describeBig({ efforts: null, price: { input: 100, output: 0 } });
  expect(await muster.changeAgent('main', { name: 'Renamed' })).toMatchObject({ thinking_effort: 'high' });
  await muster.submit({ tasks: [{ key: 'card' }] });
  expect((await muster.settled()).card.spent.cost_usd).toBe(0.01);
  expect(world.model.requests[0].body).not.toHaveProperty('reasoning_effort');
});
