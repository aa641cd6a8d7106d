import type { CheckResult, ShellCheck } from '../../../contract/receipt.ts';
import type { Text } from '../../../contract/text.ts';
import { Park } from '../../../engine/runs/lease.ts';

// A landing is a run of its task that has only the deliver phase.

export interface LandingWork {
  kind: 'landing';
  /** The task's checked result. */
  commit: string;
  asPullRequest: boolean;
  checks: ShellCheck[];
}

/** What the target is to become. */
export interface Candidate {
  tip: string;
  commit: string;
  /** Present once they have passed. */
  checks?: CheckResult[];
}

/** Why a landing ended with no fault and without landing. */
export type Detour = { to: 'recheck'; commit: string } | { to: 'second_look' } | { to: 'parents' };

declare module '../../../engine/runs/run.ts' {
  interface Progress {
    candidate?: Candidate;
    detour?: Detour;
  }
}

/** Only a person can tell when it is mended. The task is out of the queue meanwhile. */
export const cannotLand = (message: Text, output?: string) =>
  Park.until({
    reason: 'setup',
    cause: 'cannot_land',
    message,
    error: output ? { code: 'landing_failed', message, output } : undefined,
  });
