// From "provider/id" to everything that is needed to call that model.
import { calcPrice } from '@pydantic/genai-prices';
import type { Config, ModelConfig, ProviderConfig, ProviderType } from '../../contract/config.ts';
import { MusterError } from '../../contract/errors.ts';
import { suggest } from '../../contract/input.ts';
import type { Env } from '../config/home.ts';
import { knownEfforts } from './efforts.ts';

interface KnownProvider {
  type: ProviderType;
  base_url?: string;
  keyVariables: string[];
  example: string;
}

/** These work with no configuration file. */
export const knownProviders = new Map<string, KnownProvider>([
  [
    'anthropic',
    {
      type: 'anthropic',
      base_url: 'https://api.anthropic.com/v1',
      keyVariables: ['ANTHROPIC_API_KEY'],
      example: 'claude-sonnet-5-5',
    },
  ],
  [
    'openai',
    { type: 'openai', base_url: 'https://api.openai.com/v1', keyVariables: ['OPENAI_API_KEY'], example: 'gpt-6.1-sol' },
  ],
  [
    'google',
    {
      type: 'google',
      base_url: 'https://generativelanguage.googleapis.com/v1beta',
      keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
      example: 'gemini-3.8-flash',
    },
  ],
  [
    'deepseek',
    {
      type: 'openai-compatible',
      base_url: 'https://api.deepseek.com/v1',
      keyVariables: ['DEEPSEEK_API_KEY'],
      example: 'deepseek-flash',
    },
  ],
  [
    'openrouter',
    {
      type: 'openai-compatible',
      base_url: 'https://openrouter.ai/api/v1',
      keyVariables: ['OPENROUTER_API_KEY'],
      example: 'anthropic/claude-sonnet-5.5',
    },
  ],
  [
    'ollama',
    { type: 'openai-compatible', base_url: 'http://127.0.0.1:11434/v1', keyVariables: [], example: 'qwen3-coder' },
  ],
]);

/** The variables by which each maker's own SDK is pointed at a gateway, and the path that they leave out. */
const gateways = new Map([
  ['anthropic', { variable: 'ANTHROPIC_BASE_URL', version: '/v1' }],
  ['openai', { variable: 'OPENAI_BASE_URL', version: '/v1' }],
  ['google', { variable: 'GOOGLE_GEMINI_BASE_URL', version: '/v1beta' }],
]);

const DEFAULT_CONTEXT = 128_000;
/** Thinking counts against it. Nothing is known of what another server allows. */
const defaultMaxOutput = ({ type, name }: Provider, id: string) =>
  type === 'openai-compatible' && !['deepseek', 'openrouter'].includes(name)
    ? 8192
    : /gpt-4|gpt-3/.test(id)
      ? 16_384
      : 32_000;

export interface Provider {
  name: string;
  type: ProviderType;
  baseUrl: string;
  apiKey: string | undefined;
  /** The variable that holds the key, or would. Absent when the key is a saved one, or none is needed. */
  keyVariable: string | undefined;
}

/** Everything that says how providers are reached. */
export interface ProviderSources {
  providers: Config['providers'];
  /** Each is for one origin, and is sent to no other. */
  savedKeys: Record<string, { key: string; origin: string }>;
  env: Env;
}

export interface Model {
  /** "provider/id". */
  name: string;
  id: string;
  provider: Provider;
  context: number;
  maxOutput: number;
  price: ModelConfig['price'];
  /** Those that it supports, and the one to use. */
  efforts: string[];
  effort?: string;
}

export function noModelAdvice(env: Env): string {
  const [name, provider] =
    [...knownProviders].find(([, known]) => known.keyVariables.some((variable) => env[variable])) ?? [];
  if (provider)
    return `A key for ${name} is set, so choose a default model in Provider settings, or add --model ${name}/${provider.example}.`;
  return 'Connect one in Provider settings, or set a key such as ANTHROPIC_API_KEY and run a plan with --model provider/id.';
}

function baseUrlOf(name: string, type: ProviderType, configured: ProviderConfig, env: Env): string | undefined {
  const gateway = gateways.get(type);
  const known = knownProviders.get(name)?.type === type ? knownProviders.get(name) : knownProviders.get(type);
  const url = (configured.base_url || (gateway && env[gateway.variable]) || known?.base_url)?.replace(/\/+$/, '');
  if (!url || !URL.canParse(url)) return undefined;
  return gateway && new URL(url).pathname === '/' ? url + gateway.version : url;
}

