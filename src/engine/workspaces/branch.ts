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
  const { spec } = context.project;
  // To git a branch is a file: none can be made below another, nor where there are others below.
  const places = spec.branch.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/'));
  const globs = [...places.map((place) => `${place}*`), `${spec.branch}*/**`];
  const nearby = new Set(await context.project.ask('branches', { globs }));
  const isBelowAnother = places.slice(0, -1).some((place) => nearby.has(place));
  const wanted = isBelowAnother ? spec.branch.replaceAll('/', '-') : spec.branch;
  const isTaken = (branch: string) => [...nearby].some((other) => other === branch || other.startsWith(`${branch}/`));
  return context.lease.write(async (tx) => {
    let branch = wanted;
    for (let suffix = 2; isTaken(branch) || (await branchIsReserved(tx, spec.gitDir, branch)); suffix++) {
      branch = `${wanted}-${suffix}`;
    }
    await context.updateRecord(tx, { branch, branchBase: tip });
    return branch;
  });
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
