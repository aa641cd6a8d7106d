// Lands a result on its target: builds the merge aside, checks it, and only then moves the branch.

import { MusterError } from '../../../contract/errors.ts';
import { listed } from '../../../contract/input.ts';
import type { CheckResult } from '../../../contract/receipt.ts';
import { Park } from '../../../engine/runs/lease.ts';
import type { WorkspaceContext } from '../../../engine/workspaces/context.ts';
import { commitMessage } from '../../../platform/git/repository.ts';
import type { BoardRecord } from '../../boards/boards.ts';
import type { TaskRecord } from '../tasks.ts';
import { lastLook } from './last-look.ts';
import { checkMergedTree } from './merged-checks.ts';
import { say } from './phrases.ts';
import { landedOn, type Piece } from './pieces.ts';
import type { Candidate, Detour, LandingWork } from './work.ts';

export const WAITS_FOR_CHECKOUT = 'checkout';

export interface Merged {
  /** The target before and after. They are the same if it had the work already. */
  tip: string;
  commit: string;
  checks: CheckResult[];
}

async function buildCandidate(
  { workspace }: WorkspaceContext,
  task: TaskRecord,
  piece: Piece,
  tip: string,
): Promise<Candidate> {
  const { repository, spec } = workspace;
  const message = commitMessage(
    `Land "${task.spec.title}"`,
    `Merge ${task.state.branch ?? piece.commit} into ${spec.target}.`,
  );
  const { commit, conflicts } = await landedOn(repository, tip, piece, message);
  if (conflicts.files.length > 0) {
    const details = { files: conflicts.files, output: conflicts.details.join('\n'), was_behind: true };
    throw new MusterError(
      'landing_failed',
      say.conflicts({ target: spec.target, files: listed(conflicts.files, 20) }),
      details,
    );
  }
  return { tip, commit: (await repository.treeOf(commit)) === (await repository.treeOf(tip)) ? tip : commit };
}

export async function mergeIntoTarget(
  context: WorkspaceContext,
  task: TaskRecord,
  work: LandingWork,
  board: BoardRecord,
): Promise<Merged | Detour> {
  const { lease, run, project } = context;
  const { repository, spec } = context.workspace;
  const remember = (candidate: Candidate) => lease.step((tx) => lease.advance(tx, 'deliver', { candidate }));
  const waitForCheckout = async (candidate: Candidate) => {
    const message = await project.ask('checkoutProblem', { candidate });
    if (message)
      throw Park.until({ reason: 'conflict', cause: 'checkout_in_the_way', message, key: WAITS_FOR_CHECKOUT });
  };

  // Checks take time, so the loop comes round once more after them and looks at everything again.
  for (;;) {
    const tip = await project.tip();
    const earlier = run.progress.candidate;
    await project.need([work.commit, earlier?.commit]);
    const known = earlier && (await repository.resolve(earlier.commit)) ? earlier : undefined;
    // The target moved, and a crash came before that was recorded.
    if (known?.checks && (await repository.contains(tip, known.commit))) return { ...known, checks: known.checks };
    const piece = await lastLook(context, work);
    if ('to' in piece) return piece;

    const candidate = known?.tip === tip ? known : await buildCandidate(context, task, piece, tip);
    if (candidate.commit === tip) return { ...candidate, checks: [] };
    await project.share([candidate.commit]);
    // Remembering counts as progress. If a known one counted, a check that kills its worker would be run for ever.
    if (candidate !== known) await remember(candidate);
    await waitForCheckout(candidate);
    const checks = candidate.checks ?? (await checkMergedTree(context, task, work, board, candidate, piece));
    if (!candidate.checks) {
      await remember({ ...candidate, checks });
      if (checks.length > 0) continue;
    }

    await lease.begin({ action: 'landing', detail: spec.target });
    try {
      await project.ask('moveTarget', { candidate, reason: `muster: land #${task.number}` });
      return { ...candidate, checks };
    } catch (error) {
      if ((await project.tip()) !== tip) continue;
      await waitForCheckout(candidate);
      throw error;
    }
  }
}
