// A project's files as Muster itself reads them: from a folder, or from a commit that no folder holds.

import { readdir } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { wordsOf } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import { stampOf } from '../../platform/config/config-file.ts';
import { splitOutput } from '../../platform/git/git.ts';
import type { Excerpt, Repository } from '../../platform/git/repository.ts';
import { Memo } from '../../platform/memo.ts';
import { isWithin } from '../../platform/paths.ts';
import { HOST_VIEW } from '../../platform/shell/overlay.ts';
import { FileAccess } from './file-access.ts';
import { say } from './phrases.ts';

/** Paths are relative to the top, which is ".". */
export interface ProjectFiles {
  /** The paths of the files directly in these folders. Folders may be among them. */
  list(folders: string[]): Promise<string[]>;
  /** A file's first bytes. Links are followed while they stay in the project. */
  read(path: string, maxBytes: number): Promise<Excerpt | undefined>;
}

const filesRead = new Memo(200);
const listings = new Memo(200);

/** `home` is Muster's, which holds its keys and may be inside the folder. */
export function filesInFolder(top: string, home: string, view = HOST_VIEW): ProjectFiles {
  async function read(path: string, maxBytes: number) {
    // An agent may have made the file a link to anywhere.
    const access = await FileAccess.within(top, view);
    const real = await access.locate(path, 'read');
    if (access.display(real).split(sep).includes('.git') || (isWithin(home, access.cwd) && isWithin(real, home)))
      throw new Error(`${path} is not one of the project's files.`);
    return access.withFile(real, async (handle, size) => {
      const { buffer, bytesRead } = await handle.read({ buffer: Buffer.alloc(Math.min(size, maxBytes)), position: 0 });
      return { bytes: buffer.subarray(0, bytesRead), size };
    });
  }
  const pathsIn = async (folder: string) =>
    (await readdir(view.reach(join(top, folder))).catch(() => [])).map((name) => join(folder, name));
  return {
    list: async (folders) => (await Promise.all(folders.map(pathsIn))).flat(),
    async read(path, maxBytes) {
      const stamp = stampOf(view.reach(join(top, path)));
      return stamp ? filesRead.of([top, path, maxBytes, stamp], () => read(path, maxBytes)) : undefined;
    },
  };
}

export function filesInCommit(repository: Repository, commit: string): ProjectFiles {
  return {
    list: (folders) =>
      listings.of([repository.gitDir, commit, ...folders], async () => {
        const paths = folders.map((folder) => `${folder}/`);
        const { stdout } = await repository.git(
          ['ls-tree', '--full-tree', '--name-only', '-z', commit, '--', ...paths],
          {
            variables: { GIT_LITERAL_PATHSPECS: '1' },
          },
        );
        return splitOutput(stdout, '\0');
      }),
    read: (path, maxBytes) => repository.excerptOf(commit, path, maxBytes),
  };
}

export interface FileText {
  /** Empty if the file is missing or has a problem. */
  text: string;
  truncated: boolean;
  /** Why a file that is there cannot be read. */
  problem: Text | null;
}

export function cutTo(maxBytes: number, file: FileText): FileText {
  const bytes = Buffer.from(file.text);
  if (bytes.length <= maxBytes) return file;
  const text = new TextDecoder().decode(bytes.subarray(0, maxBytes), { stream: true });
  return { ...file, text: text.trimEnd(), truncated: true };
}

/** A file's text, cut at the same place with or without a BOM and CRLF. */
export async function textIn(files: ProjectFiles, path: string, maxBytes: number): Promise<FileText> {
  const empty = { text: '', truncated: false, problem: null };
  try {
    const file = await files.read(path, 2 * maxBytes + 3);
    if (!file) return empty;
    const truncated = file.size > file.bytes.length;
    const text = new TextDecoder('utf-8', { fatal: true }).decode(file.bytes, { stream: truncated });
    return cutTo(maxBytes, {
      text: text
        .replaceAll('\r\n', '\n')
        .trimEnd()
        .replace(/^\s*\n/, ''),
      truncated,
      problem: null,
    });
  } catch (error) {
    const isNoText = (error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    return { ...empty, problem: isNoText ? say.notUtf8({ path }) : wordsOf(error) };
  }
}

/** From the top down to this folder. */
export function foldersDownTo(folder = '.'): string[] {
  const parts = folder.split('/').filter((part) => part && part !== '.');
  return ['.', ...parts.map((_, index) => parts.slice(0, index + 1).join('/'))];
}
