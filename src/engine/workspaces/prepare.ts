import { isDeepStrictEqual } from 'node:util';
import { MusterError } from '../../contract/errors.ts';
import type { Conflicts } from '../../platform/git/repository.ts';
import { describeEnding } from '../../platform/shell/shell.ts';
import type { RunContext } from '../runs/context.ts';
import { Park } from '../runs/lease.ts';
import type { WorkspaceSpec } from '../runs/run.ts';
import { claimBranch } from './branch.ts';
import { type CopiedFile, copyFiles, findCopiedFiles } from './copied-files.ts';
import { startInPlace } from './in-place.ts';
import type { WorkspaceRecord } from './records.ts';
import type { Sandbox } from './sandbox.ts';
import type { Start } from './tables.ts';
import type { Workspace } from './workspace.ts';

const SETUP_TIMEOUT_SECONDS = 1800;

export async function prepareWorkspace(context: RunContext): Promise<void> {
  await (context.workspace.spec.inPlace ? markReady(context, await startInPlace(context)) : prepareWorktree(context));
}

/** Copies files in and runs `setup`. Returns how that failed, if it did. */
export async function setUp(
  context: RunContext,
  workspace: Workspace,
  sandbox: Sandbox,
  copied: CopiedFile[],
): Promise<MusterError | undefined> {
  const { setup, folder } = workspace.spec;
  await copyFiles(copied, folder, workspace.files);
  if (!setup) return undefined;
  const result = await context.runCommand({
    purpose: 'setup',
    command: setup,
    timeoutSeconds: SETUP_TIMEOUT_SECONDS,
    sandbox,
  });
  if (result.exitCode === 0) return undefined;
  const message = `The setup command \`${setup}\` ${describeEnding(result, SETUP_TIMEOUT_SECONDS)}.`;
  return new MusterError('setup_failed', message, { output: result.output });
}

async function prepareWorktree(context: RunContext): Promise<void> {
  const { workspace, lease, run, project } = context;
  const { spec } = workspace;
  const tip = await project.tip();
  const ownCommits = await claimBranch(context, tip);
  const others = withParents(tip, spec);
  await project.need([...others, ...ownCommits]);
  const replaces = await resultToReplace(context, ownCommits, others);
  const bases = [...new Set([...others, ...(replaces ? [] : ownCommits)])];
  const copied = await findCopiedFiles(spec.folder, spec.copy);
  // An agent goes on from its earlier files. A command would only add to what its last try left, so it starts over.
  const life = run.job.work.kind !== 'agent' && [run.id, run.fence];
  const fingerprint = fingerprintOf(bases, spec.setup, copied, life);

  const earlier = context.record?.start;
  if (earlier?.fingerprint !== fingerprint || (!earlier.pending && !workspace.exists)) {
    const start = await planStart(context, bases, others, fingerprint);
    if (replaces) Object.assign(start, { replaces, resultParents: [...start.resultParents, replaces] });
    await project.share([start.commit, start.upstream, start.pending]);
    await lease.write(async (tx) => {
      await context.updateRecord(tx, { start, saved: savedAs(context, start.pending) });
      const { files, details } = start.conflicts;
      if (files.length > 0) await lease.record(tx, 'CONFLICT', { files, message: details.join('\n') });
    });
  }

  const { start } = context;
  if (start.conflicts.files.length > 0 && run.job.work.kind !== 'agent') {
    const remedy =
      run.job.work.kind === 'goal'
        ? 'Land the tasks, which hands the conflict to their agents, or make one come after the other.'
        : 'A command cannot resolve that: put an agent task between it and its parents.';
    const names = [spec.target, ...spec.parents.map(({ name }) => name)].join(', ');
    throw Park.until({
      reason: 'conflict',
      message: `The work it starts from (${names}) conflicts in ${start.conflicts.files.join(', ')}. ${remedy}`,
    });
  }
  await fillWorktree(context);
}

const withParents = (tip: string, { parents }: WorkspaceSpec) => [
  ...new Set([tip, ...parents.map(({ commit }) => commit)]),
];

/** An agent that has nothing to set up, merge or pass may never need files. Nothing is returned for any other work. */
export async function deferredStart({
  workspace,
  run: { job },
  record,
  project,
}: RunContext): Promise<Start | undefined> {
  const { spec, repository } = workspace;
  const hasNeeds =
    spec.inPlace || spec.setup || spec.copy.length > 0 || job.gate?.checks.length || job.gate?.isVerified;
  if (job.work.kind !== 'agent' || hasNeeds || record?.branch || (await repository.mayEncrypt())) return undefined;
  const bases = withParents(await project.tip(), spec);
  await project.need(bases);
  const [commit, ...toMerge] = await repository.independent(bases);
  if (!commit || toMerge.length > 0) return undefined;
  await repository.keep(commit);
  return {
    ...{ fingerprint: fingerprintOf(bases), bases, commit, upstream: commit, resultParents: [commit] },
    ...{ conflicts: { files: [], details: [] }, pending: commit, isDeferred: true },
  };
}

export async function makeDeferredWorktree(context: RunContext): Promise<void> {
  await claimBranch(context, context.start.bases[0] ?? context.start.commit);
  await fillWorktree(context);
}

