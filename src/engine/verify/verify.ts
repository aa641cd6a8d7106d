import type { Verification } from '../../contract/task.ts';
import type { RunContext } from '../runs/context.ts';
import type { Snapshot } from '../runs/run.ts';
import { compareWithStart, runChecks } from './checks.ts';
import { feedback, judge } from './report.ts';

/** Commits the work and runs the checks on that commit. A failure goes back to the conversation. */
export async function verify(context: RunContext): Promise<void> {
  const { lease, run, workspace, sandbox, session } = context;
  const { checks, maxRounds, work } = run.job;
  // Nothing that the work left running may change the files between the snapshot and the checks.
  await sandbox.close();
  const snapshot = await takeSnapshot(context);
  const unresolved = await workspace.repository.withConflictMarkers(snapshot.commit, context.start.conflicts.files);
  if (checks.length === 0 && unresolved.length === 0) {
    return lease.step((tx) => lease.advance(tx, 'deliver', { verification: undefined }));
  }

  let results = unresolved.length > 0 ? [] : await runChecks(context, checks, 'check', sandbox);
  await sandbox.close();
  await workspace.restore(snapshot);
  results = await compareWithStart(context, results, snapshot.commit);
  const round = run.progress.failedRounds + 1;
  const sandboxed = (await sandbox.kind()) !== 'none';
  const verification: Verification = {
    ...judge(results, unresolved),
    commit: snapshot.commit,
    round,
    sandbox: sandboxed,
    checks: results,
  };

  const mayRepair = work.kind === 'agent' && round < maxRounds;
  await lease.step(async (tx) => {
    await lease.record(tx, 'VERIFIED', verification);
    if (verification.passed || !mayRepair) return lease.advance(tx, 'deliver', { verification });
    await session.append(tx, { role: 'user', kind: 'feedback', text: feedback(verification, maxRounds) });
    await lease.advance(tx, 'work', { verification, failedRounds: round });
  });
}

async function takeSnapshot(context: RunContext): Promise<Snapshot> {
  const { lease, run, workspace } = context;
  const { snapshot: earlier, claim } = run.progress;
  if (earlier && !workspace.spec.inPlace) {
    await workspace.restore(earlier);
    return earlier;
  }
  await lease.begin({ action: 'saving', detail: '' }, async () => {});
  const body = run.job.work.kind === 'command' ? `Ran: ${run.job.work.command}` : claim?.summary;
  const snapshot = await workspace.snapshot(context.start, `${run.job.title}\n\n${body ?? ''}`);
  await lease.write((tx) => lease.advance(tx, 'verify', { snapshot }));
  return snapshot;
}
