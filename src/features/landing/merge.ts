import { MusterError } from '../../contract/errors.ts';
import type { Landed } from '../../contract/landing.ts';
import type { RunContext } from '../../engine/runs/context.ts';
import { Park } from '../../engine/runs/lease.ts';
import type { WorkspaceSpec } from '../../engine/runs/run.ts';
import { BranchMove } from '../../platform/git/branch-move.ts';
import type { Repository } from '../../platform/git/repository.ts';
import type { BoardRecord } from '../board/boards.ts';
import type { TaskRecord } from '../board/tasks.ts';
import { checkMergedTree } from './merged-checks.ts';
import type { Candidate, LandingWork } from './work.ts';

// Lands a result on its target: builds the merge aside, checks it, and only then moves the branch.

export const WAITS_FOR_CHECKOUT = 'checkout';
const MOST_NAMED_FILES = 20;

const listed = (files: string[]) =>
  `${files.slice(0, MOST_NAMED_FILES).join(', ')}${files.length > MOST_NAMED_FILES ? ` and ${files.length - MOST_NAMED_FILES} more` : ''}`;

function moveOf(repository: Repository, { folder, target }: WorkspaceSpec, { tip, commit }: Candidate): BranchMove {
  return new BranchMove(repository, folder, target, tip, commit);
}

/** What in the user's checkout keeps the candidate from landing. */
export async function checkoutProblem(
  repository: Repository,
  spec: WorkspaceSpec,
  candidate: Candidate,
): Promise<string | undefined> {
  const obstacle = await moveOf(repository, spec, candidate).obstacle();
  if (!obstacle) return undefined;
  return 'files' in obstacle
    ? `Landing would overwrite your uncommitted ${listed(obstacle.files)} in ${obstacle.folder}. Commit, stash or move them, and it goes on.`
    : `${obstacle.folder} is in the middle of ${obstacle.operation}. Finish or abort that, and the landing goes on.`;
}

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
  const message = `Land "${task.spec.title}"\n\nMerge ${task.state.branch} into ${spec.target}.`;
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
  const { lease, run } = context;
  const { repository, spec } = context.workspace;
  const remember = (candidate: Candidate) => lease.step((tx) => lease.advance(tx, 'deliver', { candidate }));
  const waitForCheckout = async (candidate: Candidate) => {
    const message = await checkoutProblem(repository, spec, candidate);
    if (message)
      throw Park.until({ reason: 'conflict', cause: 'checkout_in_the_way', message, key: WAITS_FOR_CHECKOUT });
  };

  for (;;) {
    const tip = await repository.tipOf(spec.target);
    const earlier = run.progress.candidate;
    const known = earlier && (await repository.resolve(earlier.commit)) ? earlier : undefined;
    // The target moved, and a crash came before that was recorded.
    if (known?.checks && (await repository.contains(tip, known.commit)))
      return { commit: known.commit, checks: known.checks };

    const candidate = known?.tip === tip ? known : await buildCandidate(context, task, work.commit, tip);
    if (!candidate) return { commit: null, checks: [] };
    await remember(candidate);
    await waitForCheckout(candidate);
    const checks = candidate.checks ?? (await checkMergedTree(context, task, work, board, candidate));
    await remember({ ...candidate, checks });

    await waitForCheckout(candidate);
    await lease.begin({ action: 'landing', detail: spec.target }, async () => {});
    try {
      await moveOf(repository, spec, candidate).perform(`muster: land #${task.number}`);
      return { commit: candidate.commit, checks };
    } catch (error) {
      if ((await repository.tipOf(spec.target)) !== tip) continue;
      await waitForCheckout(candidate);
      throw error;
    }
  }
}
