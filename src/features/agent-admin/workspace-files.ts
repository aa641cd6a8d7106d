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
import { MusterError, messageOf } from '../../contract/errors.ts';
import { suggest } from '../../contract/input.ts';
import { nameIn } from '../../engine/agent/layers.ts';
import { starterText } from '../../engine/agent/starter-files.ts';
import { FileAccess } from '../../engine/workspaces/file-access.ts';
import { isoTime } from '../../platform/clock.ts';
import { versionOf } from '../../platform/ids.ts';
import { Locks } from '../../platform/locks.ts';

const MAX_EDITABLE_BYTES = 4_000_000;
const writing = new Locks();

function fileNamed(given: string): WorkspaceFileName {
  const name = workspaceFiles.find((name) => name.toLowerCase() === given.toLowerCase());
  if (!name)
    throw new MusterError('not_found', `"${given}" is no instruction file. ${suggest(given, [...workspaceFiles])}`);
  return name;
}

/** Throws what the system says to an attempt at writing. It writes nothing. */
async function tryWriting(folder: string, path: string): Promise<void> {
  const real = await (await FileAccess.within(folder)).locate(path, 'write');
  await (await open(real, constants.O_WRONLY | constants.O_NONBLOCK)).close();
  await access(dirname(real), constants.W_OK);
  // The system lets root write to anything, but whoever took the permission away meant it.
  const { mode } = await stat(real);
  if (!(mode & 0o222)) throw new Error(`The file is marked read-only (mode ${(mode & 0o777).toString(8)}).`);
}

async function describeFile(folder: string, name: WorkspaceFileName): Promise<WorkspaceFile> {
  const path = join(folder, await nameIn(folder, name));
  const entry = await lstat(path).catch(() => undefined);
  if (!entry) return { name, path, exists: false, writable: false, error: null, size: null, modified_at: null };
  const error = await tryWriting(folder, path).then(() => null, messageOf);
  return { name, path, exists: true, writable: !error, error, size: entry.size, modified_at: isoTime(entry.mtimeMs) };
}

export function listFiles(folder: string): Promise<WorkspaceFile[]> {
  return Promise.all(workspaceFiles.map((name) => describeFile(folder, name)));
}

async function readBytes(folder: string, given: string): Promise<{ file: WorkspaceFile; bytes: Buffer }> {
  const file = await describeFile(folder, fileNamed(given));
  if (!file.exists) throw new MusterError('not_found', `${file.path} is missing. Create it first.`);
  try {
    const bytes = await (await FileAccess.within(folder)).withFile(file.path, async (handle, size) => {
      if (size > MAX_EDITABLE_BYTES) throw new Error(`${file.path} is over 4 MB. Edit it with another program.`);
      return handle.readFile();
    });
    if (!isUtf8(bytes)) throw new Error(`${file.path} is not UTF-8 text. Save it as UTF-8.`);
    return { file, bytes };
  } catch (error) {
    throw new MusterError('invalid_input', messageOf(error));
  }
}

function contentOf({ file, bytes }: Awaited<ReturnType<typeof readBytes>>): WorkspaceFileContent {
  return { ...file, content: new TextDecoder().decode(bytes).replaceAll('\r\n', '\n'), version: versionOf(bytes) };
}

export async function readFile(folder: string, name: string): Promise<WorkspaceFileContent> {
  return contentOf(await readBytes(folder, name));
}

async function store(folder: string, { name, path }: WorkspaceFile, content: string): Promise<WorkspaceFileContent> {
  await (await FileAccess.within(folder)).write(path, content).catch((error) => {
    throw new MusterError('not_writable', `${path} cannot be written: ${messageOf(error)}`);
  });
  return readFile(folder, name);
}

export function createFile(folder: string, given: string): Promise<WorkspaceFileContent> {
  return writing.with(folder, async () => {
    const file = await describeFile(folder, fileNamed(given));
    if (file.exists) throw new MusterError('already_exists', `${file.path} is already there. Open it instead.`);
    return store(folder, file, starterText[file.name]);
  });
}

/** The file keeps its byte order mark and its line ends. */
export function writeFile(
  folder: string,
  name: string,
  content: string,
  version: number,
): Promise<WorkspaceFileContent> {
  return writing.with(folder, async () => {
    const stored = await readBytes(folder, name);
    const { file, bytes } = stored;
    if (versionOf(bytes) !== version) {
      throw new MusterError(
        'stale_version',
        `${file.path} has changed since you opened it. Compare it with your text, and save again.`,
        {
          current: contentOf(stored),
        },
      );
    }
    if (file.error) throw new MusterError('not_writable', `${file.path} cannot be written: ${file.error}`);
    const before = bytes.toString();
    const lines = content.replaceAll(/\r?\n/g, before.includes('\r\n') ? '\r\n' : '\n');
    return store(folder, file, (before.startsWith('\uFEFF') ? '\uFEFF' : '') + lines);
  });
}
