// From "provider/id" to everything that is needed to call that model.

import { createRequire } from 'node:module';
import type * as PriceList from '@pydantic/genai-prices';
import type { ModelConfig, ProviderType } from '../../contract/config.ts';
import { MusterError } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import type { Env } from '../config/home.ts';
import { knownEfforts } from './efforts.ts';
import { say } from './phrases.ts';
import { makerOf, presets } from './presets.ts';
import { describeProvider, type Provider, type ProviderSources } from './provider.ts';

export interface Model {
  /** "provider/id". */
  name: string;
  id: string;
  provider: Provider;
  context: number;
  maxOutput: number;
  price: ModelConfig['price'];
  /** The efforts that the model supports, and the one to use. */
  efforts: string[];
  effort?: string;
  seesPictures?: boolean;
}

/** What a provider's own list says of a model. */
export type ListedFacts = Pick<ModelConfig, 'context' | 'max_output' | 'price'>;

export interface ModelSources extends ProviderSources {
  listed?(provider: Provider, id: string): ListedFacts | undefined;
}

/** A server may drop a picture without a word, so a model that is not known to see gets none. */
const SEES_PICTURES =
  /claude-(?!2|instant|3[.-]5-haiku)|gemini|gemma-?[3-9](?!n?[-:]1b)|gpt-(4o|4\.[15]|4-turbo|[5-9])|(^|\/)o(1|3|4)(?!-mini)\b|o4-mini|grok-[4-9]|vision|[\d-]vl\b|glm-[\d.]+v|kimi-k(2\.[5-9]|[3-9])|qwen3\.([5-9][-:](plus|flash|\d+b)|[89]-max)|deepseek-flash|llava|pixtral|llama-?4|nova-(2-)?(lite|pro|premier)|mistral-(small|medium)/i;

const DEFAULT_CONTEXT = 128_000;
/** Thinking counts against the output limit. Nothing is known of what another server allows. */
const [AMPLE_OUTPUT, SAFE_OUTPUT] = [32_000, 8192];

/** The models of each maker that allow an ample reply. */
const ample: Record<string, RegExp> = {
  deepseek: /./,
  openrouter: /./,
  kimi: /./,
  glm: /glm-(4\.[5-9]|[5-9])(?![\d.]*v)/i,
  qwen: /^qwen([3-9][.\d]*-(max|plus|flash|coder)|-plus|-flash)|^(kimi|glm|deepseek)/i,
  bedrock: /claude-(?!3-[^7])|openai\./,
};

function defaultMaxOutput(provider: Provider, id: string): number {
  const { type } = provider;
  const maker = type === 'openai-compatible' ? (makerOf(provider) ?? '') : type === 'bedrock' && type;
  if (maker !== false && !ample[maker]?.test(id)) return SAFE_OUTPUT;
  return /gpt-4|gpt-3/.test(id) ? 16_384 : AMPLE_OUTPUT;
}

export function noModelAdvice(env: Env): Text {
  const [name, preset] = [...presets].find(([, { keyVariables }]) => keyVariables.some((name) => env[name])) ?? [];
  if (preset) return say.chooseDefault({ name, example: preset.example });
  return say.connectOne;
}

/** The list is a megabyte of code, which most commands never need. */
const calcPrice: typeof PriceList.calcPrice = (...given) =>
  (createRequire(import.meta.url)('@pydantic/genai-prices') as typeof PriceList).calcPrice(...given);

type Priced = Pick<Model, 'id' | 'provider'>;
const entries = new Map<string, ReturnType<typeof calcPrice>>();
const sellers: Partial<Record<ProviderType, string>> = { bedrock: 'aws', vertex: 'google' };

/** The public price list's entry for a model. A server of one's own is not priced by what its models are called. */
export function listEntry({ id, provider: { type, baseUrl } }: Priced) {
  const key = `${type} ${baseUrl} ${id}`;
  const seller = type === 'openai-compatible' ? { providerApiUrl: baseUrl } : { providerId: sellers[type] ?? type };
  if (!entries.has(key)) entries.set(key, calcPrice({}, id, seller));
  return entries.get(key);
}

export function listPrice(model: Priced, usage: Parameters<typeof calcPrice>[0]) {
  const provider = listEntry(model)?.provider;
  return provider && calcPrice(usage, model.id, { providerId: provider.id });
}

/** Of a model's name. It throws if that provider cannot be called. */
export function usableProvider(name: string, sources: ProviderSources): Provider {
  const { problem, ...provider } = describeProvider(name.slice(0, name.indexOf('/')), sources);
  if (problem) throw new MusterError('needs_setup', problem);
  return provider;
}

export function resolveModel(name: string, sources: ModelSources): Model {
  return describeModel(usableProvider(name, sources), name.slice(name.indexOf('/') + 1), sources);
}

/** The settings come first, then the provider's own list, then the public one. */
export function describeModel(provider: Provider, id: string, sources: ModelSources): Model {
  const configured = sources.providers[provider.name]?.models?.[id];
  const [listed, entry] = [sources.listed?.(provider, id), listEntry({ id, provider })];
  const context = configured?.context ?? listed?.context ?? entry?.model.context_window ?? DEFAULT_CONTEXT;
  const allowed = Math.min(listed?.max_output ?? defaultMaxOutput(provider, id), AMPLE_OUTPUT, context / 4);
  return {
    name: `${provider.name}/${id}`,
    id,
    provider,
    context,
    maxOutput: Math.floor(Math.min(configured?.max_output ?? allowed, context / 2)),
    // The public list also knows the dearer price of a long prompt.
    price: configured?.price ?? (entry ? undefined : listed?.price),
    efforts: configured?.efforts ?? knownEfforts(provider, id),
    seesPictures: configured?.images ?? SEES_PICTURES.test(id),
  };
}
