// What an install has left, and how a workspace gets it: large folders as layers, and the rest as copies.

import { execFile } from 'node:child_process';
import { existsSync, lstatSync, writeFileSync } from 'node:fs';
import { readdir, readFile, readlink, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { rgPath } from '@vscode/ripgrep';
import writeFileAtomic from 'write-file-atomic';
import { splitOutput } from '../../platform/git/git.ts';
import { hasRealFolder } from '../../platform/git/work-tree.ts';
import { clearPlace, isWithin, removeFolder } from '../../platform/paths.ts';
import type { CopiedFile } from './copied-files.ts';
import type { Layer } from './layers.ts';
import type { Workspace } from './workspace.ts';

/** What is copied may come to this share of the whole, or to this size. A copy can be renamed and removed, and a layer cannot. */
const [COPIED_SHARE, COPIED_KILOBYTES] = [0.03, 256];
const RECORD = 'installed.json';
/** Marks a result that a command could not use as layers. */
const NO_LAYERS = 'no-layers';

/** Both commands share blocks where the file system can. Hard links would let a write reach the original. */
export const COPY = process.platform === 'darwin' ? ['cp', '-Rpc'] : ['cp', '-a', '--reflink=auto'];

/** Paths are from a workspace's root, so they begin with `work` or `home`. */
export interface Products {
  /** The root at which the command ran. */
  madeAt: string;
  entries: { path: string; isIgnored: boolean; isLarge: boolean }[];
  /** Text files and links that name `madeAt`, as those of a virtual environment do. */
  withPath: string[];
}

export interface InstallResult extends Products {
  root: string;
}

/** What a workspace has been given. */
interface Installed {
  from: string;
  /** The copies that are no part of any commit. */
  copies: string[];
}

/** A file that cannot be read is no reason to fail: the others are still listed. */
async function listing(program: string, args: string[], cwd: string, separator: string): Promise<string[]> {
  const { stdout } = await promisify(execFile)(program, args, { cwd, maxBuffer: 1e8 }).catch((error) =>
    typeof error.code === 'number' ? error : Promise.reject(error),
  );
  return splitOutput(stdout, separator);
}

/** For a clean copy in which the command has run, and its processes have ended. */
export async function productsIn(workspace: Workspace, copied: CopiedFile[]): Promise<Products> {
  const { root } = workspace;
  const ignored = new Set(await workspace.ignored());
  const entries = (await workspace.unversioned())
    .filter((path) => !copied.some((file) => file.path === join(path, '.')))
    .map((path) => ({ path: join('work', path, '.'), isIgnored: ignored.has(path), isLarge: false }));
  entries.push({ path: 'home', isIgnored: true, isLarge: false });

  const folders = entries.filter(({ path, isIgnored }) => isIgnored && path !== 'home' && hasRealFolder(root, path));
  const lines = folders.length > 0 ? await listing('du', ['-sk', ...folders.map(({ path }) => path)], root, '\n') : [];
  const sizes = lines.map((line) => ({ size: Number.parseInt(line, 10), path: line.slice(line.indexOf('\t') + 1) }));
  let room = Math.max(COPIED_KILOBYTES, COPIED_SHARE * sizes.reduce((sum, { size }) => sum + size, 0));
  for (const { size, path } of sizes.sort((a, b) => a.size - b.size)) {
    room -= size;
    for (const folder of folders) if (folder.path === path) folder.isLarge = room < 0;
  }

  const search = ['--no-config', '--hidden', '--no-ignore', '--files-with-matches', '--null', '--fixed-strings'];
  const pattern = `*${root.replaceAll(/[\\*?[]/g, '\\$&')}*`;
  const found = await Promise.all([
    listing(rgPath, [...search, '--', root, 'work', 'home'], root, '\0'),
    listing('find', ['work', 'home', '-lname', pattern, '-print0'], root, '\0'),
  ]);
  const withPath = found.flat().filter((path) => entries.some((entry) => isWithin(path, entry.path)));
  return { madeAt: root, entries, withPath };
}

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** What is there already stays: it is the commit's, the agent's or a person's. */
async function missingIn(root: string, result: InstallResult, path: string): Promise<string[]> {
  if (!hasRealFolder(root, dirname(path))) return [];
  const there = entryAt(join(root, path));
  if (!there) return [path];
  if (!there.isDirectory() || !entryAt(join(result.root, path))?.isDirectory()) return [];
  const missing: string[] = [];
  for (const name of await readdir(join(result.root, path)))
    missing.push(...(await missingIn(root, result, join(path, name))));
  return missing;
}

/** Writes the file or link anew at `place`, with `root` where it names the install's own. */
async function relocate({ root: from, madeAt }: InstallResult, path: string, root: string, place: () => string) {
  const [original, entry] = [join(from, path), lstatSync(join(from, path))];
  if (entry.isSymbolicLink()) return symlink((await readlink(original)).split(madeAt).join(root), place());
  const [before, after] = [madeAt, root].map((text) => Buffer.from(text).toString('latin1')) as [string, string];
  const text = await readFile(original, 'latin1');
  // In a binary file, a path of another length would shift what follows it.
  if (!text.includes('\0'))
    await writeFile(place(), text.split(before).join(after), { encoding: 'latin1', mode: entry.mode });
}

/** It takes the place of what an earlier install gave. No process may be at work on the files. */
export async function giveInstall(workspace: Workspace, result: InstallResult | undefined, canOverlay: boolean) {
  const { root, layers } = workspace;
  const usesLayers = canOverlay && !!result && !existsSync(join(result.root, NO_LAYERS));
  const from = result ? `${relative(root, result.root)} ${usesLayers}` : '';
  const record = workspace.at(RECORD);
  const before: Installed = existsSync(record) ? JSON.parse(await readFile(record, 'utf8')) : { from: '', copies: [] };
  if (!result && !before.from) return;
  const isSame = before.from === from;
  const copies = isSame ? before.copies : [];
  if (!isSame) {
    await layers.drop(layers.installed);
    for (const path of before.copies) if (hasRealFolder(root, dirname(path))) await removeFolder(join(root, path));
  }
  const note = (from: string) => writeFileAtomic(record, JSON.stringify({ from, copies } satisfies Installed));
  if (!result) return note(from);

  const [added, toCopy] = [[] as Layer[], [] as string[]];
  for (const { path, isIgnored, isLarge } of result.entries) {
    const inFiles = relative('work', path);
    const isGiven = copies.includes(path) || layers.installed.some((layer) => layer.path === inFiles);
    if (isGiven && entryAt(join(root, path))) continue;
    const missing = await missingIn(root, result, path);
    if (usesLayers && isLarge && !isGiven && missing[0] === path) {
      added.push(layers.prepare(inFiles, join(result.root, path)));
      continue;
    }
    toCopy.push(...missing);
    if (isIgnored) copies.push(...missing);
  }
  // After a crash, half a copy is taken for one from another install, and removed.
  await note('unfinished');
  await layers.add(added);
  const [program = '', ...options] = COPY;
  for (const folder of new Set(toCopy.map(dirname))) {
    const sources = toCopy.filter((path) => dirname(path) === folder).map((path) => join(result.root, path));
    await promisify(execFile)(program, [...options, '--', ...sources, join(root, folder)]);
  }
  for (const path of result.withPath) {
    const layer = added.find((each) => isWithin(path, join('work', each.path)));
    if (layer)
      await relocate(result, path, root, () =>
        clearPlace(layers.changesOf(layer), relative(join('work', layer.path), path)),
      );
    else if (toCopy.some((copy) => isWithin(path, copy)))
      await relocate(result, path, root, () => clearPlace(root, path));
  }
  await note(from);
}

/**
 * A layer's own folder cannot be removed, nor a folder in it renamed. If that is what a command has failed on, the
 * result is given as a copy from now on, and this says that the command is worth another run.
 */
export function giveUpLayers({ layers }: Workspace, output: string): boolean {
  const [layer] = layers.installed;
  if (!layer || !/EBUSY|EXDEV|resource busy|cross-device link/i.test(output)) return false;
  const lower = layers.lowerOf(layer);
  writeFileSync(join(lower.slice(0, -join('/work', layer.path).length), NO_LAYERS), '');
  return true;
}
