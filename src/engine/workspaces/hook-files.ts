// Finds a project's hooks as its target has them, so that no work can change what judges it.

import { constants } from 'node:fs';
import { access, readFile } from 'node:fs/promises';
import { join, relative, resolve } from 'node:path';
import { splitOutput } from '../../platform/git/git.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { isWithin } from '../../platform/paths.ts';
import { filesInCommit } from './project-files.ts';

const MOST_BYTES = 50_000;
const HOOK_NAMES = ['pre-commit', 'commit-msg'] as const;

export interface Hook {
  name: (typeof HOOK_NAMES)[number];
  script: string;
  /** Where it is among the project's files, if it is. */
  path?: string;
}

/** Where git is told to look comes first. Then the places that projects commit hooks to, and last the repository's own. */
export async function findHooks(repository: Repository, folder: string, tip: string): Promise<Hook[]> {
  // The last value is Muster's own, which turns hooks off.
  const { stdout } = await repository.git(['config', '-z', '--type=path', '--get-all', 'core.hooksPath']);
  const configured = splitOutput(stdout, '\0').at(-2);
  // husky points git at generated scripts, which call those in the folder above.
  const own = configured ? resolve(folder, configured).replace(/\/_$/, '') : join(repository.gitDir, 'hooks');
  const inProject = isWithin(own, folder) && !isWithin(own, repository.gitDir) ? relative(folder, own) : undefined;
  const tracked = configured ? (inProject ? [inProject] : []) : ['.husky', '.githooks'];
  // An install may bring the folder. If the target has it, what is only in the user's checkout is not the project's yet.
  const isTargets = !!inProject && (await filesInCommit(repository, tip).list([inProject])).length > 0;

  async function find(name: Hook['name']): Promise<Hook[]> {
    for (const path of tracked.map((place) => join(place, name))) {
      const file = await repository.excerptOf(tip, path, MOST_BYTES).catch(() => undefined);
      if (file) return [{ name, path, script: file.bytes.toString() }];
    }
    const read = () => readFile(join(own, name), 'utf8');
    const script = isTargets
      ? ''
      : await access(join(own, name), inProject ? constants.R_OK : constants.X_OK).then(read, () => '');
    return script ? [{ name, script, path: inProject && join(inProject, name) }] : [];
  }
  return (await Promise.all(HOOK_NAMES.map(find))).flat();
}
