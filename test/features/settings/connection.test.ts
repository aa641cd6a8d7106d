// What Muster finds out by asking a provider: whether a model works, and what it is like.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listModels } from '../../../src/platform/models/listing.ts';
import { intercept, json, standAlone } from '../../support/addresses.ts';
import { events, keys, replyTo } from '../../support/formats.ts';
import { call, refuse, say } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const reading = call('read', { path: 'word.txt' });

test("the connection test is two steps of an agent's, and a failure of either shows in the provider's words", async () => {
  const world = await createWorld();
  world.configure({ providers: { local: world.model.provider({ efforts: ['high'] }) } });
  const muster = await world.open();
  await muster.changeAgent('main', { thinking_effort: 'high' });
  const tested = (...script) => {
    world.model.otherwise(script);
    return muster.call('testProvider', { name: 'local', body: { model: 'big' } });
  };
  expect(await tested(reading, say('lantern'))).toEqual({ ok: true, problem: null, models: ['big'] });
  const [first, second] = world.model.requests;
  expect(first.body).toMatchObject({ reasoning_effort: 'high', max_tokens: 8192 });
  expect(first.body.tools.map((tool) => tool.function.name)).toEqual(
    expect.arrayContaining(['read', 'delegate', 'verdict']),
  );
  // It must fit wherever a task does.
  expect(JSON.stringify(first.body).length).toBeLessThan(30_000);
  expect(second.messages.slice(2)).toMatchObject([
    { tool_calls: [{ id: 'call_0_0' }] },
    { tool_call_id: 'call_0_0', content: 'lantern' },
  ]);

  expect((await tested(refuse(400, 'tools.0: no such field'))).problem).toEqual({
    kind: 'refused',
    message: 'local/big refused the request (HTTP 400: tools.0: no such field).',
  });
  expect((await tested(reading, refuse(400, 'signature is missing'))).problem.message).toMatch(
    /with its result failed.*signature is missing/,
  );
  expect(await tested(say('<tool_call>read'))).toMatchObject({
    ok: false,
    problem: { message: expect.stringMatching(/only wrote "<tool_call>read".*tool parser/) },
  });
});

test('a cloud that is saved with an address stays that cloud', async () => {
  const world = await createWorld();
  const muster = await world.open();
  const body = { base_url: 'https://mine.openai.azure.com/openai/v1', api_key: 'made-up' };
  expect(await muster.call('saveProvider', { name: 'azure', body })).toMatchObject({
    type: 'azure',
    built_in: true,
    problem: null,
  });
  expect((await muster.call('testProvider', { name: 'azure', body: {} })).problem.message).toContain(
    "a deployment's name",
  );
  await expect(muster.call('saveProvider', { name: 'bedrock', body: { region: 'a.b/' } })).rejects.toThrow(
    'Give a region',
  );
});

test.each([
  [
    'anthropic',
    { data: [{ id: 'm', max_input_tokens: 500_000, max_tokens: 64_000 }] },
    { context: 500_000, max_output: 64_000 },
  ],
  [
    'google',
    { models: [{ name: 'models/m', inputTokenLimit: 900_000, outputTokenLimit: 8192 }] },
    { context: 900_000, max_output: 8192 },
  ],
  [
    'ollama',
    { data: [{ id: 'm', max_model_len: 32_768, pricing: { prompt: '1', completion: '1' } }] },
    { context: 32_768 },
  ],
  ['ollama', [{ id: 'm', context_window: 8192, context_length: 'many' }], { context: 8192 }],
  [
    'openrouter',
    { data: [{ id: 'm', context_length: 2_000_000, pricing: { prompt: '-1', completion: '-1' } }] },
    { context: 2_000_000 },
  ],
])("%s's list tells a model's sizes (%#)", async (name, list, facts) => {
  const env = { ...keys };
  await intercept(env, () => json(list));
  const { model } = await standAlone(`${name}/m`, undefined, { env });
  expect((await listModels(model.provider, env)).facts).toEqual({ m: facts });
});

test('a model that is newer than the price list gets its price and sizes from its provider, and keeps them when that is away', async () => {
  const world = await createWorld({ env: keys, config: { default_model: 'openrouter/new/model' } });
  writeFileSync(join(world.home, 'listed-models.json'), '{"cut');
  const listed = {
    id: 'new/model',
    context_length: 400_000,
    top_provider: { max_completion_tokens: 16_000 },
    pricing: { prompt: '0.000002', completion: '0.00001' },
  };
  let list = json({ data: [listed] });
  let answer = (request) => replyTo(request, { calls: [['finish', { summary: 'Done.' }]] });
  const requests = await intercept(world.env, (request) => (request.body ? answer(request) : list));
  const plan = (name: string) => ({ name, tasks: [{ key: name, budget: { max_cost_usd: 5 } }] });

  expect((await world.run(plan('first'))).first).toMatchObject({ status: 'completed', spent: { cost_usd: 0.0003 } });
  expect(requests.map(({ body }) => body?.max_tokens)).toEqual([undefined, 16_000]);

  list = json({}, 502);
  const usual = answer;
  answer = (request) => ({
    body: [...usual(request).body, ...events({ usage: { prompt_tokens: 100, cost: 0.0421 } }).body],
  });
  expect((await world.run(plan('second'))).second).toMatchObject({ status: 'completed', spent: { cost_usd: 0.0421 } });
  const muster = await world.open();
  expect(await muster.call('describeModel', { name: 'openrouter', query: { id: 'new/model' } })).toMatchObject({
    context: 400_000,
  });
});

test("a chat learns a local server's context before its first request", async () => {
  const world = await createWorld({ config: { default_model: 'ollama/small' } });
  const list = json({ data: [{ id: 'small', max_model_len: 24_000 }] });
  const requests = await intercept(world.env, (request) => (request.body ? replyTo(request) : list));
  await (await world.open()).message('Hello');
  expect(requests[1].body.max_tokens).toBe(6000);
});
