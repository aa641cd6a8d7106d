import type { Verification } from '../../contract/receipt.ts';
import { commandsOf } from '../../contract/receipt.ts';
import type { RunContext } from '../runs/context.ts';
import type { Gate, Round, Snapshot } from '../runs/run.ts';
import { savedAs } from '../workspaces/prepare.ts';
import { compareWithStart, runChecks } from './checks.ts';
import { findConcerns } from './concerns.ts';
import { citableCommands, matchCredentials } from './credentials.ts';
import { feedback, judge } from './report.ts';
import { collectVerdicts } from './verifiers.ts';

// The one completion verifier. What can be established without a model comes first, and only work that passes
// all of that is put before a verifier.

/** Commits the work and puts that commit through its gate. A failure goes back to the conversation. */
export async function verify(context: RunContext): Promise<void> {
  const { lease, run, session } = context;
  const { gate, work } = run.job;
  if (!gate) throw new Error('This work has no gate.');
  // Nothing that the work left running may change the files between the snapshot and the checks.
  await context.endProcesses();
  const { snapshot, findings } = run.progress.round?.findings ? run.progress.round : await examine(context, gate);
  if (!findings || (gate.checks.length === 0 && !gate.isVerified && findings.unresolved.length === 0))
    return lease.step((tx) => lease.advance(tx, 'deliver', { verification: undefined }));

  const verdicts = judge(findings, [], gate).passed ? await collectVerdicts(context, gate) : [];
  const { unresolved: _, ...found } = findings;
  const round = run.progress.failedRounds + 1;
  const verification: Verification = {
    ...found,
    ...judge(findings, verdicts, gate),
    ...{ commit: snapshot.commit, round, verdicts, accepted: false },
  };
  const mayRepair = 'agentId' in work && round < gate.maxRounds;
  const citesBadly =
    gate.isVerified && (found.credentials.length === 0 || found.credentials.some(({ mismatch }) => mismatch));
  const citable = citesBadly && citableCommands(session, await context.workspace.repository.treeOf(snapshot.commit));
  await lease.step(async (tx) => {
    await lease.record(tx, 'VERIFIED', verification);
    if (verification.passed || !mayRepair) return lease.advance(tx, 'deliver', { verification });
    await session.append(tx, { role: 'user', kind: 'feedback', text: feedback(verification, run.job, citable) });
    await lease.advance(tx, 'work', { verification, failedRounds: round });
  });
}

async function examine(context: RunContext, gate: Gate): Promise<Round> {
  const { lease, workspace, sandbox, start } = context;
  const snapshot = await takeSnapshot(context);
  const unresolved = await workspace.repository.withConflictMarkers(snapshot.commit, start.conflicts.files);
  const judges = [...commandsOf(gate.checks), ...(gate.laterChecks ?? [])];
  const concerns = await findConcerns(workspace.repository, start, snapshot.commit, judges);
  const credentials = gate.isVerified ? await matchCredentials(context, snapshot.commit) : [];
  const commands = unresolved.length > 0 ? [] : commandsOf(gate.checks);
  const results = await runChecks(context, commands, 'check', sandbox);
  await sandbox.close();
  if (commands.length > 0) await workspace.restore(snapshot);
  const checks = await compareWithStart(context, commands, results, snapshot.commit);
  const round = {
    snapshot,
    findings: { concerns, unresolved, credentials, checks, sandbox: (await sandbox.kind()) !== 'none' },
  };
  await lease.step((tx) => lease.advance(tx, 'verify', { round }));
  return round;
}

async function takeSnapshot(context: RunContext): Promise<Snapshot> {
  const { lease, run, workspace } = context;
  const { round: earlier, claim } = run.progress;
  if (earlier && !workspace.spec.inPlace) {
    await workspace.restore(earlier.snapshot);
    return earlier.snapshot;
  }
  await lease.proceed({ action: 'saving', detail: '' }, async () => {});
  const body = run.job.work.kind === 'command' ? `Ran: ${run.job.work.command}` : claim?.summary;
  const snapshot = await workspace.snapshot(context.start, `${run.job.title}\n\n${body ?? ''}`);
  await context.project.share([snapshot.commit]);
  await lease.write(async (tx) => {
    await context.updateRecord(tx, { saved: savedAs(context, snapshot.commit) });
    await lease.advance(tx, 'verify', { round: { snapshot } });
  });
  return snapshot;
}
