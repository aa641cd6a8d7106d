// Where each provider's requests go, and what they carry to get in.
import { createHash, createHmac, verify } from 'node:crypto';
import { expect, test } from 'vitest';
import { resolveModel } from '../../../src/platform/models/catalog.ts';
import { describeProvider } from '../../../src/platform/models/provider.ts';
import { hasPrice } from '../../../src/platform/models/usage.ts';
import { json, standAlone } from '../../support/addresses.ts';
import { withBomAndCrlf } from '../../support/files.ts';
import { googleFile, keys, replyTo, serviceAccount } from '../../support/formats.ts';

const sources = (env = {}, providers = {}) => ({ providers, savedKeys: {}, env: { HOME: '/nonexistent', ...env } });

async function sent(name: string, env: object, providers = {}) {
  const { ask, requests } = await standAlone(name, (request) => replyTo(request), { env, providers });
  expect((await ask()).failure).toBeUndefined();
  return requests.at(-1);
}

const keysIn = (headers) =>
  Object.entries(headers)
    .filter(([name]) => /authorization|key/.test(name))
    .map((header) => header.join(': '));

test.each([
  [
    'anthropic/m',
    { ANTHROPIC_AUTH_TOKEN: 'k', ANTHROPIC_BASE_URL: 'https://gateway.test/api/anthropic/' },
    'https://gateway.test/api/anthropic/v1/messages',
    'authorization: Bearer k',
  ],
  [
    'anthropic/m',
    { ANTHROPIC_API_KEY: 'k', ANTHROPIC_BASE_URL: 'https://gateway.test/v1/me/anthropic' },
    'https://gateway.test/v1/me/anthropic/v1/messages',
    'x-api-key: k',
  ],
  [
    'anthropic/m',
    { ANTHROPIC_API_KEY: 'k', ANTHROPIC_BASE_URL: 'https://gateway.test/a/v1' },
    'https://gateway.test/a/v1/messages',
    'x-api-key: k',
  ],
  [
    'google/m',
    { GEMINI_API_KEY: 'k', GOOGLE_GEMINI_BASE_URL: 'https://gateway.test/gemini' },
    'https://gateway.test/gemini/v1beta/models/m:streamGenerateContent?alt=sse',
    'x-goog-api-key: k',
  ],
  [
    'openai/m',
    { OPENAI_API_KEY: 'k', OPENAI_BASE_URL: 'https://gateway.test/openai' },
    'https://gateway.test/openai/responses',
    'authorization: Bearer k',
  ],
  [
    'azure/m',
    { AZURE_OPENAI_API_KEY: 'k', AZURE_OPENAI_ENDPOINT: 'https://mine.openai.azure.com/' },
    'https://mine.openai.azure.com/openai/v1/responses',
    'api-key: k',
  ],
  [
    'azure/m',
    { AZURE_API_KEY: 'k', AZURE_OPENAI_ENDPOINT: 'https://mine.openai.azure.com/openai/responses?api-version=preview' },
    'https://mine.openai.azure.com/openai/v1/responses',
    'api-key: k',
  ],
  [
    'azure/m',
    { AZURE_OPENAI_AD_TOKEN: 'k', AZURE_RESOURCE_NAME: 'mine' },
    'https://mine.openai.azure.com/openai/v1/responses',
    'authorization: Bearer k',
  ],
  [
    'bedrock/m:0',
    { AWS_BEARER_TOKEN_BEDROCK: 'k', AWS_DEFAULT_REGION: 'eu-west-1' },
    'https://bedrock-runtime.eu-west-1.amazonaws.com/model/m%3A0/converse-stream',
    'authorization: Bearer k',
  ],
  [
    'vertex/m',
    { GOOGLE_VERTEX_API_KEY: 'k' },
    'https://aiplatform.googleapis.com/v1/publishers/google/models/m:streamGenerateContent?alt=sse',
    'x-goog-api-key: k',
  ],
  [
    'qwen/m',
    { DASHSCOPE_API_KEY: 'k' },
    'https://dashscope-intl.aliyuncs.com/compatible-mode/v1/chat/completions',
    'authorization: Bearer k',
  ],
  ['kimi/m', { MOONSHOT_API_KEY: 'k' }, 'https://api.moonshot.ai/v1/chat/completions', 'authorization: Bearer k'],
  ['glm/m', { ZHIPUAI_API_KEY: 'k' }, 'https://api.z.ai/api/paas/v4/chat/completions', 'authorization: Bearer k'],
])('%s with %j', async (name, env, url, key) => {
  const request = await sent(name, env);
  expect([request.url, ...keysIn(request.headers)]).toEqual([url, key]);
});

