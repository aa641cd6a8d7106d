// Gemini and Claude on Vertex AI, in their makers' formats at Google Cloud's addresses.

import type { LanguageModelV3 } from '@ai-sdk/provider';
import type { AuthClient } from 'google-auth-library';
import { wordsOf } from '../../contract/errors.ts';
import type { Env } from '../config/home.ts';
import { Memo } from '../memo.ts';
import { proxiedFetch } from '../network/proxy.ts';
import type { Model } from './catalog.ts';
import type { GoogleLogin } from './clouds.ts';
import { ErrorAnswer } from './error-answer.ts';
import { KnownFailure } from './failure.ts';
import { say } from './phrases.ts';
import { keyHeader } from './provider.ts';
import type { Wire } from './wire.ts';

const TOKEN_TIMEOUT_MS = 30_000;
/** Each keeps its token until that runs out. */
const logins = new WeakMap<Env, Memo>();

async function logIn(login: GoogleLogin, env: Env): Promise<AuthClient> {
  const { JWT, UserRefreshClient } = await import('google-auth-library');
  if (login.type === 'authorized_user') {
    const transporterOptions = { fetchImplementation: await proxiedFetch(env), timeout: TOKEN_TIMEOUT_MS };
    const client = new UserRefreshClient({ transporterOptions });
    client.fromJSON(login);
    return client;
  }
  const client = new JWT({ scopes: 'https://www.googleapis.com/auth/cloud-platform' });
  client.fromJSON(login);
  // A service account signs its own token, with no request.
  client.useJWTAccessWithScope = true;
  return client;
}

async function headersFor({ provider }: Model, env: Env): Promise<Record<string, string>> {
  const login = provider.credentials?.google;
  if (!login) return keyHeader(provider);
  const known = logins.get(env) ?? new Memo(10);
  logins.set(env, known);
  try {
    const client = await known.of(Object.values(login), () => logIn(login, env));
    return Object.fromEntries(await client.getRequestHeaders());
  } catch (error) {
    const { response } = error as { response?: { status: number; data: unknown } };
    if (response && (response.status >= 500 || response.status === 429))
      throw new ErrorAnswer(response.status, {}, JSON.stringify(response.data));
    if (response || login.type === 'service_account') throw new KnownFailure('account', wordsOf(error));
    throw new KnownFailure('unreachable', say.noGoogleToken({ cause: wordsOf(error) }));
  }
}

export async function vertexClient(model: Model, { env, fetch }: Wire): Promise<LanguageModelV3> {
  const { baseUrl, project, region, credentials } = model.provider;
  // A key belongs to one project, so its address names none.
  const root = credentials ? `${baseUrl}/projects/${project}/locations/${region}` : baseUrl;
  const headers = await headersFor(model, env);
  if (!model.id.startsWith('claude')) {
    const { GoogleGenerativeAILanguageModel } = await import('@ai-sdk/google/internal');
    return new GoogleGenerativeAILanguageModel(model.id, {
      provider: 'google.vertex.chat',
      baseURL: `${root}/publishers/google`,
      headers,
      fetch,
      generateId: () => '',
    });
  }
  if (!credentials) throw new KnownFailure('no_such_model', say.vertexNeedsCredentials({ id: model.id }), true);
  const { AnthropicMessagesLanguageModel } = await import('@ai-sdk/anthropic/internal');
  return new AnthropicMessagesLanguageModel(model.id, {
    provider: 'anthropic.messages',
    baseURL: root,
    headers,
    fetch,
    buildRequestUrl: () => `${root}/publishers/anthropic/models/${model.id}:streamRawPredict`,
    transformRequestBody: ({ model: _, ...body }) => ({ ...body, anthropic_version: 'vertex-2023-10-16' }),
    supportsStrictTools: false,
  });
}
