// Each provider's SDK, loaded when first used, and what that provider needs in a request.
import type { LanguageModelV3, LanguageModelV3Prompt, SharedV3ProviderOptions } from '@ai-sdk/provider';
import type { Env } from '../config/home.ts';
import { Memo } from '../memo.ts';
import type { Model } from './catalog.ts';
import { quirksOf } from './compatible.ts';
import { pacedFetch } from './crowd.ts';
import { effortSettings } from './efforts.ts';

const clients = new WeakMap<Env, Memo>();

/** Making one compiles its schemas. */
export function clientFor(model: Model, env: Env): Promise<LanguageModelV3> {
  const known = clients.get(env) ?? new Memo(50);
  clients.set(env, known);
  return known.of([model.id, ...Object.values(model.provider)], () => createClient(model, env));
}

async function createClient({ provider, id }: Model, env: Env): Promise<LanguageModelV3> {
  // An absent key would make the SDKs look for one in this process's environment.
  const settings = { baseURL: provider.baseUrl, apiKey: provider.apiKey ?? 'none', fetch: await pacedFetch(env) };
  switch (provider.type) {
    case 'anthropic':
      return (await import('@ai-sdk/anthropic')).createAnthropic(settings)(id);
    case 'openai':
      return (await import('@ai-sdk/openai')).createOpenAI(settings).responses(id);
    case 'google':
      return (await import('@ai-sdk/google')).createGoogleGenerativeAI(settings)(id);
    case 'openai-compatible': {
      const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
      return createOpenAICompatible({
        ...settings,
        apiKey: provider.apiKey,
        name: provider.name,
        includeUsage: true,
        ...quirksOf(provider.name),
      })(id);
    }
  }
}

export function settingsFor(model: Model, cacheKey: string) {
  const { type, name } = model.provider;
  const { options, maxOutputTokens } = effortSettings(model);
  // With nothing stored at OpenAI, its reasoning comes back encrypted and travels in the transcript.
  const own = type === 'openai' ? { store: false, promptCacheKey: cacheKey } : {};
  // That SDK passes on keys that it does not know only when they stand under the provider's name.
  const key = type !== 'openai-compatible' ? type : name === 'openrouter' ? name : 'openaiCompatible';
  return { maxOutputTokens, providerOptions: { [key]: { ...own, ...options } } };
}

/**
 * Claude caches only up to marks, on its own API and through OpenRouter. One after the system prompt is shared
 * by all tasks; one on the last message is read by the next step; one on the previous step's last message
 * still hits when a large batch of tool calls has come between.
 */
export function withCacheMarks({ provider, id }: Model, prompt: LanguageModelV3Prompt): LanguageModelV3Prompt {
  const ephemeral = { type: 'ephemeral' };
  const throughOpenRouter = provider.name === 'openrouter' && id.startsWith('anthropic/');
  if (provider.type !== 'anthropic' && !throughOpenRouter) return prompt;
  const mark: SharedV3ProviderOptions = throughOpenRouter
    ? { openaiCompatible: { cache_control: ephemeral } }
    : { anthropic: { cacheControl: ephemeral } };
  const marked = [0, prompt.findLastIndex(({ role }) => role === 'assistant') - 1, prompt.length - 1];
  return prompt.map((message, index) => {
    if (!marked.includes(index)) return message;
    if (message.role === 'system') return { ...message, providerOptions: mark };
    const content = message.content.map((part) =>
      part === message.content.at(-1) ? { ...part, providerOptions: mark } : part,
    );
    return { ...message, content } as typeof message;
  });
}
