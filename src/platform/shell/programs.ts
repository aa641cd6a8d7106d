// Finding a program that the user has installed, and what must be in sight for it to start.

import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { type Env, expandHome } from '../config/home.ts';

export const quoted = (word: string) => `'${word.replaceAll("'", String.raw`'\''`)}'`;

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** `command` is a name on the PATH, or a full path. */
export function findProgram(command: string, env: Env): string | undefined {
  const candidates = command.includes('/')
    ? [command.startsWith('~') ? expandHome(command, env) : command]
    : (env.PATH ?? '').split(delimiter).map((folder) => join(folder, command));
  return candidates.find((path) => isAbsolute(path) && isExecutable(path));
}

/** A script loads what is beside it: the rest of its package, and the packages that were installed with it. */
export function filesOfProgram(path: string): string[] {
  const real = realpathSync(path);
  const installed = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
  let folder = dirname(real);
  while (folder !== '/' && !['package.json', 'pyvenv.cfg'].some((name) => existsSync(join(folder, name))))
    folder = dirname(folder);
  return [path, real, ...(installed ? [installed] : folder === '/' ? [] : [folder])];
}
