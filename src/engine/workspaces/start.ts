// What a workspace starts from: the target, the parents' results, and whatever work it already holds.

import { type Conflicts, type Merge, mergeCommits, withConflictMarkers } from '../../platform/git/merging.ts';
import { commitMessage } from '../../platform/git/repository.ts';
import { applyChanges, lackedBy, withoutDropped } from '../../platform/git/rewrites.ts';
import { Park } from '../runs/lease.ts';
import type { WorkspaceContext } from './context.ts';
import type { CopiedFile } from './copied-files.ts';
import { say } from './phrases.ts';
import { isSettled, targetUnder, type WorkspaceRecord, workspacesById } from './records.ts';
import type { Start } from './tables.ts';

export const fingerprintOf = (
  bases: string[],
  setup: string | null = null,
  copied: CopiedFile[] = [],
  life: unknown = false,
) => JSON.stringify([bases, setup, copied, life]);

/** The target's tip, and then the parents' commits. What the target has dropped since a parent started stays out. */
export async function upstreamCommits(
  { engine, project, workspace, rules, run, record }: WorkspaceContext,
  tip: string,
): Promise<string[]> {
  const { repository, spec } = workspace;
  const undone = spec.parents.find(({ isUndone }) => isUndone);
  if (undone)
    throw Park.until({
      reason: 'conflict',
      cause: 'parent_reverted',
      message: say.parentUndone({ name: undone.name, target: spec.target }),
    });
  const parents = spec.parents.filter(({ isInTarget }) => !isInTarget);
  const records = await workspacesById(
    engine.db,
    parents.filter(({ isOnRemote }) => !isOnRemote).map(({ workspaceId }) => workspaceId),
  );
  const earlierTips = [...records.values()].flatMap((record) => targetUnder(record) ?? []);
  const commits = parents.map(({ commit }) => commit);
  const held = [...commits, record?.result?.commit ?? []].flat();
  const hasBranch = !!record?.result || parents.some(({ branch }) => branch);
  const landed = (hasBranch && (await rules.landedAsOthers?.(run))) || [];
  await project.need([tip, ...held, ...earlierTips, ...landed]);
  // Merged again, a squashed result would conflict with whatever has changed its lines since.
  const spent: string[] = [];
  for (const commit of landed) for (const each of held) if (await repository.contains(each, commit)) spent.push(commit);
  const root = await withoutDropped(repository, tip, await lackedBy(repository, tip, [...earlierTips, ...spent]));
  return [...new Set([root, ...commits])];
}

/** What a snapshot of the files comes after. As a sibling of their result, the same edits would be merged twice, and conflict with themselves. */
export function lastPointOf(start: Start, result: WorkspaceRecord['result']): Start {
  if (!isSettled(start, result)) return start;
  return { ...start, commit: result.commit, resultParents: [result.commit], replaces: undefined };
}

/** What the files hold beyond the last start, or beyond the result that was made from it. */
async function earlierWork({ workspace, record }: WorkspaceContext): Promise<string | undefined> {
  if (!record?.start) return undefined;
  const { start, result } = record;
  const from = lastPointOf(start, result);
  const commit =
    start.pending ??
    (workspace.exists
      ? (await workspace.snapshots.take(from, 'Work in progress')).commit
      : await workspace.repository.resolve(workspace.ref('snapshot')));
  return commit === from.commit && !start.holdsWork ? undefined : commit;
}

/**
 * A command that runs again starts without its earlier result. That result is kept if a person has committed on top of
 * it: history would otherwise claim work that the files do not have.
 */
function resultToReplace({ rules, record }: WorkspaceContext, own: string | undefined, others: string[]) {
  const isOwnResult = rules.startsOver && own === record?.result?.commit;
  return isOwnResult && own && !others.includes(own) ? own : undefined;
}

