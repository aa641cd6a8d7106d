import { verbatim } from '../../contract/text.ts';
import type { Tx } from '../../platform/db/database.ts';
import { Park } from '../runs/lease.ts';
import { postMail } from '../sessions/inbox.ts';
import { ensureBranch } from './branch.ts';
import type { WorkspaceContext } from './context.ts';
import { copyFiles, findCopiedFiles } from './copied-files.ts';
import { startInPlace } from './in-place.ts';
import { giveInstall } from './install-result.ts';
import { say } from './phrases.ts';
import type { Filling } from './readiness.ts';
import { hasSetUp, setUp, setUpNotice } from './set-up.ts';
import { fingerprintOf, planStart, upstreamCommits } from './start.ts';
import type { Start } from './tables.ts';

/** Decides what it starts from. The files follow when they are needed. */
export async function prepareWorkspace(context: WorkspaceContext): Promise<void> {
  await (context.workspace.spec.inPlace ? markReady(context, await startInPlace(context)) : prepareWorktree(context));
}

/** Makes it the workspace's start.  */
export async function adoptStart(context: WorkspaceContext, start: Start): Promise<void> {
  const { lease, project } = context;
  await project.share([start.commit, start.upstream, start.pending]);
  await lease.write(async (tx) => {
    await context.updateRecord(tx, { start, saved: savedAs(context, start.pending) });
    const { files, details } = start.conflicts;
    if (files.length > 0) await lease.record(tx, 'CONFLICT', { files, message: verbatim(details.join('\n')) });
  });
}

/** Stacked work starts from no more of the target than its parents have, or its pull request would show the rest as its own. */
async function firstBase({ project }: WorkspaceContext): Promise<string> {
  const {
    repository,
    spec: { startsAt, parents },
  } = project;
  const tip = startsAt ?? (await project.tip({ fetches: true }));
  if (!parents.some(({ isStacked }) => isStacked) || parents.some(({ isInTarget }) => isInTarget)) return tip;
  await project.need([tip, ...parents.map(({ commit }) => commit)]);
  const shared: string[] = [];
  for (const { commit } of parents) shared.push((await repository.commonAncestor([tip, commit])) ?? tip);
  const [latest = tip, other] = await repository.independent(shared);
  return other ? tip : latest;
}

async function prepareWorktree(context: WorkspaceContext): Promise<void> {
  const { workspace, rules, project } = context;
  const { spec } = workspace;
  const tip = await firstBase(context);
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
}

/** An agent that has nothing to set up, merge or pass may never need files. Nothing is returned if it has. */
export async function deferredStart(context: WorkspaceContext): Promise<Start | undefined> {
  const { workspace, record } = context;
  const { gate } = context.run.spec;
  const { spec, repository } = workspace;
  const hasNeeds = spec.inPlace || hasSetUp(spec) || spec.copy.length > 0 || gate?.checks.length || gate?.isVerified;
  if (hasNeeds || record?.branch || (await repository.mayEncrypt())) return undefined;
  const bases = await upstreamCommits(context, await firstBase(context));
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

/** For a commit that has been shared. */
export const savedAs = ({ project }: WorkspaceContext, commit: string | undefined) =>
  project.sharesWork && commit ? { commit, lacks: [] } : null;

export const worktreeFilling: Filling = {
  due: ({ record, workspace }) => record?.start?.pending ?? workspace.bareAt,
  async checkOut(context) {
    if (!context.record?.start?.pending) return;
    const { workspace, lease, rules } = context;
    const { spec } = workspace;
    const { pending = '', isDeferred, ...start } = context.start;
    if (isDeferred) await ensureBranch(context, start.bases[0] ?? start.commit);
    const copied = await findCopiedFiles(spec.folder, spec.copy);
    await workspace.exclude(copied.map(({ path }) => path));
    await workspace.reset(pending, start.commit, context.record.branch ?? spec.branch, {
      startsOver: !!rules.startsOver && !start.holdsWork,
    });
    await copyFiles(copied, spec.folder, workspace.files);
    if (copied.length > 0) await workspace.snapshots.noteLeftovers(pending);
    if (!hasSetUp(spec)) {
      await giveInstall(workspace, undefined, false);
      workspace.bareAt = undefined;
      return markReady(context, start);
    }
    workspace.bareAt = pending;
    await lease.write((tx) => context.updateRecord(tx, { start, path: workspace.files }));
  },

  async setUp(context, install, isUntouched) {
    const { workspace, lease, rules, sandbox, session, start } = context;
    const bareAt = workspace.bareAt as string;
    const commit = isUntouched ? bareAt : (await workspace.snapshots.take(start, 'Work in progress')).commit;
    // Until it has ended, the files may hold half of what it makes. That must not be taken for work after a crash.
    await context.project.share([commit]);
    await lease.write((tx) =>
      context.updateRecord(tx, { start: { ...start, pending: commit }, saved: savedAs(context, commit) }),
    );
    const failure = await setUp(context, workspace, { sandbox, commit, install });
    // Conflict markers or the agent's own edits can break it, and only the agent can mend those.
    const holdsEdits = start.conflicts.files.length > 0 || (failure === install ? bareAt : commit) !== start.commit;
    if (failure && !start.holdsWork && (rules.startsOver || !holdsEdits)) throw failure;
    await workspace.snapshots.noteLeftovers(commit);
    const tell = failure && !start.holdsWork && ((tx: Tx) => postMail(tx, session.id, setUpNotice(failure)));
    await markReady(context, start, tell || undefined);
  },
};

/** For a chat's goal: what a verifier is shown is what has changed since this was first called with the fingerprint. */
export async function noteFolderAsItIs(context: WorkspaceContext, fingerprint: string): Promise<void> {
  const { workspace } = context;
  if (context.record?.start?.fingerprint === fingerprint && workspace.exists) return;
  await prepareWorkspace(context);
  const { commit } = await workspace.snapshots.take(context.start, 'The folder when the goal was set');
  await markReady(context, { ...context.start, fingerprint, commit, upstream: commit, resultParents: [commit] });
}

function markReady(context: WorkspaceContext, start: Start, more?: (tx: Tx) => Promise<void>): Promise<void> {
  return context.lease.step(async (tx) => {
    await more?.(tx);
    await context.updateRecord(tx, { start, path: context.workspace.files });
    await context.lease.record(tx, 'WORKSPACE_READY', {
      branch: context.record?.branch ?? null,
      start_commit: start.commit,
      base_commits: start.bases,
    });
  });
}