const aws = {
  AWS_ACCESS_KEY_ID: 'MADEUP',
  AWS_SECRET_ACCESS_KEY: 'made-up-secret',
  AWS_SESSION_TOKEN: 'made-up-token',
};

test("Bedrock's request is signed for its region, over what is really sent", async () => {
  const { url, headers, raw } = await sent(
    'bedrock/m',
    { ...aws, AWS_REGION: 'us-west-2' },
    { bedrock: { region: 'eu-west-1' } },
  );
  const [, scope, names, signature] = /Credential=MADEUP\/(\S+), SignedHeaders=(\S+), Signature=(\w+)/.exec(
    headers.authorization,
  );
  const sha = (text: string) => createHash('sha256').update(text).digest('hex');
  const { host, pathname } = new URL(url);
  const signed = names.split(';').map((name) => `${name}:${{ ...headers, host }[name]}\n`);
  const canonical = ['POST', pathname, '', signed.join(''), names, sha(raw)].join('\n');
  const steps = [...scope.split('/'), ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, sha(canonical)].join('\n')];
  expect(
    steps.reduce((key, step) => createHmac('sha256', key).update(step).digest(), 'AWS4made-up-secret').toString('hex'),
  ).toBe(signature);
  expect([scope.slice(9), headers['x-amz-security-token']]).toEqual([
    'eu-west-1/bedrock/aws4_request',
    'made-up-token',
  ]);
});

test('AWS credentials that are turned down are named, and not quoted', async () => {
  const refusal = json({ message: 'Expected made-up-token' }, 403, { 'x-amzn-errortype': 'InvalidSignatureException' });
  const { failure } = await (await standAlone('bedrock/m', refusal, { env: aws })).ask();
  expect(failure).toEqual({ kind: 'account', message: expect.stringMatching(/Expected \[key\].*AWS_ACCESS_KEY_ID/) });
});

test("a service account signs its own token for Claude in its project, and its file may be Windows's", async () => {
  const { login, publicKey } = serviceAccount();
  const GOOGLE_APPLICATION_CREDENTIALS = googleFile(withBomAndCrlf(JSON.stringify(login, null, 2)));
  const { url, headers } = await sent('vertex/claude-sonnet-5-5', {
    GOOGLE_APPLICATION_CREDENTIALS,
    CLOUD_ML_REGION: 'us-east5',
  });
  expect(url).toBe(
    'https://us-east5-aiplatform.googleapis.com/v1/projects/mine/locations/us-east5/publishers/anthropic/models/claude-sonnet-5-5:streamRawPredict',
  );
  const [head, claims, signature] = headers.authorization.slice('Bearer '.length).split('.');
  expect(verify('sha256', Buffer.from(`${head}.${claims}`), publicKey, Buffer.from(signature, 'base64url'))).toBe(true);
  expect(JSON.parse(Buffer.from(claims, 'base64url'))).toMatchObject({
    iss: login.client_email,
    scope: expect.stringContaining('cloud-platform'),
  });
});

const user = { type: 'authorized_user', client_id: 'id', client_secret: 'secret', refresh_token: 'made-up' };

test("a person's login gets one token for many calls, and one that has lapsed waits for them", async () => {
  const providers = { vertex: { credentials_file: googleFile({ ...user, quota_project_id: 'mine' }) } };
  const granting = (grant) => (request) =>
    request.url === 'https://oauth2.googleapis.com/token' ? grant : replyTo(request);
  const { ask, requests } = await standAlone(
    'vertex/gemini-3.8-flash',
    granting(json({ access_token: 'fresh', expires_in: 3600 })),
    { providers },
  );
  await ask();
  await ask();
  expect(requests.map(({ headers }) => [headers.authorization, headers['x-goog-user-project']])).toEqual([
    [undefined, undefined],
    ...Array(2).fill(['Bearer fresh', 'mine']),
  ]);
  expect(requests[1].url).toContain(
    'https://aiplatform.googleapis.com/v1/projects/mine/locations/global/publishers/google/',
  );

  const lapsed = await standAlone('vertex/gemini-3.8-flash', granting(json({ error: 'invalid_grant' }, 400)), {
    providers,
  });
  expect((await lapsed.ask()).failure).toEqual({
    kind: 'account',
    message: expect.stringMatching(/invalid_grant.*Renew.*key\.json/),
  });
});

