import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join, relative, sep } from 'node:path';
import { quote } from 'shell-quote';
import { isWithin } from '../../platform/paths.ts';
import type { Lease } from '../runs/lease.ts';
import type { WorkspaceContext } from './context.ts';
import { findCopiedFiles } from './copied-files.ts';
import type { WorkspaceEngine } from './engine.ts';
import { Sandbox } from './sandbox.ts';
import { setUp } from './set-up.ts';
import type { Start } from './tables.ts';
import { Workspace } from './workspace.ts';

const COPY_TIMEOUT_SECONDS = 1800;
/** Both commands share blocks where the file system can. Hard links would let a write reach the parent's file. */
const COPY = process.platform === 'darwin' ? 'cp -Rpc' : 'cp -a --reflink=auto';

/** A parent that has touched no file has no folder, and then its own parent's serves. On another host there may be none. */
export function nearestSource({ engine, workspace: { spec } }: WorkspaceContext): Workspace | undefined {
  return spec.clonedFrom
    ?.map((above) => new Workspace(engine.home.workspace(above.id), { ...spec, ...above }, engine.env))
    .find(({ exists }) => exists);
}

export async function makeClone(context: WorkspaceContext, start: Start, commit: string): Promise<void> {
  const { engine, lease, workspace } = context;
  const source = nearestSource(context);
  await workspace.discard();
  const copied = source ? [] : await findCopiedFiles(workspace.spec.folder, workspace.spec.copy);
  await workspace.exclude(copied.map(({ path }) => path));
  if (source) await cp(join(source.root, 'exclude'), workspace.at('exclude'));
  const files = source ? (await workspace.repository.git(['mktree'])).stdout : commit;
  await workspace.reset(files, start.commit, workspace.spec.branch);
  if (source) {
    await copyFolder(engine, lease, workspace, source);
    // The parent has worked on since. Only what git ignores, such as its installed dependencies, stays as it was copied.
    return workspace.submodules.adopt(source, commit, () => workspace.setFiles(start, commit));
  }
  if (!(workspace.spec.setup || copied.length > 0)) return;
  // If it fails, the sub-agent meets that when it needs what was not installed.
  const sandbox = new Sandbox(engine, workspace, lease.run);
  await setUp(context, workspace, sandbox, copied, commit).finally(() => sandbox.close());
  await workspace.noteLeftovers(commit);
}

/** The copy runs in a sandbox, where a link that the parent swaps in meanwhile leads nowhere. */
async function copyFolder(
  engine: WorkspaceEngine,
  lease: Lease,
  workspace: Workspace,
  source: Workspace,
): Promise<void> {
  const folder = source.files;
  const home = isWithin(engine.home.root, folder) ? relative(folder, engine.home.root).split(sep).slice(0, 1) : [];
  const left = ['.git', ...home].flatMap((name) => ['!', '-name', name]);
  const list = quote(['find', folder, '-mindepth', '1', '-maxdepth', '1', ...left, '-print0']);
  const copy = quote([
    'xargs',
    '-0',
    '-n',
    '4',
    '-P',
    String(availableParallelism()),
    'sh',
    '-c',
    `${COPY} -- "$@" .`,
    'sh',
  ]);
  // The submodules that `setup` fetched have their git directories in the parent's.
  const modules = join(source.privateGit, 'modules');
  const hasModules = existsSync(modules);
  const copyModules = hasModules ? `; ${COPY} -- ${quote([modules, workspace.privateGit])}` : '';
  const sandbox = new Sandbox(engine, workspace, lease.run, {
    isSealed: true,
    mounts: [folder, ...(hasModules ? [source.privateGit] : [])].map((path) => ({ path, access: 'read' })),
  });
  // A file that vanishes during the copy is no failure.
  await sandbox
    .run(`${list} | ${copy}${copyModules}`, { timeoutSeconds: COPY_TIMEOUT_SECONDS, signal: lease.signal })
    .finally(() => sandbox.close());
}
