import { APICallError } from '@ai-sdk/provider';
import { expect, test } from 'vitest';
import { classifyFailure } from './failure.ts';

const model = { name: 'x/big', provider: { name: 'x', baseUrl: 'http://127.0.0.1:9' } };
const now = Date.parse('2030-01-01T00:00:00Z');
const classify = (statusCode: number, responseBody = '', responseHeaders = {}) =>
  classifyFailure(
    new APICallError({ message: 'Failed', url: '', requestBodyValues: {}, statusCode, responseBody, responseHeaders }),
    model,
    now,
  );

test.each([
  [429, 'You exceeded your current quota', 'rate_limit'],
  [429, '{"code":"insufficient_quota"}', 'account'],
  [400, 'Your credit balance is too low', 'account'],
  [400, 'API key not valid', 'account'],
  [402, '', 'account'],
  [402, '{"limit_source":"openrouter_in_flight_budget"}', 'rate_limit'],
  [400, 'You have reached your specified workspace API usage limits', 'account'],
  [429, '{"error_code":"enforced_spend_limit_reached"}', 'account'],
  [429, 'Your prepayment credits are depleted.', 'account'],
  [403, '{"limit_source":"openrouter_guardrail_budget"}', 'account'],
  [403, 'The model requires moderation and your input was flagged', 'refused'],
  [400, 'prompt is too long', 'context_overflow'],
  [400, 'Model Not Exist', 'no_such_model'],
  [308, '', 'no_such_model'],
  [404, '', 'no_such_model'],
  [400, '', 'refused'],
  [500, '', 'transient'],
])('HTTP %i %s is %s', (status, body, kind) => {
  expect(classify(status, body).kind).toBe(kind);
});

test('overload inside a 200 stream is a rate limit', () => {
  expect(classifyFailure({ type: 'overloaded_error', message: 'Overloaded' }, model, now).kind).toBe('rate_limit');
});

test.each([
  [{ 'retry-after': '1.5' }, '', 1500],
  [{ 'retry-after': 'Tue, 01 Jan 2030 00:01:00 GMT' }, '', 60_000],
  [{ 'retry-after': '0' }, '', 1000],
  [{ 'retry-after': 'soon' }, '', undefined],
  [{}, '{"retryDelay": "7s"}', 7000],
])('waits as %j %s says', (headers, body, delay) => {
  expect(classify(429, body, headers).retryAfterMs).toBe(delay);
});
