import { invalidField } from '../../contract/input.ts';
import type { Landing } from '../../contract/landing.ts';
import type { Text } from '../../contract/text.ts';
import { isCommitId } from '../../platform/git/repository.ts';
import { say } from './phrases.ts';

/** Where work is meant to go, and how. */
export type Destination = Pick<Landing, 'mode' | 'target'>;

/** Why nothing could land there. */
export function destinationProblem({ mode, target }: Destination, isPrivate: boolean): Text | undefined {
  if (mode === 'pr' && isPrivate) return say.pullRequestNeedsRemote;
  return isCommitId(target) ? say.noBranch({ target: target.slice(0, 12) }) : undefined;
}

/** A mode that lands by itself is refused where it never could. */
export function refuseUnreachable(destination: Destination, isPrivate: boolean): void {
  const message = destination.mode !== 'review' && destinationProblem(destination, isPrivate);
  if (message) throw invalidField(['land'], message);
}
