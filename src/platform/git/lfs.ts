// Git LFS. Muster's git runs the user's own filter, so a file's content goes to their store and comes from it.

import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { MusterError } from '../../contract/errors.ts';
import type { Setting } from './config.ts';
import { INSTALL_LFS } from './failure.ts';
import { say } from './phrases.ts';
import type { Repository } from './repository.ts';
import type { WorkTree } from './work-tree.ts';

const FILTER = ['clean', 'smudge', 'process', 'required'].map((name) => `filter.lfs.${name}`);

/** The user's filter, which is usually set in a home that commands cannot see. */
export const lfsSettings = (config: Map<string, string>): Setting[] =>
  FILTER.filter((key) => config.has(key)).map((key) => [key, config.get(key)]);

/** git-lfs looks for content beside each folder from which a repository borrows objects. */
export const withLfsStores = (objectFolders: string[]): string[] =>
  objectFolders.flatMap((folder) => [folder, join(dirname(folder), 'lfs/objects')]);

/** git-lfs leaves an empty store in any repository where it has run. */
export async function hasLfsContent(repository: Repository): Promise<boolean> {
  const store = resolve(repository.gitDir, (await repository.config()).get('lfs.storage') || 'lfs', 'objects');
  return existsSync(store) && readdirSync(store).length > 0;
}

/** With no filter, git would commit the whole content of a file that belongs in LFS, and say nothing. */
export async function refuseUnfiltered(repository: Repository, files: WorkTree, from: string, to: string) {
  const attributes = join(files.path, '.gitattributes');
  if (lfsSettings(await repository.config()).length > 0) return;
  if (!lstatSync(attributes, { throwIfNoEntry: false })?.isFile()) return;
  if (!readFileSync(attributes).includes('filter=lfs')) return;
  const written = (await files.changes(from, to)).filter(({ after }) => after.startsWith('100'));
  const paths = await files.withFilter(
    'lfs',
    written.map(({ path }) => path),
  );
  if (paths.length > 0) throw new MusterError('needs_setup', say.needsLfs({ paths, remedy: INSTALL_LFS }));
}
