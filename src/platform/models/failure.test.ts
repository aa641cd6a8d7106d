import { APICallError, InvalidArgumentError, TypeValidationError } from '@ai-sdk/provider';
import { expect, test } from 'vitest';
import { ErrorAnswer } from './error-answer.ts';
import { classifyFailure } from './failure.ts';

const model = { name: 'x/big', provider: { name: 'x', baseUrl: 'http://127.0.0.1:9' } };
const now = Date.parse('2030-01-01T00:00:00Z');
const classify = (status: number, body = '', headers = {}) =>
  classifyFailure(new ErrorAnswer(status, headers, body), model, now);
const error = (message: string, code?: string | number) => JSON.stringify({ error: { message, code } });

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
  [403, 'The model requires moderation and your input was flagged', 'declined'],
  [400, 'prompt is too long', 'context_overflow'],
  [400, 'Model Not Exist', 'no_such_model'],
  [308, '', 'no_such_model'],
  [404, '', 'no_such_model'],
  [400, '', 'refused'],
  [500, '', 'transient'],
  [502, '<html><title>Bad gateway</title>', 'transient'],

  // DashScope, Zhipu and Kimi
  [
    429,
    error(
      'You exceeded your current quota. See https://help.aliyun.com/zh/model-studio/error-code#token-limit',
      'insufficient_quota',
    ),
    'rate_limit',
  ],
  [429, error('Allocated quota exceeded, please increase your quota limit.', 'insufficient_quota'), 'rate_limit'],
  [429, error('Free allocated quota exceeded.', 'insufficient_quota'), 'account'],
  [400, error('Access denied, please make sure your account is in good standing.', 'Arrearage'), 'account'],
  [400, error('Range of input length should be [1, 129024]', 'invalid_parameter_error'), 'context_overflow'],
  [400, error('Range of max_tokens should be [1, 8192]', 'invalid_parameter_error'), 'no_such_model'],
  [400, error('Input data may contain inappropriate content.', 'data_inspection_failed'), 'declined'],
  [400, error('Prompt exceeds max length', '1261'), 'context_overflow'],
  [400, error('Prompt 超长', '1261'), 'context_overflow'],
  [429, error('您的账户已欠费，请充值后重试。', '1113'), 'account'],
  [429, error('Usage limit reached for 5 hour.', '1308'), 'rate_limit'],
  [400, error('系统检测到输入或生成内容可能包含不安全或敏感内容', '1301'), 'declined'],
  [429, error('Your account is suspended', 'exceeded_current_quota_error'), 'account'],

  // A 429 that no wait ends, and its neighbours that pass
  [
    429,
    error('Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 34307.'),
    'context_overflow',
  ],
  [429, error('Rate limit reached on tokens per min (TPM): Limit 30000, Used 24941, Requested 5385.'), 'rate_limit'],
  [
    429,
    error('Quota exceeded for metric: free_tier_requests, limit: 0, model: pro. Please retry in 5s.'),
    'no_such_model',
  ],
  [429, error('Quota exceeded for metric: free_tier_requests, limit: 10, model: pro.'), 'rate_limit'],
  [429, '{"metadata": {"quota_limit_value": "0"}}', 'no_such_model'],
  [400, error('Please reduce the length of the messages or completion.'), 'context_overflow'],

  // The clouds
  [429, '{"message":"Too many tokens, please wait before trying again."}', 'rate_limit'],
  [403, '{"message":"The security token included in the request is expired"}', 'account'],
  [400, '{"message":"The provided model identifier is invalid."}', 'no_such_model'],
  [400, '{"message":"Input is too long for requested model."}', 'context_overflow'],
  [400, error('The response was filtered', 'content_filter'), 'declined'],

  // What would fail the same way each time is no outage, whatever its status
  [500, error('Failed to parse tool call arguments as JSON', 500), 'bad_reply'],
  [500, error("error parsing tool call: raw='{'"), 'bad_reply'],
  [400, error('Failed to call a function.', 'tool_use_failed'), 'bad_reply'],
  [500, error('tools param requires --jinja flag', 500), 'no_such_model'],
  [400, error('"auto" tool choice requires --enable-auto-tool-choice'), 'no_such_model'],
  [500, '{"error":"model requires more system memory (9 GiB) than is available"}', 'no_such_model'],
  [500, error('Jinja Exception: Conversation roles must alternate', 500), 'refused'],
  [501, '', 'no_such_model'],
  [400, error('max_tokens: 32000 > 8192, which is the maximum allowed'), 'no_such_model'],
  [400, error("'max_tokens' is too large: 8192. This model's maximum context length is 9000"), 'context_overflow'],

  // Errors with status 200
  [200, error('该模型当前访问量过大，请您稍后再试', '1305'), 'rate_limit'],
  [200, error('Provider returned error', 502), 'transient'],
  [200, '{"code":401,"msg":"token expired or incorrect","success":false}', 'account'],
  [200, '{"base_resp":{"status_code":1008,"status_msg":"insufficient balance"}}', 'account'],
  [200, '{"error":"Unexpected endpoint or method. (POST /chat/completions)"}', 'no_such_model'],
  [200, error('Something odd'), 'bad_reply'],
  [200, '{"status":"ok"}', 'no_such_model'],
])('HTTP %i %s is %s', (status, body, kind) => {
  expect(classify(status, body).kind).toBe(kind);
});

