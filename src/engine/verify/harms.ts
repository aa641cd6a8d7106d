// What should not enter a history by accident, because taking it out again means rewriting that history.

import type { Concern } from '../../contract/receipt.ts';
import { type Unrendered, verbatim } from '../../contract/text.ts';
import type { ChangedFile } from '../../contract/work.ts';
import { newBlobs } from '../../platform/git/new-blobs.ts';
import type { Repository } from '../../platform/git/repository.ts';
import { foldersAbove } from '../../platform/paths.ts';
import { findSecrets, type Secret } from '../workspaces/secrets.ts';

const LARGE_BYTES = 10_000_000;
const MOST_OF_A_KIND = 50;

const ALWAYS_GENERATED =
  /(^|\/)(node_modules|bower_components|dist|_site|storybook-static|\.?venv|site-packages|__pycache__|\.(next|nuxt|svelte-kit|turbo|parcel-cache|pnpm-store|gradle|tox|nyc_output|(pytest|mypy|ruff)_cache)|[^/]+\.egg-info)$/;
/** People also give these names to folders of their own, so it takes many files, or one that a tool leaves. */
const OFTEN_GENERATED = /(^|\/)(build|_build|out|target|obj|vendor|deps|coverage|htmlcov|env|Pods|\.cache)$/;
const TOOL_MARK = /(^|\/)(CACHEDIR\.TAG|pyvenv\.cfg|CMakeCache\.txt|lcov\.info|[^/]+\.(o|class|pyc|js\.map|min\.js))$/;
/** These files give a generated folder away, whatever it is called. */
const SIGNATURE =
  /^(.+?)\/(CACHEDIR\.TAG|pyvenv\.cfg|CMakeCache\.txt|\.buildinfo|member-search-index\.js|static\.files\/rustdoc-[^/]+)$/;
const FIXTURE = /(^|\/)(_*fixtures?_*|testdata)\//;
const MANY_FILES = 20;

export const isHarm = ({ kind }: Unrendered<Concern>) =>
  kind === 'secret' || kind === 'large_file' || kind === 'generated_files';

async function generatedFolders(
  repository: Repository,
  base: string,
  files: ChangedFile[],
): Promise<Unrendered<Concern>[]> {
  const added = new Map<string, string[]>();
  const paths = files.flatMap(({ path, change }) => (change === 'added' ? path : []));
  const signed = new Set(paths.flatMap((path) => SIGNATURE.exec(path)?.[1] ?? []));
  for (const path of paths) {
    const folders = foldersAbove(path);
    const folder =
      folders.findLast((each) => ALWAYS_GENERATED.test(each) || signed.has(each)) ??
      folders.findLast((each) => OFTEN_GENERATED.test(each));
    if (folder) added.get(folder)?.push(path) ?? added.set(folder, [path]);
  }
  const concerns: Unrendered<Concern>[] = [];
  for (const [folder, paths] of added) {
    const isSure = ALWAYS_GENERATED.test(folder) || signed.has(folder) || paths.some((path) => TOOL_MARK.test(path));
    if (paths.length < MANY_FILES && (!isSure || FIXTURE.test(folder))) continue;
    // A project that keeps such a folder in git means to.
    const isKept = (await repository.git(['cat-file', '-e', `${base}:${folder}`], { accept: [1, 128] })).code === 0;
    if (!isKept) concerns.push({ path: folder, kind: 'generated_files', detail: verbatim(String(paths.length)) });
    if (concerns.length === MOST_OF_A_KIND) break;
  }
  return concerns;
}

/** `files` are those that differ between the two commits. */
export async function findHarms(
  repository: Repository,
  base: string,
  commit: string,
  files: ChangedFile[],
  known: Secret[],
): Promise<Unrendered<Concern>[]> {
  const blobs = await newBlobs(repository, commit, base);
  const secrets = (await findSecrets(repository, blobs, base, known)).slice(0, MOST_OF_A_KIND);
  const concerns = secrets.map(({ path, label }): Unrendered<Concern> => ({ path, kind: 'secret', detail: label }));
  for (const { path, size } of blobs.filter(({ size }) => size > LARGE_BYTES).slice(0, MOST_OF_A_KIND))
    if (((await repository.blobAt(base, path))?.size ?? 0) <= LARGE_BYTES)
      concerns.push({ path, kind: 'large_file', detail: verbatim(`${Math.ceil(size / 1e6)} MB`) });
  return [...concerns, ...(await generatedFolders(repository, base, files))];
}
