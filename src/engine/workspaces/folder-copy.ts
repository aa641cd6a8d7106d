// What work needs from a board's folder and git does not carry: the files under `copy`, and the project's skills and MCP servers.

import { existsSync } from 'node:fs';
import { mkdir, readFile, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { MusterError } from '../../contract/errors.ts';
import { versionOf } from '../../platform/ids.ts';
import { clearPlace, isWithin } from '../../platform/paths.ts';
import { credentialPaths } from '../../platform/shell/host-paths.ts';
import type { WorkspaceSpec } from '../runs/spec.ts';
import { filesUnder } from './copied-files.ts';
import type { WorkspaceEngine } from './engine.ts';
import { say } from './phrases.ts';

const MOST_MEGABYTES = 50;

/** By path. Content, in base64, is left out of those whose stamp the caller knows. */
export type FolderFiles = Record<string, { stamp: string; mode: number; content?: string }>;
export type Stamps = Record<string, string>;

export async function readFolder(
  { env, home, projectPaths }: WorkspaceEngine,
  { folder, copy }: WorkspaceSpec,
  known: Stamps,
) {
  const files: FolderFiles = {};
  if (!existsSync(folder)) return files;
  const paths = new Set(await filesUnder(folder, copy));
  // Nobody named these files, so a link among them must not lead to a secret.
  const secrets = [...credentialPaths(env), home.root];
  for (const path of await filesUnder(folder, projectPaths())) {
    const real = await realpath(join(folder, path));
    if (isWithin(real, folder) || !secrets.some((secret) => isWithin(real, secret))) paths.add(path);
  }
  let room = MOST_MEGABYTES * 1e6;
  for (const path of paths) {
    const { size, mtimeMs, mode } = await stat(join(folder, path));
    room -= size;
    if (room < 0) throw new MusterError('needs_setup', say.tooMuchToCopy({ most: MOST_MEGABYTES }));
    const stamp = `${size} ${mtimeMs} ${mode}`;
    files[path] = {
      stamp,
      mode,
      content: known[path] === stamp ? undefined : await readFile(join(folder, path), 'base64'),
    };
  }
  return files;
}

/** Another host's copy. Plans that copy different files share the folder, and each keeps its own list. */
export class FolderCopy {
  readonly #list: string;

  constructor(
    private readonly folder: string,
    patterns: string[],
  ) {
    this.#list = `${folder}-${versionOf(Buffer.from(JSON.stringify(patterns)))}.json`;
  }

  async stamps(): Promise<Stamps> {
    return JSON.parse(await readFile(this.#list, 'utf8').catch(() => '{}'));
  }

  async update(files: FolderFiles): Promise<void> {
    const before = await this.stamps();
    await mkdir(this.folder, { recursive: true });
    for (const path of Object.keys(before)) if (!files[path]) await rm(join(this.folder, path), { force: true });
    for (const [path, { content, mode }] of Object.entries(files))
      if (content !== undefined) await writeFile(clearPlace(this.folder, path), content, { encoding: 'base64', mode });
    const stamps = JSON.stringify(Object.fromEntries(Object.entries(files).map(([path, { stamp }]) => [path, stamp])));
    if (stamps !== JSON.stringify(before)) await writeFileAtomic(this.#list, stamps);
  }
}
