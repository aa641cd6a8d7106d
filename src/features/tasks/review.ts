import { MusterError } from '../../contract/errors.ts';
import { about } from '../../contract/input.ts';
import type { Text } from '../../contract/text.ts';
import { runsOfTask } from '../../engine/runs/queries.ts';
import { postMail } from '../../engine/sessions/inbox.ts';
import type { Tx } from '../../platform/db/database.ts';
import { updateNotice } from './agent-notes.ts';
import { outdatedParents } from './facts.ts';
import type { Lifecycle } from './lifecycle.ts';
import { childrenOf, hasUnfinishedParent, parentsOf, relativesOf } from './links.ts';
import { say } from './phrases.ts';
import { type TaskRecord, updateTask } from './tasks.ts';

// What a person can make of a result, besides landing it or asking for changes.

const refuse = ({ spec }: TaskRecord, why: Text) => new MusterError('illegal_move', about(spec.title, why));

/** Delivers the commit that failed its checks, with a receipt that says so. */
export async function acceptFailedWork(lifecycle: Lifecycle, tx: Tx, task: TaskRecord): Promise<void> {
  const { verification, error } = task.state;
  const last = (await runsOfTask(tx, task.id)).findLast(
    ({ progress }) => progress.round?.snapshot.commit === verification?.commit,
  );
  if (task.archived) throw refuse(task, say.isArchived);
  if (task.status !== 'failed' || error?.code !== 'checks_failed' || !verification)
    throw refuse(task, say.notFailedOnChecks);
  if (!last) throw refuse(task, say.recordsExpired);
  if (last.progress.round?.findings?.unresolved.length) throw refuse(task, say.holdsMarkers);
  if (last.progress.round?.findings?.submoduleEdits?.length) throw refuse(task, say.submoduleEdits);
  if (await hasUnfinishedParent(tx, task.id)) throw refuse(task, say.waitsForParent);

  await lifecycle.record(tx, task, 'ACCEPTED', { commit: verification.commit });
  await updateTask(tx, task, { state: { sessionId: last.sessionId } });
  const progress = { ...last.progress, verification: { ...verification, accepted: true } };
  await lifecycle.reconcile(tx, task, { from: { phase: 'deliver', progress } });
}

/** Sets the task to work on its parents' present results, and after it all that was built on it and has not landed. */
export async function bringUpToDate(lifecycle: Lifecycle, tx: Tx, task: TaskRecord): Promise<void> {
  const outdated = outdatedParents(task, await parentsOf(tx, task.id));
  if (task.archived) throw refuse(task, say.isArchived);
  if (outdated.length === 0) throw refuse(task, say.isUpToDate);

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
