import type { Waiting } from '../../contract/task.ts';
import type { Unrendered } from '../../contract/text.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Reader } from '../../platform/db/database.ts';
import { descendantsOf } from './queries.ts';
import type { Run, Wait } from './run.ts';
import type { Runs } from './runs.ts';

// A run that waits for its children is at work for as long as one of them is, and otherwise waits for what they do.

export type Standing = Pick<Run, 'status' | 'wait' | 'activity' | 'heartbeatAt'>;

/** Whether the wait ends by itself, when other runs have done their work. */
export const isPatient = (wait: Wait | null) => wait?.reason === 'children' || wait?.reason === 'held';

/** What the helpers wait for, if none of them can go on. */
export function waitOfHelpers(runs: Runs, helpers: Run[]): Wait | null {
  const stuck = helpers.find(({ wait }) => !isPatient(wait));
  if (!stuck?.wait || !helpers.every(({ wait }) => wait)) return null;
  return runs.hooksOf(stuck).waitForParent?.(stuck.wait) ?? stuck.wait;
}

export async function standingOf(runs: Runs, reader: Reader, run: Run): Promise<Standing> {
  if (!isPatient(run.wait)) return run;
  const isHeld = run.wait?.reason === 'held';
  const helpers = await descendantsOf(reader, run);
  const wait = isHeld ? null : waitOfHelpers(runs, helpers);
  if (wait) return { ...run, wait };
  const heartbeatAt = Math.max(...[run, ...helpers].map(({ heartbeatAt }) => heartbeatAt ?? 0));
  return {
    status: 'running',
    wait: null,
    activity: isHeld ? { action: 'reserving', detail: '' } : run.activity,
    heartbeatAt,
  };
}

/** A wait as the API shows it. Nothing, for those that are no reason to show work as blocked. */
export function waitingView(wait: Wait | null | undefined): Unrendered<Waiting> | null {
  if (!wait || wait.reason === 'retry' || wait.reason === 'children' || wait.reason === 'held') return null;
  const { reason, cause, mendIn, message, since, until = null } = wait;
  return {
    reason,
    ...(cause && { cause }),
    ...(mendIn && { mend_in: mendIn }),
    message,
    ...(since && { since: isoTime(since) }),
    until: isoTime(until),
  };
}
