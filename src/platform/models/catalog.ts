// From "provider/id" to everything that is needed to call that model.
import { calcPrice } from '@pydantic/genai-prices';
import type { Config, ModelConfig, ProviderConfig, ProviderType } from '../../contract/config.ts';
import { MusterError } from '../../contract/errors.ts';
import { suggest } from '../../contract/input.ts';
import type { Env } from '../config/home.ts';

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
      example: 'claude-sonnet-4-5',
    },
  ],
  [
    'openai',
    { type: 'openai', base_url: 'https://api.openai.com/v1', keyVariables: ['OPENAI_API_KEY'], example: 'gpt-5' },
  ],
  [
    'google',
    {
      type: 'google',
      base_url: 'https://generativelanguage.googleapis.com/v1beta',
      keyVariables: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
      example: 'gemini-2.5-pro',
    },
  ],
  [
    'deepseek',
    {
      type: 'openai-compatible',
      base_url: 'https://api.deepseek.com/v1',
      keyVariables: ['DEEPSEEK_API_KEY'],
      example: 'deepseek-chat',
    },
  ],
  [
    'openrouter',
    {
      type: 'openai-compatible',
      base_url: 'https://openrouter.ai/api/v1',
      keyVariables: ['OPENROUTER_API_KEY'],
      example: 'anthropic/claude-sonnet-4.5',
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
const DEFAULT_MAX_OUTPUT: Record<ProviderType, number> = {
  anthropic: 32_000,
  google: 32_000,
  openai: 16_384,
  'openai-compatible': 8192,
};

export interface Provider {
  name: string;
  type: ProviderType;
  baseUrl: string;
  apiKey: string | undefined;
  /** Where the key comes from, for messages. */
  keyVariable: string | undefined;
}

export interface Model {
  /** "provider/id". */
  name: string;
  id: string;
  provider: Provider;
  context: number;
  maxOutput: number;
  price: ModelConfig['price'];
}

export function noModelAdvice(env: Env): string {
  const [name, provider] =
    [...knownProviders].find(([, known]) => known.keyVariables.some((variable) => env[variable])) ?? [];
  if (provider)
    return `A key for ${name} is set, so add --model ${name}/${provider.example}, or set "default_model" in config.json.`;
  return (
    'Set a key (ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, DEEPSEEK_API_KEY or OPENROUTER_API_KEY) and add ' +
    '--model provider/id, such as --model anthropic/claude-sonnet-4-5. With Ollama running, --model ollama/<id> needs no key. ' +
    'For any other server, set "providers" and "default_model" in config.json. "muster demo" works without a model.'
  );
}

function baseUrlOf(name: string, type: ProviderType, configured: ProviderConfig, env: Env): string | undefined {
  const gateway = gateways.get(type);
  const known = knownProviders.get(name)?.type === type ? knownProviders.get(name) : knownProviders.get(type);
  const url = (configured.base_url || (gateway && env[gateway.variable]) || known?.base_url)?.replace(/\/+$/, '');
  if (!url || !URL.canParse(url)) return undefined;
  return gateway && new URL(url).pathname === '/' ? url + gateway.version : url;
}

export function resolveProvider(name: string, config: Config, env: Env): Provider {
  const refuse = (message: string) => new MusterError('needs_setup', message);
  const known = knownProviders.get(name);
  const configured = Object.hasOwn(config.providers, name) ? config.providers[name] : known && {};
  if (!configured) {
    const names = [...Object.keys(config.providers), ...knownProviders.keys()];
    throw refuse(
      `There is no provider "${name}". ${suggest(name, names)} Others can be added under "providers" in config.json.`,
    );
  }
  const type = configured.type ?? known?.type ?? 'openai-compatible';
  const baseUrl = baseUrlOf(name, type, configured, env);
  if (!baseUrl) throw refuse(`The provider "${name}" has no valid address. Set its "base_url" in config.json.`);

  // The usual key goes only to the provider of that name, or to its maker: never to some other server of the same type.
  const usual = (known ?? (configured.base_url ? undefined : knownProviders.get(type)))?.keyVariables ?? [];
  const variables = configured.api_key_env ? [configured.api_key_env] : usual;
  const keyVariable = variables.find((variable) => env[variable]?.trim()) ?? variables[0];
  const apiKey = (keyVariable && env[keyVariable]?.trim()) || undefined;
  if (keyVariable && !apiKey)
    throw refuse(`The provider "${name}" has no key. Set ${keyVariable} in the environment that starts Muster.`);
  if (apiKey && !/^[\x20-\x7e]+$/.test(apiKey))
    throw refuse(`${keyVariable} holds a line break or a character that no key has. Copy the key again.`);
  return { name, type, baseUrl, apiKey, keyVariable };
}

/** The public price list's entry for a model. A server of one's own is not priced by what its models are called. */
export function listPrice(model: Pick<Model, 'id' | 'provider'>, usage: Parameters<typeof calcPrice>[0]) {
  const { type, baseUrl } = model.provider;
  return calcPrice(usage, model.id, type === 'openai-compatible' ? { providerApiUrl: baseUrl } : { providerId: type });
}

export function resolveModel(chosen: string | null, config: Config, env: Env): Model {
  const name = chosen ?? config.default_model;
  if (!name) throw new MusterError('needs_setup', `No model is chosen. ${noModelAdvice(env)}`);
  const slash = name.indexOf('/');
  const provider = resolveProvider(name.slice(0, slash), config, env);
  const id = name.slice(slash + 1);
  const configured = config.providers[provider.name]?.models?.[id];
  const context = configured?.context ?? listPrice({ id, provider }, {})?.model.context_window ?? DEFAULT_CONTEXT;
  const maxOutput = Math.min(
    configured?.max_output ?? Math.min(DEFAULT_MAX_OUTPUT[provider.type], context / 4),
    context / 2,
  );
  return { name, id, provider, context, maxOutput: Math.floor(maxOutput), price: configured?.price };
}
