// Asks a provider which models it has.
import { APICallError } from '@ai-sdk/provider';
import { z } from 'zod';
import type { ProviderType } from '../../contract/config.ts';
import type { Env } from '../config/home.ts';
import { proxiedFetch } from '../network/proxy.ts';
import type { Provider } from './catalog.ts';
import { classifyFailure, type ModelFailure } from './failure.ts';

const TIMEOUT_MS = 20_000;
const MOST_PAGES = 100;

interface Listing {
  headers(key: string): Record<string, string>;
  query: Record<string, string>;
  /** The parameter that asks for the page after a given one. */
  cursor: string;
  page: z.ZodType<{ ids: string[]; next?: string | null }>;
}

const dataPage = z
  .object({
    // Ollama sends null while it has no model.
    data: z.array(z.object({ id: z.string() })).nullable(),
    has_more: z.boolean().optional(),
    last_id: z.string().nullish(),
  })
  .transform(({ data, has_more, last_id }) => ({
    ids: data?.map(({ id }) => id) ?? [],
    next: has_more ? (last_id ?? data?.at(-1)?.id) : undefined,
  }));

const openAi: Listing = {
  headers: (key) => ({ authorization: `Bearer ${key}` }),
  query: {},
  cursor: 'after',
  page: dataPage,
};

const listings: Record<ProviderType, Listing> = {
  openai: openAi,
  'openai-compatible': openAi,
  anthropic: {
    headers: (key) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
    query: { limit: '1000' },
    cursor: 'after_id',
    page: dataPage,
  },
  google: {
    headers: (key) => ({ 'x-goog-api-key': key }),
    query: { pageSize: '1000' },
    cursor: 'pageToken',
    page: z
      .object({
        models: z.array(z.object({ name: z.string(), supportedGenerationMethods: z.array(z.string()).optional() })),
        nextPageToken: z.string().optional(),
      })
      .transform(({ models, nextPageToken }) => ({
        ids: models
          .filter((model) => model.supportedGenerationMethods?.includes('generateContent') ?? true)
          .map(({ name }) => name.replace(/^models\//, '')),
        next: nextPageToken,
      })),
  },
};

export async function listModels(provider: Provider, env: Env): Promise<{ ids: string[]; failure?: ModelFailure }> {
  const { headers, query, cursor, page } = listings[provider.type];
  const [request, signal] = [await proxiedFetch(env), AbortSignal.timeout(TIMEOUT_MS)];
  const ids = new Set<string>();
  const fail = (kind: ModelFailure['kind'], message: string) => ({ ids: [], failure: { kind, message } });
  try {
    let next: string | null | undefined;
    for (let count = 0; count === 0 || (next && count < MOST_PAGES); count++) {
      const search = new URLSearchParams(next ? { ...query, [cursor]: next } : query);
      const url = `${provider.baseUrl}/models${search.size > 0 ? `?${search}` : ''}`;
      // A redirect could carry the key to another server.
      const response = await request(url, {
        headers: provider.apiKey ? headers(provider.apiKey) : {},
        signal,
        redirect: 'manual',
      });
      if (!response.ok && response.status >= 400 && response.status !== 404) {
        const refusal = { statusCode: response.status, responseBody: await response.text() };
        throw new APICallError({ message: response.statusText, url, requestBodyValues: {}, ...refusal });
      }
      const { data } = page.safeParse(await response.json().catch(() => undefined));
      if (!response.ok || !data) {
        const problem = `${provider.baseUrl}/models gave no list of models (HTTP ${response.status}).`;
        return fail('no_such_model', `${problem} Check the address, which often ends in /v1, and the type.`);
      }
      for (const id of data.ids) ids.add(id);
      next = data.next;
    }
    return { ids: [...ids] };
  } catch (error) {
    if (signal.aborted)
      return fail(
        'unreachable',
        `${provider.baseUrl} did not answer in ${TIMEOUT_MS / 1000} s. Check the address and the network.`,
      );
    return { ids: [], failure: classifyFailure(error, { provider, name: provider.name }, Date.now()) };
  }
}