/** What is known of a provider, usable or not. */
export function describeProvider(
  name: string,
  { providers, savedKeys, env }: ProviderSources,
): Provider & { problem?: string } {
  const known = knownProviders.get(name);
  const configured = Object.hasOwn(providers, name) ? providers[name] : known && {};
  if (!configured) {
    const names = [...Object.keys(providers), ...knownProviders.keys()];
    throw new MusterError(
      'needs_setup',
      `There is no provider "${name}". ${suggest(name, names)} Others can be added in Provider settings or config.json.`,
    );
  }
  const type = configured.type ?? known?.type ?? 'openai-compatible';
  const baseUrl = baseUrlOf(name, type, configured, env) ?? '';
  const bare = { name, type, baseUrl, apiKey: undefined, keyVariable: undefined };
  if (!baseUrl) return { ...bare, problem: `The provider "${name}" has no valid address. Set its "base_url".` };

  const saved = Object.hasOwn(savedKeys, name) ? savedKeys[name] : undefined;
  if (saved?.origin === new URL(baseUrl).origin) return { ...bare, apiKey: saved.key };

  // The usual key goes only to the provider of that name, or to its maker: never to some other server of the same type.
  const usual = (known ?? (configured.base_url ? undefined : knownProviders.get(type)))?.keyVariables ?? [];
  const variables = configured.api_key_env ? [configured.api_key_env] : usual;
  const keyVariable = variables.find((variable) => env[variable]?.trim()) ?? variables[0];
  const apiKey = (keyVariable && env[keyVariable]?.trim()) || undefined;
  const provider = { ...bare, apiKey, keyVariable };
  if (apiKey && !/^[\x20-\x7e]+$/.test(apiKey))
    return {
      ...provider,
      problem: `${keyVariable} holds a line break or a character that no key has. Copy the key again.`,
    };
  if (apiKey || !(saved || keyVariable)) return provider;
  const problem = saved
    ? `The key of "${name}" was saved for ${saved.origin}, and its address has changed. Enter the key again in Provider settings.`
    : `The provider "${name}" has no key. Enter one in Provider settings, or set ${keyVariable} in the environment that starts Muster.`;
  return { ...provider, problem };
}

function resolveProvider(name: string, sources: ProviderSources): Provider {
  const { problem, ...provider } = describeProvider(name, sources);
  if (problem) throw new MusterError('needs_setup', problem);
  return provider;
}

type Priced = Pick<Model, 'id' | 'provider'>;
const entries = new Map<string, ReturnType<typeof calcPrice>>();

/** The public price list's entry for a model. A server of one's own is not priced by what its models are called. */
function listEntry({ id, provider: { type, baseUrl } }: Priced) {
  const key = `${type} ${baseUrl} ${id}`;
  if (!entries.has(key))
    entries.set(
      key,
      calcPrice({}, id, type === 'openai-compatible' ? { providerApiUrl: baseUrl } : { providerId: type }),
    );
  return entries.get(key);
}

export function listPrice(model: Priced, usage: Parameters<typeof calcPrice>[0]) {
  const provider = listEntry(model)?.provider;
  return provider && calcPrice(usage, model.id, { providerId: provider.id });
}

export function resolveModel(name: string, sources: ProviderSources): Model {
  const slash = name.indexOf('/');
  return describeModel(resolveProvider(name.slice(0, slash), sources), name.slice(slash + 1), sources);
}

export function describeModel(provider: Provider, id: string, sources: ProviderSources): Model {
  const configured = sources.providers[provider.name]?.models?.[id];
  const context = configured?.context ?? listEntry({ id, provider })?.model.context_window ?? DEFAULT_CONTEXT;
  const maxOutput = Math.min(
    configured?.max_output ?? Math.min(defaultMaxOutput(provider, id), context / 4),
    context / 2,
  );
  const efforts = configured?.efforts ?? knownEfforts(provider.type, provider.name, id);
  const name = `${provider.name}/${id}`;
  return { name, id, provider, context, maxOutput: Math.floor(maxOutput), price: configured?.price, efforts };
}
