// The HOME that sandboxed commands see: links to the user's toolchains, and registry settings without tokens.
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import ini from 'ini';
import * as toml from 'smol-toml';
import { MusterError, messageOf } from '../../contract/errors.ts';
import { type Env, userHome } from '../config/home.ts';
import { clearPlace, isWithin } from '../paths.ts';
import { withoutLogins } from './environment.ts';

type Settings = Record<string, unknown>;

interface SettingsFile {
  /** Where the tool looks in a home. */
  path: string;
  /** Where else the user's file may be, most specific first. */
  elsewhere(env: Env): (string | undefined)[];
  /** The keys that are safe to bring along, at any depth. */
  keep: RegExp;
  parse(text: string): Settings;
  stringify(settings: Settings): string;
}

const settingsFiles: SettingsFile[] = [
  {
    path: '.npmrc',
    elsewhere: (env) => [env.NPM_CONFIG_USERCONFIG, env.npm_config_userconfig],
    keep: /^((@[^:]+:)?registry|(https-|no)?proxy|strict-ssl|cafile|nodedir)$/,
    parse: ini.parse,
    stringify: ini.stringify,
  },
  {
    path: '.config/pip/pip.conf',
    elsewhere: (env) => [env.PIP_CONFIG_FILE, join(userHome(env), '.pip/pip.conf')],
    keep: /^((extra-)?index[-_]url|trusted[-_]host|proxy|cert|timeout)$/,
    // pip continues a value on indented lines.
    parse: (text) => ini.parse(text.replaceAll(/\r?\n[ \t]+(?=[^\s=]+\s*$)/gm, ' ')),
    stringify: ini.stringify,
  },
  {
    path: '.cargo/config.toml',
    elsewhere: (env) => [env.CARGO_HOME && join(env.CARGO_HOME, 'config.toml'), join(userHome(env), '.cargo/config')],
    keep: /^(registry|replace-with|index|default|protocol|proxy|cainfo)$/,
    parse: toml.parse,
    stringify: toml.stringify,
  },
];

/** Caches that no variable can move on their own. */
const LINKED_CACHES = { '.cargo/registry': 'cargo-registry', '.cargo/git': 'cargo-git', '.m2/repository': 'maven' };

function keepOnly(settings: Settings, keep: RegExp): Settings {
  const entries = Object.entries(settings).flatMap(([key, value]) => {
    if (typeof value === 'object' && value !== null && !Array.isArray(value)) {
      const section = keepOnly(value as Settings, keep);
      return Object.keys(section).length > 0 ? [[key, section]] : [];
    }
    return keep.test(key) && !Array.isArray(value)
      ? [[key, typeof value === 'string' ? withoutLogins(value) : value]]
      : [];
  });
  return Object.fromEntries(entries);
}

function safeCopyOf(file: SettingsFile, env: Env): string | undefined {
  for (const path of [...file.elsewhere(env), join(userHome(env), file.path)]) {
    if (!path || !existsSync(path)) continue;
    try {
      return file.stringify(keepOnly(file.parse(new TextDecoder().decode(readFileSync(path))), file.keep));
    } catch (error) {
      const cause = messageOf(error).split('\n')[0];
      throw new MusterError('needs_setup', `Cannot read the registry settings in ${path}: ${cause}. Mend that file.`);
    }
  }
  return undefined;
}

/** `inSight` are the host paths that the sandbox shows; those in the user's home get a link at the same place. */
export function furnishHome(home: string, cache: string, inSight: string[], env: Env): void {
  for (const file of settingsFiles) {
    const content = safeCopyOf(file, env);
    if (content) writeFileSync(clearPlace(home, file.path), content);
  }

  const links = new Map<string, string>();
  for (const [path, folder] of Object.entries(LINKED_CACHES)) {
    mkdirSync(join(cache, folder), { recursive: true });
    links.set(path, join(cache, folder));
  }
  links.set('.cargo/.package-cache', join(cache, 'cargo-lock'));
  const ownHome = userHome(env);
  for (const path of inSight) {
    const hasOuter = inSight.some((other) => other !== path && other !== ownHome && isWithin(path, other));
    if (path !== ownHome && isWithin(path, ownHome) && !hasOuter) links.set(relative(ownHome, path), path);
  }
  for (const [path, target] of links) symlinkSync(target, clearPlace(home, path));
}