test.each([
  [{ type: 'overloaded_error', message: 'Overloaded' }, 'rate_limit'],
  [{ type: 'api_error', message: 'Internal server error' }, 'transient'],
  [{ type: 'error', error: { code: 'context_length_exceeded', message: 'Too much' } }, 'context_overflow'],
  [{ code: 400, message: 'No' }, 'refused'],
  // Anthropic's SDK gives status 500 to any error that begins a stream.
  [
    new APICallError({
      message: '',
      url: '',
      requestBodyValues: {},
      statusCode: 500,
      responseBody: '{"type":"invalid_request_error"}',
    }),
    'refused',
  ],
  [Object.assign(new Error('other side closed'), { code: 'UND_ERR_SOCKET' }), 'transient'],
  [Object.assign(new AggregateError([]), { code: 'ECONNREFUSED' }), 'unreachable'],
  [Object.assign(new Error('self-signed'), { code: 'DEPTH_ZERO_SELF_SIGNED_CERT' }), 'no_such_model'],
  [
    new InvalidArgumentError({
      argument: 'effort',
      message: 'No',
      cause: new TypeValidationError({ value: 1, cause: '' }),
    }),
    'refused',
  ],
  [new TypeValidationError({ value: 'ECONNREFUSED', cause: '' }), 'bad_reply'],
  [new TypeError('x is not a function'), 'bad_reply'],
])('%o is %s', (thrown, kind) => {
  expect(classifyFailure(thrown, model, now).kind).toBe(kind);
});

test.each([
  ['[{"error":{"message":"Bad field."}}]', 'Bad field.'],
  ['{"object":"error","message":"Bad field."}', 'Bad field.'],
  ['{"detail":[{"loc":["body","tools"],"msg":"Extra inputs"}]}', 'Extra inputs: body.tools'],
  [
    '{"error":{"message":"Provider returned error","metadata":{"raw":"Bad field."}}}',
    'Provider returned error: Bad field.',
  ],
  ['<html><head><title>400 Bad Request</title>', '400 Bad Request'],
])("the provider's own words are taken from %s", (body, words) => {
  expect(String(classify(400, body).message)).toBe(`x/big refused the request (HTTP 400: ${words}).`);
});

test.each([
  [{ 'retry-after': '1.5' }, '', 1500],
  [{ 'retry-after': 'Tue, 01 Jan 2030 00:01:00 GMT' }, '', 60_000],
  [{ 'retry-after': '0' }, '', 1000],
  [{ 'retry-after': 'soon' }, '', undefined],
  [{ 'retry-after': '2' }, 'Please try again in 11.054s', 2000],
  [{}, '{"retryDelay": "7s"}', 7000],
  [{}, 'Please try again in 11.054s. Visit the site.', 11_054],
  [{}, 'Please try again in 799ms.', 799],
  [{}, 'Please try again in 1h2m3.5s.', 3_723_500],
  [{}, 'Please retry in 59.44s.', 59_440],
  [{}, 'Please retry after 20 seconds.', 20_000],
  [{}, 'Try again in 2 minutes and 5 seconds', 125_000],
  [{}, 'Please wait 30 seconds before retrying.', 30_000],
  [{}, '请 5 秒后重试', 5000],
  [{}, 'Try again in 900 days', 7 * 86_400_000],
  [{}, 'Limit of 3 requests in 60 seconds. Try again in 2 sessions.', undefined],
  [
    { 'x-ratelimit-remaining-tokens': '0', 'x-ratelimit-reset-tokens': '6m0s', 'x-ratelimit-reset-requests': '9h' },
    '',
    360_000,
  ],
  [{ 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(now + 4000) }, '', 4000],
])('waits as %j %s says', (headers, body, delay) => {
  expect(classify(429, body, headers).retryAfterMs).toBe(delay);
});
