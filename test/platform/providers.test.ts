// The wire formats, against a mock that was written by other people.
import { LLMock } from '@copilotkit/aimock';
import { expect, onTestFinished, test } from 'vitest';
import { buildPrompt } from '../../src/engine/agent/request.ts';
import { resolveModel } from '../../src/platform/models/catalog.ts';
import { effortSettings } from '../../src/platform/models/efforts.ts';
import { call, ending, refuse } from '../support/model.ts';
import { createWorld } from '../support/world.ts';

const toolCall = (name: string, input: object) => ({ toolCalls: [{ name, arguments: JSON.stringify(input) }] });

async function startMock() {
  const mock = new LLMock({ port: 0, chunkSize: 7 });
  mock.on({ toolResultContains: '你好, world' }, toolCall('finish', { summary: 'Greeted.' }));
  mock.on({ toolResultContains: 'Wrote' }, toolCall('bash', { command: 'cat hello.txt' }));
  mock.on({ hasToolResult: false }, toolCall('write', { path: 'hello.txt', content: '你好, world' }));
  await mock.start();
  onTestFinished(() => mock.stop());
  return mock;
}

const providers = [
  ['anthropic/claude-sonnet-4-5', '/v1/messages', (url) => ({ ANTHROPIC_API_KEY: 'made-up', ANTHROPIC_BASE_URL: url })],
  ['openai/gpt-5', '/v1/responses', (url) => ({ OPENAI_API_KEY: 'made-up', OPENAI_BASE_URL: url })],
  [
    'google/gemini-2.5-pro',
    ':streamGenerateContent',
    (url) => ({ GEMINI_API_KEY: 'made-up', GOOGLE_GEMINI_BASE_URL: url }),
  ],
  ['azure/gpt-5', '/openai/v1/responses', (url) => ({ AZURE_OPENAI_API_KEY: 'made-up', AZURE_OPENAI_ENDPOINT: url })],
  [
    'bedrock/global.anthropic.claude-sonnet-5-5',
    '/converse-stream',
    (url) => ({ AWS_ACCESS_KEY_ID: 'MADEUP', AWS_SECRET_ACCESS_KEY: 'made-up', AWS_ENDPOINT_URL_BEDROCK_RUNTIME: url }),
  ],
  ['local/big', '/v1/chat/completions', () => ({})],
] as const;

test.each(providers)('%s completes a task with tools, after a 429', async (model, path, variables) => {
  const mock = await startMock();
  mock.nextRequestError(429, { message: 'Rate limit reached', type: 'rate_limit_error' });
  const world = await createWorld({ env: variables(mock.url) });
  const local = {
    type: 'openai-compatible',
    base_url: `${mock.url}/v1`,
    models: { big: { context: 128_000, price: { input: 1, output: 1 } } },
  };
  world.configure({ default_model: undefined, providers: model === 'local/big' ? { local } : undefined });

  const file = world.planFile({ tasks: [{ key: 'greet', checks: ['grep 你好 hello.txt'] }] });
  const { code, json, stderr } = await world.cli('run', file, '--model', model, '--json');
  expect(json.tasks).toMatchObject([{ status: 'completed', attempts: 1, result: 'Greeted.' }]);
  expect(json.tasks[0].spent.cost_usd).toBeGreaterThan(0);
  expect(code).toBe(0);
  expect(stderr).toContain('is paused until');
  expect(mock.getRequests().map((request) => request.path)).toEqual(Array(4).fill(expect.stringContaining(path)));
});

test("Anthropic's requests mark the prompt for caching", async () => {
  const world = await createWorld({ env: { ANTHROPIC_API_KEY: 'made-up' } });
  world.configure({
    providers: { anthropic: { base_url: world.model.url } },
    default_model: 'anthropic/claude-sonnet-4-5',
  });
  world.model.otherwise(refuse(401));
  await world.run({ tasks: [{ key: 'card' }] });
  const [{ body, headers }] = world.model.requests;
  expect(headers['x-api-key']).toBe('made-up');
  expect(body.system.at(-1).cache_control).toEqual({ type: 'ephemeral' });
  expect(body.messages.at(-1).content.at(-1).cache_control).toEqual({ type: 'ephemeral' });
});

test("a maker's key is not sent to another server of the same type", async () => {
  const world = await createWorld({ env: { OPENAI_API_KEY: 'made-up' } });
  await world.run({ tasks: [{ key: 'card' }] });
  expect(world.model.requests[0].headers.authorization).toBeUndefined();
});

async function twoSteps(name: string, firstReply) {
  const world = await createWorld({ env: { KEY: 'made-up' } });
  const big = { price: { input: 0, output: 0, cache_write: 1000 } };
  world.configure({
    providers: { [name]: { ...world.model.provider(big), api_key_env: 'KEY' } },
    default_model: `${name}/big`,
  });
  world.model.on('card', [firstReply]);
  const { card } = await world.run({ tasks: [{ key: 'card' }] });
  return { card, reply: world.model.requests.at(-1).messages[2], requests: world.model.requests };
}

test('DeepSeek gets its reasoning field back even when there was none', async () => {
  expect((await twoSteps('deepseek', call('list_agents', {}))).reply.reasoning_content).toBe('');
});

test('OpenRouter gets its signed reasoning back, and its cache writes are charged', async () => {
  const piece = { type: 'reasoning.text', index: 0 };
  const { card, reply } = await twoSteps('openrouter', (request) => {
    for (const part of [{ text: 'Let ' }, { text: 'me.' }, { signature: 'signed' }])
      request.send({ reasoning: part.text, reasoning_details: [{ ...piece, ...part }] });
    const usage = { prompt_tokens: 100, completion_tokens: 1, prompt_tokens_details: { cache_write_tokens: 50 } };
    return [call('list_agents', {}), ending({ usage })];
  });
  expect(reply.reasoning_details).toEqual([{ ...piece, text: 'Let me.', signature: 'signed' }]);
  expect(card.spent.cost_usd).toBe(0.05);
});

test('a reply that the provider broke off is asked for again', async () => {
  const reasons = ['insufficient_system_resource', 'tool_calls'];
  const { requests } = await twoSteps('deepseek', () => [call('list_agents', {}), ending({ reason: reasons.shift() })]);
  expect(requests.map(({ turn }) => turn)).toEqual([0, 0, 1]);
});

test('thinking that is bound to the conversation is not sent after a summary has replaced that', () => {
  const modelOf = (id: string) =>
    resolveModel(`anthropic/${id}`, { providers: {}, savedKeys: {}, env: { ANTHROPIC_API_KEY: 'k' } });
  const thoughtsSentTo = (model) => {
    const reply = (text) => ({ role: 'assistant', model: model.name, parts: [{ type: 'reasoning', text }] });
    const entries = [reply('before'), { role: 'summary', text: '', keepFrom: 0 }, reply('after')].map(
      (message, seq) => ({ seq, message, calls: [] }),
    );
    return JSON.stringify(buildPrompt({ entries }, model)).match(/(?<="reasoning","text":")\w+/g);
  };
  expect(thoughtsSentTo(modelOf('claude-sonnet-5-5'))).toEqual(['after']);
  expect(thoughtsSentTo(modelOf('claude-opus-4-7'))).toEqual(['before', 'after']);
  expect(effortSettings(modelOf('claude-sonnet-5-5')).options).toEqual({
    thinking: { type: 'adaptive', display: 'summarized', blockBinding: { prefixMismatchBehavior: 'drop_block' } },
  });
});
