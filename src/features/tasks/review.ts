import { MusterError } from '../../contract/errors.ts';
import { runsOfTask } from '../../engine/runs/queries.ts';
import { postMail } from '../../engine/sessions/inbox.ts';
import type { Tx } from '../../platform/db/database.ts';
import { updateNotice } from './agent-notes.ts';
import { outdatedParents } from './facts.ts';
import type { Lifecycle } from './lifecycle.ts';
import { childrenOf, hasUnfinishedParent, parentsOf, relativesOf } from './links.ts';
import type { TaskRecord } from './tasks.ts';
import { updateTask } from './tasks.ts';

// What a person can make of a result, besides landing it or asking for changes.

const refuse = ({ spec }: TaskRecord, why: string) => new MusterError('illegal_move', `"${spec.title}" ${why}`);

/** Delivers the commit that failed its checks, with a receipt that says so. */
export async function acceptFailedWork(lifecycle: Lifecycle, tx: Tx, task: TaskRecord): Promise<void> {
  const { verification, error } = task.state;
  const last = (await runsOfTask(tx, task.id)).findLast(
    ({ progress }) => progress.round?.snapshot.commit === verification?.commit,
  );
  if (task.archived) throw refuse(task, 'is archived. Restore it first.');
  if (task.status !== 'failed' || error?.code !== 'checks_failed' || !verification)
    throw refuse(task, 'has not failed on its checks, and only such work can be accepted.');
  if (!last) throw refuse(task, 'failed so long ago that its run records have expired. Retry it: its files are kept.');
  if (last.progress.round?.findings?.unresolved.length) throw refuse(task, 'still holds conflict markers. Retry it.');
  if (last.progress.round?.findings?.submoduleEdits?.length)
    throw refuse(task, 'has edits inside a submodule, which its commit lacks. Undo or move them, and retry it.');
  if (await hasUnfinishedParent(tx, task.id)) throw refuse(task, 'waits for a parent. Retry it, or remove the link.');

  await lifecycle.record(tx, task, 'ACCEPTED', { commit: verification.commit });
  await updateTask(tx, task, { state: { sessionId: last.sessionId } });
  const progress = { ...last.progress, verification: { ...verification, accepted: true } };
  await lifecycle.reconcile(tx, task, { from: { phase: 'deliver', progress } });
}

/** Sets the task to work on its parents' present results, and after it all that was built on it and has not landed. */
export async function bringUpToDate(lifecycle: Lifecycle, tx: Tx, task: TaskRecord): Promise<void> {
  const outdated = outdatedParents(task, await parentsOf(tx, task.id));
  if (task.archived) throw refuse(task, 'is archived. Restore it first.');
  if (outdated.length === 0)
    throw refuse(task, "has no result that is behind its parents', so there is nothing to bring up to date.");

  const isOpenToChange = (each: TaskRecord) => each.status === 'completed' && !each.state.landed && !each.archived;
  const stale = [task, ...(await relativesOf(tx, task, childrenOf, isOpenToChange)).filter(isOpenToChange)];
  for (const each of stale) {
    const changed =
      each === task
        ? outdated
        : (await parentsOf(tx, each.id)).filter((parent) => stale.some(({ id }) => id === parent.id));
    const { sessionId } = each.state;
    await lifecycle.record(tx, each, 'BROUGHT_UP_TO_DATE', {});
    if (sessionId && each.spec.agent)
      await postMail(tx, sessionId, { kind: 'notice', text: updateNotice(changed.map(({ spec }) => spec.title)) });
    await lifecycle.reopen(tx, each);
  }
}