const fingerprintOf = (
  bases: string[],
  setup: string | null = null,
  copied: CopiedFile[] = [],
  life: unknown = false,
) => JSON.stringify([bases, setup, copied, life]);

/** For a commit that has been shared. */
export const savedAs = ({ project }: RunContext, commit: string | undefined) =>
  project.sharesWork && commit ? { commit, lacks: [] } : null;

/** Sets the files to what is pending, if anything is. */
export async function fillWorktree(context: RunContext): Promise<void> {
  const { workspace, lease, run, record } = context;
  const { spec } = workspace;
  const { pending, isDeferred: _, ...start } = context.start;
  if (!pending) return;
  const copied = await findCopiedFiles(spec.folder, spec.copy);

  await workspace.exclude(copied.map(({ path }) => path));
  await workspace.reset(pending, start.commit, record?.branch ?? spec.branch);
  await lease.write((tx) => context.updateRecord(tx, { path: workspace.files }));
  const failure = await setUp(context, workspace, context.sandbox, copied);
  // Conflict markers or the agent's own earlier edits can break `setup`, and only the agent can mend those.
  const agentCanMend = run.job.work.kind === 'agent' && (start.conflicts.files.length > 0 || pending !== start.commit);
  if (failure && !agentCanMend) throw failure;
  if (spec.setup || copied.length > 0) await workspace.noteLeftovers(pending);
  await markReady(context, { ...start, setupFailure: failure && `${failure.message}\n${failure.details.output}` });
}

/**
 * A command that runs again starts without its earlier result. That result is kept if a person has committed on top of
 * it, or if it holds work that the new start lacks: history would otherwise claim work that the files do not have.
 */
async function resultToReplace({ run, record, workspace }: RunContext, ownCommits: string[], others: string[]) {
  const result = record?.result;
  if (run.job.work.kind === 'agent' || !result || ownCommits[0] !== result.commit) return undefined;
  const heads = await workspace.repository.independent([...others, ...result.bases]);
  const isCovered = heads.every((head) => others.includes(head)) && !others.includes(result.commit);
  return isCovered ? result.commit : undefined;
}

/** Works out the new start, and merges into it whatever work the workspace already holds. */
async function planStart(context: RunContext, bases: string[], others: string[], fingerprint: string): Promise<Start> {
  const { repository } = context.workspace;
  const message = `Merge the work that "${context.run.job.title}" starts from`;
  const heads = await repository.independent(bases);
  const merged = await repository.merge(heads, message);
  const resultParents = merged.conflicts.files.length > 0 ? heads : [merged.commit];

  const work = await earlierWork(context);
  let next = merged;
  if (work && context.run.job.work.kind !== 'agent') {
    await repository.setRef(context.workspace.ref('displaced'), work);
  } else if (work) {
    next = await repository.merge(await repository.independent([work, ...heads]), message);
    next.conflicts = withUnresolved(
      next.conflicts,
      await repository.withConflictMarkers(next.commit, context.start.conflicts.files),
    );
    await repository.setRef(context.workspace.ref('snapshot'), next.commit);
  }
  await repository.keep(merged.commit);
  let upstream = merged.commit;
  if (others.length < bases.length) {
    upstream = (await repository.merge(await repository.independent(others), message)).commit;
    await repository.keep(upstream);
  }
  const { conflicts, commit: pending } = next;
  return { fingerprint, bases, commit: merged.commit, upstream, resultParents, conflicts, pending };
}

function withUnresolved({ files, details }: Conflicts, unresolved: string[]): Conflicts {
  return { files: [...new Set([...files, ...unresolved])], details };
}

/** What a snapshot of the files comes after. As a sibling of their result, the same edits would be merged twice, and conflict with themselves. */
export function lastPointOf(start: Start, result: WorkspaceRecord['result']): Start {
  if (!result || !isDeepStrictEqual(result.bases, start.bases)) return start;
  return { ...start, commit: result.commit, resultParents: [result.commit], replaces: undefined };
}

/** What the files hold beyond the last start, or beyond the result that was made from it. */
async function earlierWork({ workspace, record }: RunContext): Promise<string | undefined> {
  if (!record?.start) return undefined;
  const { start, result } = record;
  const from = lastPointOf(start, result);
  const commit =
    start.pending ??
    (workspace.exists
      ? (await workspace.snapshot(from, 'Work in progress')).commit
      : await workspace.repository.resolve(workspace.ref('snapshot')));
  return commit === from.commit ? undefined : commit;
}

/** For a chat's goal: what a verifier is shown is what has changed since this was first called with the fingerprint. */
export async function noteFolderAsItIs(context: RunContext, fingerprint: string): Promise<void> {
  const { workspace } = context;
  if (context.record?.start?.fingerprint === fingerprint && workspace.exists) return;
  await prepareWorkspace(context);
  const { commit } = await workspace.snapshot(context.start, 'The folder when the goal was set');
  await markReady(context, { ...context.start, fingerprint, commit, upstream: commit, resultParents: [commit] });
}

function markReady(context: RunContext, start: Start): Promise<void> {
  return context.lease.step(async (tx) => {
    await context.updateRecord(tx, { start, path: context.workspace.files });
    await context.lease.record(tx, 'WORKSPACE_READY', {
      branch: context.record?.branch ?? null,
      start_commit: start.commit,
      base_commits: start.bases,
    });
  });
}
