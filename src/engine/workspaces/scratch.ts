import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { WorkspaceSpec } from '../runs/spec.ts';
import { postMail } from '../sessions/inbox.ts';
import type { WorkspaceContext } from './context.ts';
import type { CopiedFile } from './copied-files.ts';
import { copyFiles, findCopiedFiles } from './copied-files.ts';
import type { CommandRunner } from './own-command.ts';
import type { Filling } from './readiness.ts';
import { Sandbox } from './sandbox.ts';
import type { Installing } from './set-up.ts';
import { hasSetUp, installFor, setUp, setUpNotice } from './set-up.ts';
import { Workspace } from './workspace.ts';

// Throw-away copies of a commit, with the board's copied files, install and `setup`.

export const scratchSpec = (spec: WorkspaceSpec, id = spec.id): WorkspaceSpec => ({
  ...spec,

  id,
  inPlace: false,
  isScratch: true,
  clonedFrom: undefined,

  parents: [],
  branch: spec.branch || 'work',
});

/** Returns the files that were copied in. */
export async function checkOutScratch(
  runner: CommandRunner,
  scratch: Workspace,
  commit: string,
): Promise<CopiedFile[]> {
  const { folder, copy, branch } = scratch.spec;
  await runner.project.need([commit]);
  await scratch.discard();
  const copied = await findCopiedFiles(folder, copy);
  await scratch.exclude(copied.map(({ path }) => path));
  await scratch.reset(commit, commit, runner.record?.branch ?? branch);
  await copyFiles(copied, folder, scratch.files);
  return copied;
}

/** Returns how it failed, if it did. It has a sandbox of its own, since it may need what the work is denied. */
export function setUpScratch(runner: CommandRunner, scratch: Workspace, commit: string, install: Installing) {
  const sandbox = new Sandbox(runner.engine, scratch, runner.run);
  return setUp(runner, scratch, { sandbox, commit, install }).finally(() => sandbox.close());
}

/** Throws `setup_failed` if the install or `setup` fails. */
export async function fillScratch(runner: CommandRunner, scratch: Workspace, commit: string): Promise<void> {
  const install = await installFor(runner, commit);
  await checkOutScratch(runner, scratch, commit);
  const failure = await setUpScratch(runner, scratch, commit, install);
  if (failure) throw failure;
}

export async function withCleanCopy<Result>(
  runner: CommandRunner,
  commit: string,
  use: (copy: Workspace) => Promise<Result>,
): Promise<Result> {
  const { engine, workspace } = runner;
  // It lies as deep as every other workspace, since Yarn's Plug'n'Play names the cache by a relative path.
  const copy = new Workspace(`${workspace.root}-copy`, scratchSpec(workspace.spec), engine.env);
  // The set-up and what follows it share one mount.
  const unpin = copy.layers.pin();
  try {
    await fillScratch(runner, copy, commit);
    return await use(copy);
  } finally {
    unpin();
    await copy.discard();
  }
}

declare module '../runs/run.ts' {
  interface Progress {
    /** For a run whose own workspace is a throw-away copy: of which commit. */
    copyOf?: string;
  }
}

const isReady = ({ workspace }: WorkspaceContext) => existsSync(workspace.at('ready'));

export const copyFilling: Filling = {
  due: (context) => (isReady(context) ? context.workspace.bareAt : context.run.progress.copyOf),
  async checkOut(context) {
    const { workspace, run } = context;
    const commit = run.progress.copyOf;
    if (!commit || isReady(context)) return;
    await checkOutScratch(context, workspace, commit);
    if (hasSetUp(workspace.spec)) workspace.bareAt = commit;
    await writeFile(workspace.at('ready'), commit);
  },
  async setUp(context, install) {
    const { workspace, lease, session } = context;
    await context.sandbox.close();
    const failure = await setUpScratch(context, workspace, workspace.bareAt ?? '', install);
    if (failure) await lease.write((tx) => postMail(tx, session.id, setUpNotice(failure)));
  },
};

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
