import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { MusterError } from '../../contract/errors.ts';
import type { WorkspaceSpec } from '../runs/spec.ts';
import { findCopiedFiles } from './copied-files.ts';
import type { CommandRunner } from './own-command.ts';
import { Sandbox } from './sandbox.ts';
import { setUp } from './set-up.ts';
import type { Workspace } from './workspace.ts';

// Throw-away copies of a commit, with the board's copied files and `setup`.

export const scratchSpec = (spec: WorkspaceSpec, id = spec.id): WorkspaceSpec => ({
  ...spec,

  id,
  inPlace: false,
  isScratch: true,
  clonedFrom: undefined,

  parents: [],
  branch: spec.branch || 'work',
});

/** Returns how `setup` failed, if it did. It has a sandbox of its own, since it may need what the work is denied. */
export async function fillScratch(
  context: CommandRunner,
  scratch: Workspace,
  commit: string,
): Promise<MusterError | undefined> {
  const { folder, copy, branch } = scratch.spec;
  const sandbox = new Sandbox(context.engine, scratch, context.run);
  await context.project.need([commit]);
  await rm(scratch.root, { recursive: true, force: true });
  try {
    const copied = await findCopiedFiles(folder, copy);
    await scratch.exclude(copied.map(({ path }) => path));
    await scratch.reset(commit, commit, context.record?.branch ?? branch);
    return await setUp(context, scratch, sandbox, copied, commit);
  } finally {
    await sandbox.close();
  }
}

/** A folder that belongs to no board, used as it is. */
export const folderWorkspace = (id: string, folder: string, root: string): WorkspaceSpec => ({
  id,
  folder,
  inPlace: true,
  gitDir: join(root, 'repository.git'),
  isPrivate: true,
  target: 'main',
  branch: '',
  parents: [],
  setup: null,
  copy: [],
});
