// The folder in which sandboxes share their downloads. It is their ~/.cache, and holds what tools keep elsewhere too.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { problemOf } from '../../contract/errors.ts';

const isMac = process.platform === 'darwin';

/** Places in a home that are the cache itself. */
export const CACHE_ROOTS = isMac ? ['.cache', 'Library/Caches'] : ['.cache'];

/** Places in a home, and the folder of the cache that each leads to. */
export const CACHE_LINKS = {
  '.npm/_cacache': 'npm-packages',
  // pnpm keeps the versions of itself that projects ask for here.
  [isMac ? 'Library/pnpm' : '.local/share/pnpm']: 'pnpm-home',
  '.bun/install/cache': 'bun',
  '.local/share/uv/python': 'uv-python',
  '.cargo/registry': 'cargo-registry',
  '.cargo/git': 'cargo-git',
  '.m2/repository': 'maven',
};

/** What tools make in ~/.cache. Where that is linked entry by entry, these must be there beforehand. corepack's is `node`. */
const USUAL_FOLDERS = ['node', 'pnpm', 'yarn', 'pip', 'uv', 'go-build'];

/** No tool makes a folder at the end of a link that leads nowhere. */
export function prepareCache(cache: string): void {
  mkdirSync(cache, { recursive: true });
  // Each is directly in the cache, so that no link which a command has left is followed. One in the way fails its own tool alone.
  for (const folder of [...Object.values(CACHE_LINKS), ...USUAL_FOLDERS])
    problemOf(() => mkdirSync(join(cache, folder), { recursive: true }));
}
