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