test('Claude on Vertex with only a key says what it needs, and sends nothing', async () => {
  const { ask, requests } = await standAlone('vertex/claude-sonnet-5-5', undefined, { env: keys });
  expect([(await ask()).failure, requests]).toEqual([
    { kind: 'no_such_model', message: expect.stringContaining('credentials_file') },
    [],
  ]);
});

test.each([
  ['azure', () => ({ AZURE_API_KEY: 'k' }), /no valid address.*AZURE_OPENAI_ENDPOINT/],
  ['bedrock', () => ({ AWS_ACCESS_KEY_ID: 'MADEUP' }), /AWS_BEARER_TOKEN_BEDROCK.*AWS_SECRET_ACCESS_KEY/],
  ['bedrock', () => ({ ...aws, AWS_REGION: 'us east/1' }), /^AWS_REGION must be/],
  ['vertex', () => ({}), /GOOGLE_VERTEX_API_KEY.*GOOGLE_APPLICATION_CREDENTIALS/],
  [
    'vertex',
    () => ({ GOOGLE_APPLICATION_CREDENTIALS: '/nonexistent/key.json' }),
    /key\.json cannot be read \(ENOENT\)/,
  ],
  [
    'vertex',
    () => ({ GOOGLE_APPLICATION_CREDENTIALS: googleFile('{"private_key": hidden') }),
    /^(?!.*hidden).*holds no Google credentials/,
  ],
  ['vertex', () => ({ GOOGLE_APPLICATION_CREDENTIALS: googleFile(user) }), /names no project.*GOOGLE_CLOUD_PROJECT/],
])('%s says what it lacks (%#)', (name, env, problem) => {
  expect(describeProvider(name, sources(env())).problem?.toString()).toMatch(problem);
});

test.each(['qwen', 'kimi', 'glm', 'azure', 'bedrock', 'vertex'])(
  "a server of one's own that is called %s stays one, and gets no maker's key",
  (name) => {
    const baseUrl = 'http://127.0.0.1:8000/v1';
    expect(describeProvider(name, sources({ ...keys, ...aws }, { [name]: { base_url: baseUrl } }))).toEqual({
      name,
      type: 'openai-compatible',
      baseUrl,
    });
  },
);

test("a preset at its maker's other site keeps its key, and another server of a cloud's type gets no credentials", () => {
  const providers = {
    kimi: { base_url: 'https://api.moonshot.cn/v1' },
    other: { type: 'bedrock', base_url: 'https://gateway.test' },
  };
  expect(describeProvider('kimi', sources(keys, providers)).apiKey).toBe(keys.MOONSHOT_API_KEY);
  const { problem, credentials, apiKey } = describeProvider('other', sources({ ...keys, ...aws }, providers));
  expect([String(problem), credentials, apiKey]).toEqual([expect.stringContaining('has no key'), undefined, undefined]);
});

test.each([
  ['kimi/kimi-k3', 32_000, true],
  ['mine/kimi-k2.6', 32_000, true],
  ['glm/glm-5.3', 32_000, true],
  ['glm/glm-4.6v', 8192, true],
  ['qwen/qwen3.7-plus', 32_000, false],
  ['qwen/qwen-max', 8192, false],
  ['azure/gpt-6.1-sol', 32_000, true],
  ['bedrock/global.anthropic.claude-sonnet-5-5', 32_000, true],
  ['bedrock/us.amazon.nova-pro-v1:0', 8192, true],
  ['vertex/claude-sonnet-5-5', 32_000, true],
  ['vertex/gemini-3.8-flash', 32_000, true],
])('%s may write %i tokens, and has a price: %s', (name, maxOutput, isPriced) => {
  const model = resolveModel(name, sources(keys, { mine: { base_url: 'https://api.moonshot.cn/v1' } }));
  expect([model.maxOutput, hasPrice(model)]).toEqual([maxOutput, isPriced]);
});

test.each([1000, 1025, 4096])('a thinking budget stays inside an output limit of %i', async (maxOutput) => {
  const { ask, model, requests } = await standAlone('anthropic/claude-haiku-4-5', (request) => replyTo(request), {
    env: keys,
  });
  await ask({ model: { ...model, effort: 'high', maxOutput } });
  const { max_tokens, thinking } = requests[0].body;
  expect([max_tokens, thinking?.budget_tokens]).toEqual([maxOutput, { 1025: 1024, 4096: 2048 }[maxOutput]]);
});
