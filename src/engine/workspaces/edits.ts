// What a person changes in a finished task: on its branch, in its folder, or as a commit there.

import { existsSync } from 'node:fs';
import { type Merge, mergeCommits } from '../../platform/git/merging.ts';
import { Repository } from '../../platform/git/repository.ts';
import type { Remade } from '../runs/spec.ts';
import { ensureBranch } from './branch.ts';
import type { WorkspaceContext } from './context.ts';
import type { WorkspaceEngine } from './engine.ts';
import { adoptStart } from './prepare.ts';
import { findWorkspace, isSettled, saveWorkspace, startOfResult, type WorkspaceRecord } from './records.ts';
import { lastPointOf } from './start.ts';
import type { Start } from './tables.ts';
import type { Workspace } from './workspace.ts';

/** The message of the commit that holds what a person left uncommitted. */
export const HAND_EDIT = 'Edit by hand';

async function folderAsCommit(
  { hosts, env }: WorkspaceEngine,
  workspace: Workspace,
  record: WorkspaceRecord,
  dated: Repository,
) {
  const { start, result, host } = record;
  if (host !== hosts.ownId || !start || start.pending || !isSettled(start, result)) return undefined;
  if (!workspace.exists) {
    // Clean-up has kept the files as they were when it removed the folder.
    const kept = await dated.resolve(workspace.ref('snapshot'));
    return kept && (await dated.contains(kept, result.commit)) ? kept : undefined;
  }
  const entry = await workspace.worktreeEntry();
  const head = (existsSync(entry) && (await new Repository(entry, env).resolve('HEAD'))) || result.commit;
  // A person who has checked out unrelated history in the folder is only looking at it.
  if (head !== result.commit && !(await dated.contains(head, start.bases[0] ?? head))) return undefined;
  const tree = await workspace.snapshots.treeAtRest(lastPointOf(start, result));
  return tree === (await dated.treeOf(head)) ? head : dated.commit(tree, [head], HAND_EDIT);
}

/** The last result with a person's edits. The same edits give the same commit, so that the person can name it. */
export async function withEdits(
  engine: WorkspaceEngine,
  workspace: Workspace,
  record: WorkspaceRecord,
  branchTip: string | undefined,
): Promise<Merge> {
  const result = record.result?.commit ?? '';
  const dated = await workspace.repository.datedLike(result);
  const sources = [branchTip, await folderAsCommit(engine, workspace, record, dated)];
  const edits = sources.flatMap((commit) => (commit && commit !== result ? commit : []));
  const merged = await mergeCommits(
    dated,
    await dated.independent(edits.length > 0 ? edits : [result]),
    'Merge the edits by hand into the work',
  );
  if (merged.commit !== result) await dated.keep(merged.commit);
  return merged;
}

/** Sets the files to a commit that is to be checked as it is: nothing new is merged into it. */
export async function prepareRecheck(context: WorkspaceContext, named: string, remade?: Remade): Promise<void> {
  const { engine, project, workspace } = context;
  const { repository } = workspace;
  const fingerprint = `recheck ${context.run.sessionId} ${named} ${JSON.stringify(context.run.spec.gate?.checks)}`;
  await context.readiness.needFiles();
  if (context.start.fingerprint === fingerprint && workspace.exists) return;

  const tip = await project.tip();
  const branchTip = await ensureBranch(context, tip);
  await project.need([named, branchTip]);
  const record = context.record as WorkspaceRecord;
  const { result } = record;
  const now = result && (await withEdits(engine, workspace, record, branchTip));
  // The person may have gone on editing.
  const isNewer = now && now.commit !== result.commit && now.commit !== named;
  let commit = isNewer ? now.commit : named;
  const { onto, conflicted } = (!isNewer && remade) || {};
  await project.need([onto?.upstream]);
  let { bases, upstream } = onto ?? (startOfResult(record) as Start);
  const taken = await repository.commonAncestor([tip, commit]);
  // The person may have merged a newer target in, or rebased onto it. That is not the task's work.
  if (
    taken &&
    result &&
    !(await repository.contains(upstream, taken)) &&
    !(await repository.contains(taken, result.commit))
  ) {
    upstream = (
      await mergeCommits(
        repository,
        await repository.independent([upstream, taken]),
        'Merge the newer target into the work',
      )
    ).commit;
    bases = [taken, ...bases];
  }
  // What Muster has remade may hold commits that are published, and must stay.
  if (result?.isTainted && commit !== result.commit && (isNewer || !remade))
    commit = await repository.commit(
      await repository.treeOf(commit),
      [upstream],
      await repository.describe(result.commit, '%B'),
    );
  for (const kept of [commit, upstream]) await repository.keep(kept);
  await adoptStart(context, {
    fingerprint,
    bases,
    commit,
    upstream,
    resultParents: conflicted?.parents ?? [commit],
    conflicts: conflicted?.conflicts ?? now?.conflicts ?? { files: [], details: [] },
    pending: commit,
    holdsWork: true,
    supersedes:
      branchTip && !(await repository.contains(commit, branchTip)) ? { commit: branchTip, by: commit } : undefined,
  });
}

/** After work on a finished task was stopped: puts what it had done aside, and sets the files to `files`. */
export async function returnToResult(
  { db, hosts }: WorkspaceEngine,
  workspace: Workspace,
  files: string,
): Promise<void> {
  const record = await findWorkspace(db, workspace.spec.id);
  if (!record?.start || !record.result?.start || !record.branch || record.host !== hosts.ownId) return;
  const { start, result, branch } = record;
  // The revision had not begun, so whatever is in the folder is the person's.
  if (start.fingerprint === result.start?.fingerprint) return;
  if (workspace.exists) {
    await workspace.clearLocks();
    const stopped = start.pending ?? (await workspace.snapshots.take(start, 'Work that was stopped')).commit;
    await workspace.repository.setRef(workspace.ref('displaced'), stopped);
    await workspace.reset(files, result.commit, branch);
  }
  await workspace.repository.setRef(workspace.ref('snapshot'), files);
  await db.transact((tx) => saveWorkspace(tx, { ...record, start: result.start ?? start }));
}
