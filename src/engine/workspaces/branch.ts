import { Park } from '../runs/lease.ts';
import type { WorkspaceContext } from './context.ts';
import { say } from './phrases.ts';
import { branchIsReserved } from './records.ts';

/** A part of a branch name. Letters of every script are kept; what git or a shell would trip over is not. */
export function slug(text: string): string {
  const words = text
    .normalize('NFC')
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N}_]+/gu, '-');
  return [...words].slice(0, 48).join('').replaceAll(/^-|-$/g, '') || 'task';
}

/** The name is recorded before the branch is made, so a crash between the two leaves no stray branch. */
async function reserveName(context: WorkspaceContext, tip: string): Promise<string> {
  const { project, lease } = context;
  for (let from = 1; ; ) {
    const { branch, number } = await project.ask('freeBranch', { name: project.spec.branch, from });
    const isReserved = await lease.write(async (tx) => {
      if (await branchIsReserved(tx, project.spec.gitDir, branch)) return false;
      await context.updateRecord(tx, { branch, branchBase: tip });
      return true;
    });
    if (isReserved) return branch;
    from = number + 1;
  }
}

/** Returns the branch's tip when it holds work: an earlier result, or a person's commits. */
export async function ensureBranch(context: WorkspaceContext, tip: string): Promise<string | undefined> {
  const branch = context.record?.branch ?? (await reserveName(context, tip));
  const base = context.record?.branchBase ?? tip;
  // The branch of a landed task may have been cleaned up.
  const result = context.record?.result?.commit;
  const current = (await context.project.ask('ensureBranch', { branch, base: result ?? base })) ?? result;
  return current === base ? undefined : current;
}

export const WAITS_FOR_BRANCH = 'branch';

/** Returns false, having moved nothing, if someone has committed to the branch meanwhile. */
export async function moveBranch(
  { workspace, record, project, start }: WorkspaceContext,
  commit: string,
): Promise<boolean> {
  if (workspace.spec.inPlace || !record?.branch) return true;
  const { branch, branchBase } = record;
  const obstacle = await project.ask('moveBranch', { branch, from: [branchBase, start.supersedes?.commit], commit });
  if (obstacle?.checkout)
    throw Park.until({
      reason: 'conflict',
      cause: 'branch_checked_out',
      key: WAITS_FOR_BRANCH,
      message: say.branchCheckedOut({ branch, checkout: obstacle.checkout }),
    });
  if (!obstacle && workspace.exists) await workspace.moveHead(commit);
  return !obstacle;
}
