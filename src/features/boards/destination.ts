import { invalidInput } from '../../contract/input.ts';
import type { Landing } from '../../contract/landing.ts';
import { isCommitId } from '../../platform/git/repository.ts';

/** Where work is meant to go, and how. */
export type Destination = Pick<Landing, 'mode' | 'target'>;

/** Why nothing could land there. */
export function destinationProblem({ mode, target }: Destination, isPrivate: boolean): string | undefined {
  if (mode === 'pr' && isPrivate)
    return 'A pull request needs a git repository with a remote. Set "land" to "review" or "auto".';
  return isCommitId(target)
    ? `The work starts from the commit ${target.slice(0, 12)}, which is no branch to land on. Check a branch out and start the plan anew, or choose one in the board's settings.`
    : undefined;
}

/** A mode that lands by itself is refused where it never could. */
export function refuseUnreachable(destination: Destination, isPrivate: boolean): void {
  const message = destination.mode !== 'review' && destinationProblem(destination, isPrivate);
  if (message) throw invalidInput([{ path: ['land'], message }]);
}
