// An agent's instruction files. Its chats can write to the same folder, so no link that leads out of it is followed.

import { isUtf8 } from 'node:buffer';
import { constants } from 'node:fs';
import { access, lstat, open, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import {
  type WorkspaceFile,
  type WorkspaceFileContent,
  type WorkspaceFileName,
  workspaceFiles,
} from '../../contract/agent.ts';
import { MusterError, WordedError, wordsOf } from '../../contract/errors.ts';
import { suggest } from '../../contract/input.ts';
import type { Language } from '../../contract/language.ts';
import type { Unrendered } from '../../contract/text.ts';
import { nameIn } from '../../engine/agent/layers.ts';
import { starterText } from '../../engine/agent/starter-files.ts';
import { FileAccess } from '../../engine/workspaces/file-access.ts';
import { isoTime } from '../../platform/clock.ts';
import { versionOf } from '../../platform/ids.ts';
import { Locks } from '../../platform/locks.ts';
import { say } from './phrases.ts';

const MAX_EDITABLE_BYTES = 4_000_000;
const writing = new Locks();

function fileNamed(given: string): WorkspaceFileName {
  const name = workspaceFiles.find((name) => name.toLowerCase() === given.toLowerCase());
  if (!name)
    throw new MusterError(
      'not_found',
      say.noInstructionFile({ given, suggestion: suggest(given, [...workspaceFiles]) }),
    );
  return name;
}

/** Throws what the system says to an attempt at writing. It writes nothing. */
async function tryWriting(folder: string, path: string): Promise<void> {
  const real = await (await FileAccess.within(folder)).locate(path, 'write');
  await (await open(real, constants.O_WRONLY | constants.O_NONBLOCK)).close();
  await access(dirname(real), constants.W_OK);
  // The system lets root write to anything, but whoever took the permission away meant it.
  const { mode } = await stat(real);
  if (!(mode & 0o222)) throw new WordedError(say.readOnly({ mode: (mode & 0o777).toString(8) }));
}

async function describeFile(folder: string, name: WorkspaceFileName): Promise<Unrendered<WorkspaceFile>> {
  const path = join(folder, await nameIn(folder, name));
  const entry = await lstat(path).catch(() => undefined);
  if (!entry) return { name, path, exists: false, writable: false, error: null, size: null, modified_at: null };
  const error = await tryWriting(folder, path).then(() => null, wordsOf);
  return { name, path, exists: true, writable: !error, error, size: entry.size, modified_at: isoTime(entry.mtimeMs) };
}

export function listFiles(folder: string): Promise<Unrendered<WorkspaceFile>[]> {
  return Promise.all(workspaceFiles.map((name) => describeFile(folder, name)));
}

async function readBytes(folder: string, given: string): Promise<{ file: Unrendered<WorkspaceFile>; bytes: Buffer }> {
  const file = await describeFile(folder, fileNamed(given));
  if (!file.exists) throw new MusterError('not_found', say.missing({ path: file.path }));
  try {
    const bytes = await (await FileAccess.within(folder)).withFile(file.path, async (handle, size) => {
      if (size > MAX_EDITABLE_BYTES) throw new WordedError(say.tooLarge({ path: file.path }));
      return handle.readFile();
    });
    if (!isUtf8(bytes)) throw new WordedError(say.notUtf8({ path: file.path }));
    return { file, bytes };
  } catch (error) {
    throw new MusterError('invalid_input', wordsOf(error));
  }
}

function contentOf({ file, bytes }: Awaited<ReturnType<typeof readBytes>>): Unrendered<WorkspaceFileContent> {
  return { ...file, content: new TextDecoder().decode(bytes).replaceAll('\r\n', '\n'), version: versionOf(bytes) };
}

export async function readFile(folder: string, name: string): Promise<Unrendered<WorkspaceFileContent>> {
  return contentOf(await readBytes(folder, name));
}

async function store(
  folder: string,
  { name, path }: Unrendered<WorkspaceFile>,
  content: string,
): Promise<Unrendered<WorkspaceFileContent>> {
  await (await FileAccess.within(folder)).write(path, content).catch((error) => {
    throw new MusterError('not_writable', say.cannotWrite({ path, cause: wordsOf(error) }));
  });
  return readFile(folder, name);
}

export function createFile(
  folder: string,
  given: string,
  language: Language,
): Promise<Unrendered<WorkspaceFileContent>> {
  return writing.with(folder, async () => {
    const file = await describeFile(folder, fileNamed(given));
    if (file.exists) throw new MusterError('already_exists', say.alreadyThere({ path: file.path }));
    return store(folder, file, starterText(file.name, language));
  });
}

/** The file keeps its byte order mark and its line ends. */
export function writeFile(
  folder: string,
  name: string,
  content: string,
  version: number,
): Promise<Unrendered<WorkspaceFileContent>> {
  return writing.with(folder, async () => {
    const stored = await readBytes(folder, name);
    const { file, bytes } = stored;
    if (versionOf(bytes) !== version) {
      // As when a save is sent again, because its answer was lost.
      if (contentOf(stored).content === content) return contentOf(stored);
      throw new MusterError('stale_version', say.changedSinceOpened({ path: file.path }), {
        current: contentOf(stored),
      });
    }
    if (file.error) throw new MusterError('not_writable', say.cannotWrite({ path: file.path, cause: file.error }));
    const before = bytes.toString();
    const lines = content.replaceAll(/\r?\n/g, before.includes('\r\n') ? '\r\n' : '\n');
    return store(folder, file, (before.startsWith('\uFEFF') ? '\uFEFF' : '') + lines);
  });
}
