// The variables that commands get: an allow-list, so that no key or token reaches them by accident.
import { join } from 'node:path';
import type { Config } from '../../contract/config.ts';
import type { Env } from '../config/home.ts';
import { PATH_VARIABLES } from './host-paths.ts';

const PLAIN =
  /^(PATH|USER|LOGNAME|LANG|LANGUAGE|LC_\w+|TZ|PYENV_VERSION|RBENV_VERSION|RUSTUP_TOOLCHAIN|GOPRIVATE|GOFLAGS)$/;
const REGISTRY_OR_PROXY =
  /^((HTTPS?|ALL|NO)_PROXY|NPM_CONFIG_(REGISTRY|(HTTPS_|NO)?PROXY)|(YARN|COREPACK_NPM)_REGISTRY|(PIP|UV)_(EXTRA_)?INDEX_URL|PIP_TRUSTED_HOST|UV_DEFAULT_INDEX|GOPROXY|RUSTUP_DIST_SERVER)$/i;

/** No pager, editor or prompt may wait for a person who is not there. */
const UNATTENDED = {
  CI: 'true',
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
};

/** Removes `user:password@` from every address in the text. */
export function withoutLogins(text: string): string {
  return text.replaceAll(/(^|[\s,|]|\/\/)[^\s/,|]*@/g, '$1');
}

export function commandEnvironment(env: Env, settings: Config['commands'], own: Env): Env {
  const passed: Env = {};
  for (const [name, value] of Object.entries(env)) {
    if (PLAIN.test(name) || PATH_VARIABLES.includes(name)) passed[name] = value;
    else if (value && REGISTRY_OR_PROXY.test(name)) passed[name] = withoutLogins(value);
  }
  const requested = Object.fromEntries(settings.pass_env.map((name) => [name, env[name]]));
  return { ...passed, ...UNATTENDED, ...own, ...requested, ...settings.env };
}

/** Points the package managers at one cache. Cargo's is linked from the private home instead. */
export function cacheVariables(cache: string): Env {
  return {
    XDG_CACHE_HOME: cache,
    npm_config_cache: join(cache, 'npm'),
    YARN_CACHE_FOLDER: join(cache, 'yarn'),
    PIP_CACHE_DIR: join(cache, 'pip'),
    UV_CACHE_DIR: join(cache, 'uv'),
    GOCACHE: join(cache, 'go-build'),
    GOMODCACHE: join(cache, 'go-mod'),
    GRADLE_USER_HOME: join(cache, 'gradle'),
  };
}
