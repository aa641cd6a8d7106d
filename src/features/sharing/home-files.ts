// The files of a home that every host needs: the agents with their instructions, and the skills.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdir, readFile, rm, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { workspaceFiles } from '../../contract/agent.ts';
import { FileAccess } from '../../engine/workspaces/file-access.ts';
import { stampOf } from '../../platform/config/config-file.ts';
import type { Home } from '../../platform/config/home.ts';
import { glob } from '../../platform/glob.ts';

const MAX_FILE_BYTES = 5_000_000;
const INSTRUCTIONS = /^(agents\/[^/]+\/workspace)\/([^/]+)$/;

export interface SharedFile {
  hash: string;
  content: Buffer;
  mode: number;
}

export const sharedFile = (content: Buffer, mode: number): SharedFile => ({
  content,
  mode: mode & 0o777,
  hash: createHash('sha256')
    .update(content)
    .update(String(mode & 0o100))
    .digest('base64url'),
});

/** An agent's chats can change these, on any host. */
export const isInstructionFile = (path: string) => INSTRUCTIONS.test(path);

/** Keeps what is about to be overwritten or removed, where a person can find it. */
export async function setAside({ data }: Home, path: string): Promise<void> {
  if (!existsSync(join(data, path))) return;
  await rm(join(data, 'replaced', path), { recursive: true, force: true });
  await cp(join(data, path), join(data, 'replaced', path), { recursive: true, verbatimSymlinks: true });
}

export class HomeFiles {
  readonly #read = new Map<string, { stamp: string; file: SharedFile | undefined }>();

  constructor(private readonly home: Home) {}

  async readAll(): Promise<Map<string, SharedFile>> {
    const instructions = workspaceFiles.map((name) => `agents/*/workspace/${name}`);
    const paths = await glob(['agents/default.txt', 'agents/*/agent.json', ...instructions, 'skills/**'], {
      cwd: this.home.data,
      dot: true,
      caseSensitiveMatch: false,
      ignore: ['agents/.*/**', '**/.git/**', '**/node_modules/**', '**/.venv/**'],
    });
    const files = new Map<string, SharedFile>();
    for (const path of paths) {
      const stamp = stampOf(join(this.home.data, path));
      if (this.#read.get(path)?.stamp !== stamp)
        this.#read.set(path, { stamp, file: await this.#readOne(path).catch(() => undefined) });
      const file = this.#read.get(path)?.file;
      if (file) files.set(path, file);
    }
    return files;
  }

  async #readOne(path: string): Promise<SharedFile | undefined> {
    const [, folder, name = ''] = INSTRUCTIONS.exec(path) ?? [];
    const { size, mode } = await stat(join(this.home.data, path));
    if (size > MAX_FILE_BYTES) return undefined;
    if (!folder) return sharedFile(await readFile(join(this.home.data, path)), mode);
    // An agent may have made it a link to anywhere.
    const access = await FileAccess.within(join(this.home.data, folder));
    return sharedFile(await access.withFile(name, (handle) => handle.readFile()), mode);
  }

  async write(path: string, content: Buffer, mode: number): Promise<void> {
    const whole = join(this.home.data, path);
    await mkdir(dirname(whole), { recursive: true });
    if (isInstructionFile(path)) await rm(whole, { force: true });
    await writeFileAtomic(whole, content, { mode });
  }

  /** An agent goes as a whole. */
  async remove(path: string): Promise<void> {
    const gone = /^agents\/[^/]+\/agent\.json$/.test(path) ? dirname(path) : path;
    await setAside(this.home, gone);
    await rm(join(this.home.data, gone), { recursive: true, force: true });
  }
}
