// A sub-agent's files: those of the commit that it starts from, and what git ignores in its parent's folder.

import { existsSync, statSync } from 'node:fs';
import { copyFile, mkdir, readdir, writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { splitOutput } from '../../platform/git/git.ts';
import { gitlinksOf } from '../../platform/git/submodule-source.ts';
import { isLargeIndex } from '../../platform/git/work-tree.ts';
import { Memo } from '../../platform/memo.ts';
import { clearPlace, isWithin } from '../../platform/paths.ts';
import { quoted } from '../../platform/shell/programs.ts';
import type { WorkspaceContext } from './context.ts';
import { copyFiles, findCopiedFiles } from './copied-files.ts';
import { COPY } from './install-result.ts';
import { mountsFor } from './mounts.ts';
import type { Filling } from './readiness.ts';
import { Sandbox } from './sandbox.ts';
import { scratchSpec, setUpScratch } from './scratch.ts';
import { hasSetUp } from './set-up.ts';
import { Workspace } from './workspace.ts';

const COPY_TIMEOUT_SECONDS = 1800;
/** A shared checkout that is further from the fork than this is replaced. */
const MOST_CHANGED_FILES = 500;

const submodulesOfTrees = new Memo();
/** What the parent's folder ignores, listed while the checkout is made. */
const listings = new WeakMap<WorkspaceContext, Promise<string[] | undefined>>();

/** A parent that has run no command may have no folder, and then its own parent's serves. On another host there may be none. */
export function nearestSource({ engine, workspace: { spec } }: WorkspaceContext): Workspace | undefined {
  return spec.clonedFrom
    ?.map((above) => new Workspace(engine.home.workspace(above.id), { ...spec, ...above }, engine.env))
    .find(({ exists, bareAt }) => exists && !bareAt);
}

/** The parent works on, so its own folder cannot lie under a layer. A checkout that nobody changes can. */
async function sharedCheckout({ engine, run, workspace, lease, start }: WorkspaceContext, source: Workspace) {
  const { repository, spec } = workspace;
  // A few files are checked out as quickly, and their folders can then be renamed.
  const isLarge = isLargeIndex(source.at('index'));
  // In the view, git has no power over another user's files.
  const isOwn = statSync(spec.gitDir).uid === process.getuid?.();
  if (!run.boardId || !isLarge || !isOwn || !(await engine.canOverlay())) return undefined;
  return engine.sharedFolders.obtain<{ commit: string }>({
    boardId: run.boardId,
    key: 'checkout',
    signal: lease.signal,
    async isUsable({ commit }) {
      if ((await repository.treeOf(commit).catch(() => '')) === (await repository.treeOf(start.commit))) return true;
      const args = ['diff-tree', '-r', '-z', '--name-only', commit, start.commit];
      const { code, stdout } = await repository.git(args, { accept: [128] });
      const changed = splitOutput(stdout, '\0');
      return (
        code === 0 &&
        changed.length <= MOST_CHANGED_FILES &&
        !changed.some((path) => basename(path) === '.gitattributes')
      );
    },
    async make(root) {
      const checkout = new Workspace(root, scratchSpec(spec, basename(root)), engine.env);
      await checkout.exclude([]);
      await repository.keep(start.commit);
      await checkout.reset(start.commit, start.commit, spec.branch);
      return { commit: start.commit };
    },
  });
}

/** Commands run in a sandbox, where a link that the parent swaps in meanwhile leads nowhere. */
async function runCopy(
  { engine, run, workspace, signal }: WorkspaceContext,
  commands: string[],
  from: string[],
  to: string[] = [],
) {
  const sandbox = new Sandbox(engine, workspace, run, {
    isSealed: true,
    isUnlimited: true,
    mounts: [...mountsFor(from, 'read'), ...mountsFor(to, 'write')],
  });
  // A file that vanishes during the copy is no failure.
  await sandbox
    .run(commands.join('\n'), { timeoutSeconds: COPY_TIMEOUT_SECONDS, signal })
    .finally(() => sandbox.close());
}

/** The command that copies these paths of the parent's to the same places. */
async function copyOf({ engine, workspace }: WorkspaceContext, source: Workspace, paths: string[]): Promise<string> {
  const folder = source.layers.ownFolder;
  const isLeft = (path: string) =>
    path === '.git' ||
    isWithin(engine.home.root, join(folder, path)) ||
    source.layers.installed.some((layer) => layer.path === path);
  const wanted = paths.map((path) => join(path, '.')).filter((path) => !isLeft(path));
  const list = workspace.at('output/to-copy');
  await mkdir(dirname(list), { recursive: true });
  await writeFile(clearPlace(dirname(list), basename(list)), wanted.map((path) => `./${path}\0`).join(''));
  const each = `for path; do mkdir -p "\${path%/*}" && ${COPY.join(' ')} -n -- "$0/$path" "\${path%/*}"; done`;
  const xargs = ['xargs', '-0', '-n', '4', '-P', String(availableParallelism()), 'sh', '-c', each, folder];
  return `${xargs.map(quoted).join(' ')} <${quoted(list)}; rm ${quoted(list)}`;
}

/** Submodules hold what no commit does, so the parent's whole folder is copied. */
async function copyWithSubmodules(context: WorkspaceContext, source: Workspace, commit: string): Promise<void> {
  const { workspace, start } = context;
  await workspace.reset((await workspace.repository.git(['mktree'])).stdout, start.commit, workspace.spec.branch);
  // Those that `setup` fetched have their git directories in the parent's.
  const modules = join(source.privateGit, 'modules');
  const commands = [await copyOf(context, source, await readdir(source.layers.ownFolder))];
  if (existsSync(modules)) commands.push([...COPY, '--', modules, workspace.privateGit].map(quoted).join(' '));
  await runCopy(context, commands, [source.layers.ownFolder, ...(existsSync(modules) ? [source.privateGit] : [])]);
  // The parent has worked on since. Only what git ignores stays as it was copied.
  await workspace.submodules.adopt(source, commit, () => workspace.snapshots.setFiles(start, commit));
}

async function forkFiles(context: WorkspaceContext, source: Workspace, commit: string): Promise<void> {
  const { workspace, start } = context;
  if (await hasSubmodules(context)) return copyWithSubmodules(context, source, commit);
  listings.set(
    context,
    source.ignored().catch(() => undefined),
  );
  const base = await sharedCheckout(context, source);
  if (base) return workspace.layOver(base, commit, start.commit);
  await workspace.reset(commit, start.commit, workspace.spec.branch);
  await workspace.takeTimesFrom(source);
}

/** A layer of the parent's lies over the same folder here, with a copy of what the parent has changed in it. */
async function copyIgnored(context: WorkspaceContext, source: Workspace, listed?: string[]): Promise<void> {
  const { layers } = context.workspace;
  const paths = (await hasSubmodules(context)) ? [] : (listed ?? (await source.ignored()));
  const twins = source.layers.installed.map((layer) => {
    const twin = layers.prepare(layer.path, source.layers.lowerOf(layer));
    return { twin, from: source.layers.changesOf(layer), to: layers.changesOf(twin) };
  });
  if (paths.length + twins.length === 0) return;
  await runCopy(
    context,
    [
      await copyOf(context, source, paths),
      ...twins.map(({ from, to }) => [...COPY, '--', `${from}/.`, to].map(quoted).join(' ')),
    ],
    [source.layers.ownFolder, ...twins.map(({ from }) => from)],
    twins.map(({ to }) => to),
  );
  await layers.drop(layers.installed);
  await layers.add(twins.map(({ twin }) => twin));
}

const hasSubmodules = async ({ workspace: { repository }, start }: WorkspaceContext) => {
  const tree = await repository.treeOf(start.commit);
  return submodulesOfTrees.of([tree], async () => (await gitlinksOf(repository, tree)).size > 0);
};

export const forkFilling: Filling = {
  due: ({ record, workspace }) => record?.start?.pending ?? workspace.bareAt,
  skipsInstall: (context) => !!nearestSource(context) || !!context.workspace.layers.whole,

  async checkOut(context) {
    const { lease, workspace } = context;
    const { spec } = workspace;
    const { pending: commit, ...start } = context.start;
    if (!commit) return;
    const source = nearestSource(context);
    await workspace.discard();
    const copied = source ? [] : await findCopiedFiles(spec.folder, spec.copy);
    await workspace.exclude(copied.map(({ path }) => path));
    if (source) await copyFile(source.at('exclude'), workspace.at('exclude'));

    await (source ? forkFiles(context, source, commit) : workspace.reset(commit, start.commit, spec.branch));
    await copyFiles(copied, spec.folder, workspace.files);
    if (copied.length > 0) await workspace.snapshots.noteLeftovers(commit);
    if (source || hasSetUp(spec)) workspace.bareAt = commit;
    await lease.step((tx) => context.updateRecord(tx, { start, path: workspace.files }));
  },

  async setUp(context, install, isUntouched) {
    const { workspace, start } = context;
    const source = nearestSource(context);
    await context.sandbox.close();
    if (source) return copyIgnored(context, source, isUntouched ? await listings.get(context) : undefined);
    const { commit } = await workspace.snapshots.take(start, 'Work in progress');
    // If it fails, the sub-agent meets that when it needs what was not installed.
    await setUpScratch(context, workspace, commit, install);
    await workspace.snapshots.noteLeftovers(commit);
  },
};
