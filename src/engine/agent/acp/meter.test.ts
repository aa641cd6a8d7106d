import { expect, test } from 'vitest';
import { ClaudeMessage, Meter } from './meter.ts';

const ended = (response: object, meter = new Meter()) => {
  meter.hearEnd(response);
  return [meter.usage.input, meter.usage.output];
};

test.each([
  ['apart', { inputTokens: 9000, cachedReadTokens: 180_000, cachedWriteTokens: 4000, outputTokens: 600 }, 193_000, 600],
  ['among the input', { inputTokens: 1000, cachedReadTokens: 900, outputTokens: 10, totalTokens: 1010 }, 1000, 10],
  [
    'apart, as are thoughts',
    { inputTokens: 100, cachedReadTokens: 900, outputTokens: 10, totalTokens: 1050 },
    1000,
    50,
  ],
  ['nonsense', { inputTokens: -5, cachedReadTokens: 'many', outputTokens: 10 }, 0, 10],
])('cached tokens that are %s count once', (_, usage, input, output) => {
  expect(ended({ usage })).toEqual([input, output]);
});

test("the counts by model hold what the program's own sub-agents used", () => {
  const model_usage = [100, 50].map((inputTokens) => ({ token_count: { inputTokens, cachedInputTokens: 1000 } }));
  expect(ended({ usage: { inputTokens: 100 }, _meta: { quota: { model_usage } } })).toEqual([2150, 0]);
});

test('a call that Claude Code tells of three times counts once, and a smaller total takes nothing away', () => {
  const meter = new Meter();
  const message = { id: 'one', model: 'claude-sonnet-4-5', usage: { input_tokens: 1000, output_tokens: 1 } };
  const heard = [
    { event: { message } },
    { event: { usage: { output_tokens: 100 } } },
    { message },
    { message: 'text' },
  ];
  expect(heard.map((each) => meter.hearClaude(ClaudeMessage.parse(each)))).toEqual([true, true, false, false]);
  expect([meter.listedMicros, ...ended({ usage: { inputTokens: 5 } }, meter)]).toEqual([4500, 1000, 100]);
});

test('the sizes of a context are an estimate, which the total replaces', () => {
  const meter = new Meter();
  for (const used of [1000, 1000, 1200]) meter.hearContext(used);
  expect(meter.usage).toMatchObject({ input: 2200, estimated: true });
  expect(ended({ usage: null }, meter)).toEqual([2200, 0]);
  expect(ended({ usage: { inputTokens: 1100, outputTokens: 100 } }, meter)).toEqual([1100, 100]);
});