/** Whether the work so far stands on commits that the new start lacks, and a merge would bring those along. */
async function hasLostItsBase(
  { record, workspace: { repository } }: WorkspaceContext,
  others: string[],
): Promise<boolean> {
  const { bases = [], upstream = '' } = record?.start ?? {};
  if (bases.every((base) => others.includes(base))) return false;
  const before: string[] = [];
  for (const base of bases) if (await repository.contains(upstream, base)) before.push(base);
  return (await repository.independent([...others, ...before])).some((head) => !others.includes(head));
}

const withUnresolved = ({ files, details }: Conflicts, unresolved: string[]): Conflicts => ({
  files: [...new Set([...files, ...unresolved])],
  details,
});

/**
 * Nothing is returned if the workspace is at that start already. `branchTip` is given when the branch holds work: an
 * earlier result, or a person's commits.
 */
export async function planStart(
  context: WorkspaceContext,
  others: string[],
  branchTip: string | undefined,
  copied: CopiedFile[],
): Promise<Start | undefined> {
  const { run, record, workspace } = context;
  const { repository, spec } = workspace;
  const [earlier, isAgent] = [record?.start, !context.rules.startsOver];
  const message = commitMessage(`Merge earlier work into "${run.spec.title}"`);
  const mergeOf = async (commits: string[]) => mergeCommits(repository, await repository.independent(commits), message);
  let upstream: Merge | undefined;
  const carry = async (work: string) => {
    upstream ??= await mergeOf(others);
    return applyChanges(repository, upstream.commit, [context.start.upstream, work], commitMessage(run.spec.title));
  };

  let supersedes = branchTip && earlier?.supersedes?.commit === branchTip ? earlier.supersedes : undefined;
  let own = supersedes ? supersedes.by : branchTip;
  const isTainted = !!own && !supersedes && !!record?.result?.isTainted;
  const movesOver = !!earlier && (isTainted || (await hasLostItsBase(context, others)));
  const left = movesOver ? own : undefined;
  // Only its changes come along. An agent gets them in its files, and a command keeps only what a person added.
  const kept = left && !isAgent && !isTainted && left !== record?.result?.commit ? await carry(left) : undefined;
  if (left && branchTip) [supersedes, own] = [{ commit: branchTip, by: kept?.commit }, kept?.commit];

  const replaces = resultToReplace(context, own, others);
  const bases = [...new Set([...others, ...(own && !replaces ? [own] : [])])];
  // An agent goes on from its earlier files. A command would only add to what its last try left, so it starts over.
  const fingerprint = fingerprintOf(
    bases,
    spec.install ? JSON.stringify([spec.install, spec.setup]) : spec.setup,
    copied,
    isAgent ? (supersedes?.commit ?? false) : [run.id, run.fence],
  );
  if (earlier?.fingerprint === fingerprint && (earlier.pending || workspace.exists)) return undefined;

  const heads = await repository.independent(bases);
  const merged = upstream && !own ? upstream : await mergeCommits(repository, heads, message);
  if (others.length === bases.length) upstream = merged;
  upstream ??= await mergeOf(others);
  const work = [(await earlierWork(context)) ?? [], left ?? []].flat();
  let next = { ...merged, conflicts: withUnresolved(merged.conflicts, kept?.conflicts.files ?? []) };
  if (work[0] && !isAgent) await repository.setRef(workspace.ref('displaced'), work[0]);
  else if (work[0]) {
    next = movesOver ? await carry((await mergeOf(work)).commit) : await mergeOf([...work, ...heads]);
    const marked = [...context.start.conflicts.files, ...merged.conflicts.files];
    next.conflicts = withUnresolved(next.conflicts, await withConflictMarkers(repository, next.commit, marked));
    await repository.setRef(workspace.ref('snapshot'), next.commit);
  }
  for (const commit of new Set([merged.commit, upstream.commit])) await repository.keep(commit);
  return {
    fingerprint,
    bases,
    commit: merged.commit,
    upstream: upstream.commit,
    resultParents: [...(merged.conflicts.files.length > 0 ? heads : [merged.commit]), ...(replaces ? [replaces] : [])],
    conflicts: next.conflicts,
    pending: next.commit,
    replaces,
    supersedes,
  };
}
