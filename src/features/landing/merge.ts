import { MusterError } from '../../contract/errors.ts';
import type { Landed } from '../../contract/landing.ts';
import type { RunContext } from '../../engine/runs/context.ts';
import { Park } from '../../engine/runs/lease.ts';
import type { BoardRecord } from '../board/boards.ts';
import type { TaskRecord } from '../board/tasks.ts';
import { listed } from './errands.ts';
import { checkMergedTree } from './merged-checks.ts';
import type { Candidate, LandingWork } from './work.ts';

// Lands a result on its target: builds the merge aside, checks it, and only then moves the branch.

export const WAITS_FOR_CHECKOUT = 'checkout';
/** Nothing, when the target already has the work. */
async function buildCandidate(
  { workspace }: RunContext,
  task: TaskRecord,
  result: string,
  tip: string,
): Promise<Candidate | undefined> {
  const { repository, spec } = workspace;
  if (await repository.contains(tip, result)) return undefined;
  // Only a commit that was checked may come to lie on the target's first-parent line.
  const isNext = (await repository.resolve(`${result}^1`)) === tip;
  const message = `Land "${task.spec.title}"\n\nMerge ${task.state.branch ?? result} into ${spec.target}.`;
  const { commit, conflicts } = await repository.merge(isNext ? [result] : [tip, result], message);
  if (conflicts.files.length > 0) {
    const details = { files: conflicts.files, output: conflicts.details.join('\n'), was_behind: true };
    throw new MusterError('landing_failed', `It conflicts with ${spec.target} in ${listed(conflicts.files)}.`, details);
  }
  return (await repository.treeOf(commit)) === (await repository.treeOf(tip)) ? undefined : { tip, commit };
}

export async function mergeIntoTarget(
  context: RunContext,
  task: TaskRecord,
  work: LandingWork,
  board: BoardRecord,
): Promise<Omit<Landed, 'at'>> {
  const { lease, run, project } = context;
  const { repository, spec } = context.workspace;
  const remember = (candidate: Candidate) => lease.step((tx) => lease.advance(tx, 'deliver', { candidate }));
  const waitForCheckout = async (candidate: Candidate) => {
    const message = await project.ask('checkoutProblem', { candidate });
    if (message)
      throw Park.until({ reason: 'conflict', cause: 'checkout_in_the_way', message, key: WAITS_FOR_CHECKOUT });
  };

  for (;;) {
    const tip = await project.tip();
    const earlier = run.progress.candidate;
    await project.need([work.commit, earlier?.commit]);
    const known = earlier && (await repository.resolve(earlier.commit)) ? earlier : undefined;
    // The target moved, and a crash came before that was recorded.
    if (known?.checks && (await repository.contains(tip, known.commit)))
      return { commit: known.commit, checks: known.checks };

    const candidate = known?.tip === tip ? known : await buildCandidate(context, task, work.commit, tip);
    if (!candidate) return { commit: null, checks: [] };
    await project.share([candidate.commit]);
    // Finding it again is no step: a check that kills its worker would then do so for ever.
    if (candidate !== known) await remember(candidate);
    await waitForCheckout(candidate);
    const checks = candidate.checks ?? (await checkMergedTree(context, task, work, board, candidate));
    if (!candidate.checks) await remember({ ...candidate, checks });

    await waitForCheckout(candidate);
    await lease.begin({ action: 'landing', detail: spec.target }, async () => {});
    try {
      await project.ask('moveTarget', { candidate, reason: `muster: land #${task.number}` });
      return { commit: candidate.commit, checks };
    } catch (error) {
      if ((await project.tip()) !== tip) continue;
      await waitForCheckout(candidate);
      throw error;
    }
  }
}
