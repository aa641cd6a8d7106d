// Signs what lands, on the host that has the user's keys. Work in progress is not signed, so no agent waits for a passphrase.
import { MusterError } from '../../../contract/errors.ts';
import type { Text } from '../../../contract/text.ts';
import { commitsOf, remake } from '../../../platform/git/remake.ts';
import type { Repository } from '../../../platform/git/repository.ts';
import { say } from './phrases.ts';
import type { Candidate } from './work.ts';

export const WAITS_FOR_SIGNER = 'signer';

/** Long enough to type a passphrase. */
const PATIENCE_MS = 120_000;

const forAWhile = (signal: AbortSignal) => AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]);

/** The same files in signed commits. */
export async function sign(
  repository: Repository,
  candidate: Candidate,
  signal: AbortSignal,
): Promise<Candidate | { problem: Text }> {
  const commits = await commitsOf(repository, candidate.commit, [candidate.tip]);
  try {
    const now = await remake(repository, commits, { signing: forAWhile(signal) });
    const cars = candidate.cars?.map((car) => ({ ...car, changes: car.changes.map(now) as [string, string] }));
    return { ...candidate, commit: now(candidate.commit), cars, isFinal: true };
  } catch (error) {
    if (!(error instanceof MusterError) || signal.aborted) throw error;
    return { problem: say.signerLocked({ cause: error.words }) };
  }
}

/** It throws if the signer is still locked. */
export async function trySigner(repository: Repository, { commit }: Candidate, signal: AbortSignal): Promise<void> {
  if (await repository.signs())
    await repository.commit(await repository.treeOf(commit), [], 'Trial', {}, forAWhile(signal));
}
