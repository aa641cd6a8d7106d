import { verbatim } from '../../contract/text.ts';
import { Park } from '../runs/lease.ts';
import { ensureBranch } from './branch.ts';
import type { WorkspaceContext } from './context.ts';
import { findCopiedFiles } from './copied-files.ts';
import { startInPlace } from './in-place.ts';
import { say } from './phrases.ts';
import { setUp } from './set-up.ts';
import { fingerprintOf, planStart, upstreamCommits } from './start.ts';
import type { Start } from './tables.ts';

export async function prepareWorkspace(context: WorkspaceContext): Promise<void> {
  await (context.workspace.spec.inPlace ? markReady(context, await startInPlace(context)) : prepareWorktree(context));
}

/** Makes it the workspace's start. The files follow with `fillWorktree`. */
export async function adoptStart(context: WorkspaceContext, start: Start): Promise<void> {
  const { lease, project } = context;
  await project.share([start.commit, start.upstream, start.pending]);
  await lease.write(async (tx) => {
    await context.updateRecord(tx, { start, saved: savedAs(context, start.pending) });
    const { files, details } = start.conflicts;
    if (files.length > 0) await lease.record(tx, 'CONFLICT', { files, message: verbatim(details.join('\n')) });
  });
}

async function prepareWorktree(context: WorkspaceContext): Promise<void> {
  const { workspace, rules, project } = context;
  const { spec } = workspace;
  const tip = await project.tip();
  const others = await upstreamCommits(context, tip);
  const branchTip = await ensureBranch(context, tip);
  await project.need([branchTip]);
  const planned = await planStart(context, others, branchTip, await findCopiedFiles(spec.folder, spec.copy));
  if (planned) await adoptStart(context, planned);

  const { start } = context;
  if (start.conflicts.files.length > 0 && rules.startsOver) {
    const names = [spec.target, ...spec.parents.map(({ name }) => name)].join(', ');
    throw Park.until({
      reason: 'conflict',
      message: say.parentsConflict({ names, files: start.conflicts.files, remedy: rules.startsOver.conflictRemedy }),
    });
  }
  await fillWorktree(context);
}

/** An agent that has nothing to set up, merge or pass may never need files. Nothing is returned if it has. */
export async function deferredStart(context: WorkspaceContext): Promise<Start | undefined> {
  const { workspace, record, project } = context;
  const { gate } = context.run.spec;
  const { spec, repository } = workspace;
  const hasNeeds = spec.inPlace || spec.setup || spec.copy.length > 0 || gate?.checks.length || gate?.isVerified;
  if (hasNeeds || record?.branch || (await repository.mayEncrypt())) return undefined;
  const bases = await upstreamCommits(context, await project.tip());
  const [commit, ...toMerge] = await repository.independent(bases);
  if (!commit || toMerge.length > 0) return undefined;
  await repository.keep(commit);
  return {
    fingerprint: fingerprintOf(bases),
    bases,
    commit,
    upstream: commit,
    resultParents: [commit],
    conflicts: { files: [], details: [] },
    pending: commit,
    isDeferred: true,
  };
}

export async function makeDeferredWorktree(context: WorkspaceContext): Promise<void> {
  await ensureBranch(context, context.start.bases[0] ?? context.start.commit);
  await fillWorktree(context);
}

/** For a commit that has been shared. */
export const savedAs = ({ project }: WorkspaceContext, commit: string | undefined) =>
  project.sharesWork && commit ? { commit, lacks: [] } : null;

/** Sets the files to what is pending, if anything is. */
export async function fillWorktree(context: WorkspaceContext): Promise<void> {
  const { workspace, lease, rules, record } = context;
  const { spec } = workspace;
  const { pending, isDeferred: _, ...start } = context.start;
  if (!pending) return;
  const copied = await findCopiedFiles(spec.folder, spec.copy);

  await workspace.exclude(copied.map(({ path }) => path));
  await workspace.reset(pending, start.commit, record?.branch ?? spec.branch, {
    startsOver: !!rules.startsOver && !start.holdsWork,
  });
  await lease.write((tx) => context.updateRecord(tx, { path: workspace.files }));
  const failure = await setUp(context, workspace, context.sandbox, copied, pending);
  // Conflict markers or the agent's own earlier edits can break `setup`, and only the agent can mend those.
  const agentCanMend =
    start.holdsWork || (!rules.startsOver && (start.conflicts.files.length > 0 || pending !== start.commit));
  if (failure && !agentCanMend) throw failure;
  if (spec.setup || copied.length > 0) await workspace.noteLeftovers(pending);
  await markReady(context, { ...start, setupFailure: failure && `${failure.message}\n${failure.details.output}` });
}

/** For a chat's goal: what a verifier is shown is what has changed since this was first called with the fingerprint. */
export async function noteFolderAsItIs(context: WorkspaceContext, fingerprint: string): Promise<void> {
  const { workspace } = context;
  if (context.record?.start?.fingerprint === fingerprint && workspace.exists) return;
  await prepareWorkspace(context);
  const { commit } = await workspace.snapshot(context.start, 'The folder when the goal was set');
  await markReady(context, { ...context.start, fingerprint, commit, upstream: commit, resultParents: [commit] });
}

function markReady(context: WorkspaceContext, start: Start): Promise<void> {
  return context.lease.step(async (tx) => {
    await context.updateRecord(tx, { start, path: context.workspace.files });
    await context.lease.record(tx, 'WORKSPACE_READY', {
      branch: context.record?.branch ?? null,
      start_commit: start.commit,
      base_commits: start.bases,
    });
  });
}
