// What follows from a task's record alone.

import type { Landing } from '../../contract/landing.ts';
import type { Placed } from '../../contract/moves.ts';
import { checkText, commandsOf, criteriaFor, criterionText, type Verification } from '../../contract/receipt.ts';
import type { Status } from '../../contract/task.ts';
import { isBehindAnother } from '../../contract/task.ts';
import type { Unrendered } from '../../contract/text.ts';
import { say } from './phrases.ts';
import type { TaskSpec, TaskState } from './tables.ts';
import type { TaskRecord } from './tasks.ts';

interface Facts {
  status: Status;
  archived: boolean;
  state: TaskState;
}

/** The task's children may build on it. */
export const hasResult = ({ status, state }: Facts) => status === 'completed' || state.landing === 'after_completing';

/** The task's work is done, though it may still be on its way to the target. */
export const isDone = ({ status, state }: Facts) => status === 'completed' || !!state.landing;

/** For one with a result. An agent that touched no file has no branch either, but it has no changes. */
export const workedInPlace = ({ spec, state }: { spec: TaskSpec; state: TaskState }) =>
  !state.branch && (state.hasChanges || !spec.worktree);

/** The task lands only when a person names it. */
export const needsReview = ({ state }: Facts) =>
  state.concerns.length > 0 || !!(state.verification?.accepted || state.undone || state.approved?.isOutdated);

/** Where work lands by itself, this task's does too. A goal, a candidate and gathered work land through another task. */
export const landsUnasked = (task: Facts & { spec: TaskSpec }) =>
  !task.spec.is_goal && !task.state.candidateOf && !task.state.gatheredBy && !needsReview(task);

/** The checks that were added after its result was made. */
export function pendingChecks(task: Facts & { spec: TaskSpec }): string[] {
  const { spec, state } = task;
  if (!isDone(task)) return [];
  const { checks = [], verdicts = [], accepted } = state.verification ?? {};
  const commands = commandsOf(spec.checks)
    .map(checkText)
    .filter((text) => !checks.some(({ command }) => command === text));
  // Work that failed a command was never put before a verifier, and a person has accepted it as it is.
  const criteria = accepted ? [] : criteriaFor(spec.checks, spec.verified);
  return [...commands, ...criteria.filter((text) => !verdicts.some(({ criterion }) => criterion === text))];
}

/** The task's result is in a pull request that has yet to reach the target. */
export function isProposed({ status, state: { pullRequest, commit, landed } }: Facts): boolean {
  return status === 'completed' && !landed && pullRequest?.commit === commit && pullRequest.state !== 'closed';
}

/** Its pull request may still change something. One that was closed may be opened again. */
export function followsPullRequest({ status, archived, state: { pullRequest, commit, landed } }: Facts): boolean {
  const holdsResult = status === 'completed' && !landed && pullRequest?.commit === commit;
  return pullRequest?.state === 'open' || (holdsResult && !(archived && pullRequest.state === 'closed'));
}

/** In a train, the commit that the target moved to may be another task's. */
export const ownLandedCommit = ({ state: { landed, landedChanges } }: Facts) =>
  landed?.commit ? (landedChanges?.[1] ?? landed.commit) : null;

/** The remote's target has its work, whether or not the user has pulled that. */
export const landedOnForge = ({ state: { landed, pullRequest } }: Facts) =>
  !!landed && !landed.commit && (!!landed.pull_request || pullRequest?.state === 'merged');

export const hasMessageToEdit = (task: Facts) =>
  isDone(task) && task.state.hasChanges && !!task.state.branch && !task.state.landed && !isProposed(task);

/** It went back for a conflict, and is on its way to the target again. A second look by a person is part of that way. */
export function isResolving({ status, archived, state }: Facts): boolean {
  if (!state.resolves || state.landed || archived) return false;
  if (status === 'completed') return !!state.approved?.isOutdated;
  return state.wantsLanding && (status === 'ready' || status === 'running');
}

/** Its candidates do its work, until one of them is picked. */
export const isRacing = ({ spec, state: { race } }: Pick<TaskRecord, 'spec' | 'state'>) =>
  !race?.winner && (!!race?.isExtended || !!spec.candidates?.length);

/** The task that has its dependencies and its budget, and that its commits name: for a candidate, that of its race. */
export const accountIdOf = ({ id, state }: Pick<TaskRecord, 'id' | 'state'>) => state.candidateOf ?? id;

export const resolutionKey = (taskId: string) => `resolution:${taskId}`;

export function landingStateOf(task: Facts): Landing['state'] {
  const { landing, landed, wantsLanding, branch, hasChanges } = task.state;
  if (landing) return 'under_way';
  if (task.status !== 'completed' || task.state.candidateOf) return 'none';
  if (landed) return 'landed';
  if (wantsLanding) return 'after_parents';
  if (isProposed(task)) return 'proposed';
  return branch && hasChanges && !task.state.gatheredBy ? 'possible' : 'none';
}

export const placed = ({ status, archived, state, spec }: Facts & { spec: TaskSpec }): Placed => ({
  status,
  archived,
  waiting: state.wait,
  is_goal: spec.is_goal,
});

/** Since when it may be stranded. The wait for a parent does not count. */
export function idleSince({ status, archived, state }: Facts): number | null {
  const isIdle =
    status === 'triage' || status === 'ready' || (status === 'blocked' && state.wait?.reason !== 'dependency');
  return isIdle && !archived ? state.statusSince : null;
}

/** The part of "Needs you" that the record tells. The whole is in needs-you.ts. */
export function waitsForPerson(task: Facts): boolean {
  const { wait, concerns, error, approved } = task.state;
  if (task.archived || task.state.candidateOf) return false;
  if (landingStateOf(task) === 'possible') return concerns.length > 0 || !!error || !!approved?.isOutdated;
  if (isProposed(task)) return !!task.state.pullRequest?.activity?.has_unsent;
  if (isBehindAnother(wait?.cause)) return false;
  return (
    task.status === 'failed' ||
    wait?.cause === 'persons_cap' ||
    (!wait?.until && ['human', 'budget', 'conflict', 'setup'].includes(wait?.reason ?? ''))
  );
}

/** The parents that have another result than the one that the task was built on. */
export function outdatedParents<Parent extends Facts>({ status, state }: Facts, parents: Parent[]): Parent[] {
  if (status !== 'completed' || state.landed) return [];
  return parents.filter(
    (parent) => hasResult(parent) && parent.state.commit && !state.builtOn.includes(parent.state.commit),
  );
}

/** What a process that works only some tasks must serve to work this one. */
export const laneOf = (task: TaskRecord) => task.planId ?? accountIdOf(task);

/** As the API shows it. Nothing has passed while one of its checks has yet to run, and release 1 stored no proof. */
export function receiptOf(
  stored: Unrendered<Verification> | null,
  pending: string[] = [],
): Unrendered<Verification> | null {
  if (!stored) return null;
  const checks = stored.checks.map((check) => ({ ...check, proves: check.proves ?? null }));
  const receipt = { ...stored, checks, proven: stored.proven ?? false };
  if (!stored.passed || pending.length === 0) return receipt;
  return {
    ...receipt,
    passed: false,
    proven: false,
    reason: say.notCheckedYet({ command: criterionText(pending[0] ?? '') }),
  };
}
