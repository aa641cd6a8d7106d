import type { Dispatcher } from 'undici';

import type { Env } from '../config/home.ts';

/** The usual variables, for undici. This machine is never reached through a proxy. */
export function proxySettings(env: Env) {
  const noProxy = env.no_proxy ?? env.NO_PROXY ?? '';
  return {
    httpProxy: env.http_proxy ?? env.HTTP_PROXY ?? '',
    httpsProxy: env.https_proxy ?? env.HTTPS_PROXY ?? '',
    noProxy: noProxy === '*' ? '*' : `${noProxy},localhost,127.0.0.1,[::1]`,
  };
}

const dispatchers = new WeakMap<Env, Dispatcher>();

/** Node's own fetch ignores proxy variables, and gives up on a quiet stream whatever the stall timeout says. */
export async function proxied(env: Env) {
  const undici = await import('undici');
  const dispatcher =
    dispatchers.get(env) ?? new undici.EnvHttpProxyAgent({ ...proxySettings(env), headersTimeout: 0, bodyTimeout: 0 });
  dispatchers.set(env, dispatcher);
  return { undici, dispatcher };
}

export async function proxiedFetch(env: Env): Promise<typeof fetch> {
  const { undici, dispatcher } = await proxied(env);
  return ((url: string, init?: object) => undici.fetch(url, { ...init, dispatcher })) as unknown as typeof fetch;
}
