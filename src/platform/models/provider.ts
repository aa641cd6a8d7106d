// From a provider's name to its address and its key.

import type { Config, ProviderConfig, ProviderType } from '../../contract/config.ts';
import { MusterError, wordsOf } from '../../contract/errors.ts';
import { suggest } from '../../contract/input.ts';
import type { Text } from '../../contract/text.ts';
import type { Env } from '../config/home.ts';
import { type Credentials, credentialsAdvice, credentialsOf, placeOf } from './clouds.ts';
import { say } from './phrases.ts';
import { isCloud, type Preset, presetFor, presets } from './presets.ts';

export interface Provider {
  name: string;
  type: ProviderType;
  baseUrl: string;
  apiKey: string | undefined;
  /** The variable that holds the key, or would. Absent when the key is a saved one, or none is needed. */
  keyVariable: string | undefined;
  region?: string;
  project?: string;
  /** A cloud's, when there is no key. */
  credentials?: Credentials;
}

/** Everything that says how providers are reached. */
export interface ProviderSources {
  providers: Config['providers'];
  /** Each is for one origin, and is sent to no other. */
  savedKeys: Record<string, { key: string; origin: string }>;
  env: Env;
}

type Described = Provider & { problem?: Text };

/** The variables by which each maker's own SDK is pointed at a gateway. */
const gateways: Partial<Record<ProviderType, string>> = {
  anthropic: 'ANTHROPIC_BASE_URL',
  openai: 'OPENAI_BASE_URL',
  google: 'GOOGLE_GEMINI_BASE_URL',
};

/** Anthropic's and Google's SDKs add the version to any address, so gateways give theirs without it. */
function withVersion(type: ProviderType, url: string): string {
  const { pathname, origin } = new URL(url);
  if (type === 'azure') return `${origin}${pathname.replace(/\/openai(\/.*)?$|\/$/, '')}/openai/v1`;
  if (/\/v\d\w*(\/.*publishers\/\w+)?$/.test(pathname)) return url;
  if (type === 'google') return `${url}/v1beta`;
  const lacksIt = type === 'anthropic' || type === 'vertex' || (type === 'openai' && pathname === '/');
  return lacksIt ? `${url}/v1` : url;
}

function located(bare: Provider, configured: ProviderConfig, preset: Preset | undefined, env: Env): Provider {
  const { type } = bare;
  const { address, ...place } = placeOf(type, configured, env);
  const usual = (preset?.type === type ? preset : presets.get(type))?.base_url;
  const url = (configured.base_url || address || env[gateways[type] ?? '']?.trim() || usual)?.replace(/\/+$/, '');
  const isValid = url && /^https?:/i.test(url) && URL.canParse(url);
  return { ...bare, ...place, baseUrl: isValid ? withVersion(type, url) : '' };
}

function withCredentials(provider: Provider, credentials: Credentials): Described {
  const { google, source } = credentials;
  const project = provider.project ?? google?.project_id ?? google?.quota_project_id;
  const problem = say.noProject({ source });
  return { ...provider, project, credentials, ...(google && !project && { problem }) };
}

function withKey(
  keyless: Provider,
  configured: ProviderConfig,
  preset: Preset | undefined,
  { savedKeys, env }: ProviderSources,
): Described {
  const { name, type, baseUrl } = keyless;
  const saved = Object.hasOwn(savedKeys, name) ? savedKeys[name] : undefined;
  if (saved?.origin === new URL(baseUrl).origin) return { ...keyless, apiKey: saved.key };

  // The usual key goes only to the provider of that name, or to its maker: never to some other server of the same type.
  const usual = preset ?? (configured.base_url ? undefined : presets.get(type));
  const unnamed = configured.credentials_file && type === 'vertex' ? [] : (usual?.keyVariables ?? []);
  const variables = configured.api_key_env ? [configured.api_key_env] : unnamed;
  const keyVariable = variables.find((variable) => env[variable]?.trim()) ?? variables[0];
  const apiKey = (keyVariable && env[keyVariable]?.trim()) || undefined;
  const provider = { ...keyless, apiKey, keyVariable };
  if (apiKey && !/^[\x20-\x7e]+$/.test(apiKey))
    return {
      ...provider,
      problem: say.badKey({ keyVariable }),
    };
  if (apiKey) return provider;

  const wantsCredentials = !configured.api_key_env && (usual || configured.credentials_file);
  const credentials = wantsCredentials && credentialsOf(type, configured, env);
  if (credentials) return withCredentials(keyless, credentials);
  if (!saved && !keyVariable && !isCloud(type)) return provider;
  const otherwise = keyVariable ? say.setVariable({ keyVariable }) : say.nameVariable;
  const problem = saved
    ? say.addressChanged({ name, origin: saved.origin })
    : say.noKey({ name, otherwise, advice: (wantsCredentials && credentialsAdvice[type]) || '' });
  return { ...provider, problem };
}

/** What is known of a provider, usable or not. */
export function describeProvider(name: string, sources: ProviderSources): Described {
  const { providers, env } = sources;
  const configured = Object.hasOwn(providers, name) ? providers[name] : presets.get(name) && {};
  if (!configured) {
    const names = [...Object.keys(providers), ...presets.keys()];
    throw new MusterError('needs_setup', say.noProvider({ name, suggestion: suggest(name, names) }));
  }
  const preset = presetFor(name, configured);
  const type = configured.type ?? preset?.type ?? 'openai-compatible';
  let provider: Provider = { name, type, baseUrl: '', apiKey: undefined, keyVariable: undefined };
  try {
    provider = located(provider, configured, preset, env);
    if (provider.baseUrl) return withKey(provider, configured, preset, sources);
    const variable = type === 'azure' ? say.orAzureEndpoint : '';
    return { ...provider, problem: say.noAddress({ name, variable }) };
  } catch (error) {
    if (!(error instanceof MusterError)) throw error;
    return { ...provider, problem: wordsOf(error) };
  }
}

/** The header that carries the key. Where a maker takes both keys and tokens, the variable's name tells which this is. */
export function keyHeader({ type, apiKey, keyVariable }: Provider): Record<string, string> {
  if (!apiKey) return {};
  const names: Partial<Record<ProviderType, string>> = {
    anthropic: 'x-api-key',
    google: 'x-goog-api-key',
    vertex: 'x-goog-api-key',
    azure: 'api-key',
  };
  const name = ['ANTHROPIC_AUTH_TOKEN', 'AZURE_OPENAI_AD_TOKEN'].includes(keyVariable ?? '') ? undefined : names[type];
  return name ? { [name]: apiKey } : { authorization: `Bearer ${apiKey}` };
}
