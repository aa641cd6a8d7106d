// A task's branch. It is made at the target's tip and moves only to a commit that has passed the checks.
import { MusterError } from '../../contract/errors.ts';
import type { RunContext } from '../runs/context.ts';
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
async function reserveName(context: RunContext, tip: string): Promise<string> {
  const { spec, repository } = context.workspace;
  // To git a branch is a file: none can be made below another, nor where there are others below.
  const places = spec.branch.split('/').map((_, depth, parts) => parts.slice(0, depth + 1).join('/'));
  const nearby = await repository.branchTips([...places.map((place) => `${place}*`), `${spec.branch}*/**`]);
  const isBelowAnother = places.slice(0, -1).some((place) => nearby.has(place));
  const wanted = isBelowAnother ? spec.branch.replaceAll('/', '-') : spec.branch;
  const isTaken = (branch: string) =>
    [...nearby.keys()].some((other) => other === branch || other.startsWith(`${branch}/`));
  return context.lease.write(async (tx) => {
    let branch = wanted;
    for (let suffix = 2; isTaken(branch) || (await branchIsReserved(tx, spec.gitDir, branch)); suffix++) {
      branch = `${wanted}-${suffix}`;
    }
    await context.updateRecord(tx, { branch, branchBase: tip });
    return branch;
  });
}

/** `ownCommits` is the branch's tip when it holds work: an earlier result, or a person's commits. */
export async function claimBranch(context: RunContext, tip: string): Promise<{ branch: string; ownCommits: string[] }> {
  const { repository } = context.workspace;
  const branch = context.record?.branch ?? (await reserveName(context, tip));
  const base = context.record?.branchBase ?? tip;
  const current = await repository.resolve(`refs/heads/${branch}`);
  if (!current) await repository.setBranch(branch, base);
  return { branch, ownCommits: current && current !== base ? [current] : [] };
}

export async function moveBranch({ workspace, record }: RunContext, commit: string): Promise<void> {
  if (workspace.spec.inPlace || !record?.branch) return;
  const { repository } = workspace;
  const current = await repository.resolve(`refs/heads/${record.branch}`);
  if (current && current !== record.branchBase && !(await repository.contains(commit, current))) {
    throw new MusterError(
      'git_failed',
      `Someone committed to ${record.branch} while the task ran. The next attempt merges those commits in.`,
    );
  }
  if (current !== commit) await repository.setBranch(record.branch, commit);
  await workspace.moveHead(commit);
}
