import { passesByItself, type Waiting } from '../../contract/task.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import type { Engine } from '../engine.ts';
import { descendantsOf, helpersOf } from './queries.ts';
import type { Run, Wait } from './run.ts';

// A run that waits for its children is at work for as long as one of them is, and otherwise waits for what they do.

export type Standing = Pick<Run, 'status' | 'wait' | 'activity' | 'heartbeatAt'>;

function asItsParentSeesIt({ spec }: Run, wait: Wait): Wait {
  const isUnavailable = spec.work.kind === 'verifier' && (wait.reason === 'setup' || passesByItself(wait.reason));
  return isUnavailable ? { ...wait, cause: 'verifier_unavailable', message: verifierUnavailable(wait.message) } : wait;
}

export const verifierUnavailable = (why: string) => `Verifier unavailable; the work is kept. ${why}`;

/** It ends when other runs have done their work. */
export const isPatient = (wait: Wait | null) => wait?.reason === 'children' || wait?.reason === 'held';

/** What the helpers wait for, if none of them can go on. */
export function waitOfHelpers(helpers: Run[]): Wait | null {
  const stuck = helpers.find(({ wait }) => !isPatient(wait));
  return stuck?.wait && helpers.every(({ wait }) => wait) ? asItsParentSeesIt(stuck, stuck.wait) : null;
}

export async function standingOf(reader: Reader, run: Run): Promise<Standing> {
  if (!isPatient(run.wait)) return run;
  const isHeld = run.wait?.reason === 'held';
  const helpers = await descendantsOf(reader, run);
  const wait = isHeld ? null : waitOfHelpers(helpers);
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
export function waitingView(wait: Wait | null | undefined): Waiting | null {
  if (!wait || wait.reason === 'retry' || wait.reason === 'children' || wait.reason === 'held') return null;
  const { reason, cause, message, since, until = null } = wait;
  return { reason, ...(cause && { cause }), message, ...(since && { since: isoTime(since) }), until: isoTime(until) };
}

/** Lets a run and all that serve it try again. Each parks again if what it waited for still stands. */
export async function tryAgain({ runs, pauses }: Engine, tx: Tx, run: Run, phase = run.phase): Promise<void> {
  const helpers = await helpersOf(tx, run);
  await runs.wake(tx, run, phase);
  for (const helper of helpers) await runs.wake(tx, helper);
  for (const { wait } of [run, ...helpers]) if (wait) await pauses.resumeBehind(tx, wait);
}
