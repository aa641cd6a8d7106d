// Finds a project's hooks as its target has them, so that no work can change what judges it.

import { constants } from 'node:fs';
import { access, readFile } from 'node:fs/promises';
import { isAbsolute, join, resolve } from 'node:path';
import { splitOutput } from '../../platform/git/git.ts';
import type { Repository } from '../../platform/git/repository.ts';

const MOST_BYTES = 50_000;
const HOOK_NAMES = ['pre-commit', 'commit-msg'] as const;

export interface Hook {
  name: (typeof HOOK_NAMES)[number];
  script: string;
  /** Where the project tracks it, if it does. */
  path?: string;
}

/** Where git is told to look comes first. Then the places that projects commit hooks to, and last the repository's own. */
export async function findHooks(repository: Repository, folder: string, tip: string): Promise<Hook[]> {
  // The last value is Muster's own, which turns hooks off.
  const { stdout } = await repository.git(['config', '-z', '--type=path', '--get-all', 'core.hooksPath']);
  const configured = splitOutput(stdout, '\0').at(-2)?.replace(/\/$/, '');
  // husky points git at generated scripts, which call those in the folder above.
  const named = configured?.replace(/^(.*\.husky)\/_$/, '$1');
  const isOwn = !!named && (isAbsolute(named) || named.startsWith('.git/'));
  const places = isOwn ? [] : named ? [named] : ['.husky', '.githooks'];
  const own = configured ? resolve(folder, configured) : join(repository.gitDir, 'hooks');

  async function find(name: Hook['name']): Promise<Hook[]> {
    for (const path of places.map((place) => join(place, name))) {
      const file = await repository.excerptOf(tip, path, MOST_BYTES).catch(() => undefined);
      if (file) return [{ name, path, script: file.bytes.toString() }];
    }
    // What is in the user's checkout, and not on the target, is not the project's yet.
    if (named && !isOwn) return [];
    const script = await access(join(own, name), constants.X_OK).then(
      () => readFile(join(own, name), 'utf8'),
      () => '',
    );
    return script ? [{ name, script }] : [];
  }
  return (await Promise.all(HOOK_NAMES.map(find))).flat();
}
