import { expect, test } from 'vitest';
import { presets } from '../../../contract/outside.ts';
import { failureOf } from './failure.ts';

const [claude, codex] = presets.map(({ acp }) => acp);
const now = new Date(2030, 11, 30, 17, 0).getTime();
const MINUTE = 60_000;

const rejection = (message: string, data?: object, code = -32_603) => Object.assign(new Error(message), { code, data });
const ofClaude = (message: string, errorKind: string) => rejection(`Internal error: ${message}`, { errorKind });
const ofCodex = (message: string) => rejection('Internal error', { message, codexErrorInfo: 'usageLimitExceeded' });

test.each([
  ['transient', ofClaude('API Error: 502 Bad gateway. This is a server-side issue', 'server_error')],
  ['transient', ofClaude('API Error: 500 The api key service is down', 'server_error')],
  ['transient', new Error('unexpected status 502 Bad Gateway: Bad thing, url: http://127.0.0.1:40429/responses')],
  ['transient', new Error('stream disconnected before completion: stream closed before response.completed')],
  ['unreachable', ofClaude('API Error: Connection refused (ECONNREFUSED)', 'server_error')],
  ['unreachable', new Error('stream disconnected before completion: Connection refused (os error 111)')],
  ['rate_limit', ofClaude('API Error: 529 Overloaded.', 'server_error')],
  ['rate_limit', ofClaude('API Error: Request rejected (429) · Slow', 'rate_limit')],
  ['rate_limit', new Error('exceeded retry limit, last status: 429 Too Many Requests')],
  ['rate_limit', rejection('Slow down', undefined, 429)],
  ['account', ofClaude('Credit balance is too low', 'billing_error')],
  ['account', ofCodex('Quota exceeded. Check your plan and billing details.')],
  ['account', rejection('Authentication required', undefined, -32_000)],
  ['no_such_model', ofClaude("There's an issue with the selected model (x).", 'model_not_found')],
  ['context_overflow', ofClaude('Prompt is too long', 'invalid_request')],
  ['refused', ofClaude('API Error: 400 Bad', 'unknown')],
  ['refused', new Error('{"error":{"type":"invalid_request_error"}}')],
  ['bad_reply', new Error('{"error":{"message":"Bad thing"}}')],
  ['bad_reply', new Error('Cannot write: disk quota exceeded')],
])('%s: %s', (kind, error) => {
  expect(failureOf(error, claude, now).kind).toBe(kind);
});

test.each([
  [ofCodex('You’ve hit your usage limit. Purchase more credits or try again at 7:04 PM.'), 125 * MINUTE],
  [ofCodex('You’ve hit your usage limit. Try again at 12:30 AM.'), 451 * MINUTE],
  [ofCodex('You’ve hit your usage limit. Try again at Dec 31st, 2030 5:00 PM.'), 1441 * MINUTE],
  [ofCodex('You’ve hit your usage limit. Try again at 4:58 PM.'), undefined],
  [ofCodex('You’ve hit your usage limit. Try again in 1 day 2 hours 3 minutes.'), 1563 * MINUTE],
  [new Error('Rate limit reached. Please try again in 11.054s.'), 11_054],
  [ofClaude("You're out of usage credits · resets 6pm (UTC)", 'rate_limit'), 61 * MINUTE],
  [ofClaude("You've hit your weekly limit · resets Jan 1, 5pm (UTC)", 'rate_limit'), 2881 * MINUTE],
  [rejection('Quota exceeded', { resetsAt: new Date(now + 5000).toISOString() }, -32_003), 5000],
  [rejection('Quota exceeded', { resetsAt: '2099-01-01T00:00:00Z' }, -32_003), 8 * 1440 * MINUTE],
])('a stated end is waited for: %s', (error, retryAfterMs) => {
  expect(failureOf(error, codex, now)).toMatchObject({ kind: 'rate_limit', retryAfterMs });
});

test('the advice on logging in names what would work here', () => {
  const advice = (acp) => String(failureOf(rejection('Authentication required', undefined, -32_000), acp, now).message);
  expect(advice(codex)).toMatch(/"codex login".*OPENAI_API_KEY set\. Then/);
  expect(advice({ ...codex, env: ['CODEX_API_KEY'] })).toContain('does not pass on OPENAI_API_KEY');

  const { platform } = process;
  Object.defineProperty(process, 'platform', { value: 'darwin' });
  try {
    expect(advice(claude)).toMatch(/Keychain.*"claude setup-token".*CLAUDE_CODE_OAUTH_TOKEN/);
  } finally {
    Object.defineProperty(process, 'platform', { value: platform });
  }
});
