import { join } from 'node:path';
import { stampOf } from '../config/config-file.ts';
import type { Env } from '../config/home.ts';
import { userHome } from '../config/home.ts';
import { Memo } from '../memo.ts';
import { git, splitOutput } from './git.ts';

const configs = new Memo(100);

async function readConfig(gitDir: string, env: Env) {
  const { stdout } = await git(['config', '--list', '--show-origin', '-z'], { env, variables: { GIT_DIR: gitDir } });
  const [config, files] = [new Map<string, string>(), new Set<string>()];
  const parts = splitOutput(stdout, '\0');
  for (let index = 0; index < parts.length; index += 2) {
    const [origin = '', entry = ''] = parts.slice(index, index + 2);
    if (origin.startsWith('file:')) files.add(origin.slice('file:'.length));
    config.set(...(entry.split(/\n(.*)/s, 2) as [string, string]));
  }
  return { config, files: [...files] };
}

/** git is asked again when a file has changed that the settings came from, or usually could. */
export async function currentConfig(gitDir: string, env: Env): Promise<Map<string, string>> {
  const home = userHome(env);
  const usual = [
    ...['config', 'config.worktree', 'HEAD'].map((name) => join(gitDir, name)),
    ...[join(home, '.gitconfig'), join(env.XDG_CONFIG_HOME || join(home, '.config'), 'git/config'), '/etc/gitconfig'],
  ];
  const read = (files: string[]) => configs.of([files, files.map(stampOf)], () => readConfig(gitDir, env));
  const { files } = await read(usual);
  return (await read([...new Set([...usual, ...files])])).config;
}
