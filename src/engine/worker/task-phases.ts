// The phases of work that ends in a commit.

import { MusterError } from '../../contract/errors.ts';
import type { Tx } from '../../platform/db/database.ts';
import { describeEnding } from '../../platform/shell/shell.ts';
import { runAgent } from '../agent/agent-loop.ts';
import { briefingFor } from '../agent/briefing.ts';
import { assertModelAvailable } from '../agent/provider-failures.ts';
import { settingsOf } from '../agent/settings.ts';
import type { Phases, RunContext } from '../runs/context.ts';
import type { CommandWork, Run } from '../runs/run.ts';
import { waitingMail } from '../sessions/inbox.ts';
import { isHarm } from '../verify/harms.ts';
import { stopIfTargetIsRed } from '../verify/red-target.ts';
import { timesOut, verify } from '../verify/verify.ts';
import { moveBranch } from '../workspaces/branch.ts';
import { prepareRecheck } from '../workspaces/edits.ts';
import { deferredStart, prepareWorkspace, savedAs } from '../workspaces/prepare.ts';

async function prepare(context: RunContext): Promise<void> {
  const { lease, run } = context;
  const { work } = run.spec;
  // Find out that the work cannot start before spending minutes on `setup`.
  await context.sandbox.kind();
  const { recheck } = run.spec;
  if (recheck && !run.progress.claim) {
    await lease.proceed({ action: 'preparing', detail: '' }, async () => {});
    await (context.workspace.spec.inPlace ? prepareWorkspace(context) : prepareRecheck(context, recheck.commit));
    return lease.step((tx) => lease.handIn(tx, recheck.claim));
  }
  const model = work.kind === 'agent' ? settingsOf(context, work).model : undefined;
  const begin = (more?: (tx: Tx) => Promise<void>) =>
    lease.proceed({ action: 'preparing', detail: '' }, async (tx) => {
      if (model) await assertModelAvailable(context, tx, model);
      await more?.(tx);
    });
  const deferred = await deferredStart(context);
  if (!deferred) {
    await begin();
    await stopIfTargetIsRed(context);
    await prepareWorkspace(context);
  }
  const brief = work.kind === 'agent' ? await briefingFor(context, work, deferred ?? context.start) : undefined;
  const end = async (tx: Tx) => {
    if (deferred) await context.updateRecord(tx, { start: deferred, saved: savedAs(context, deferred.commit) });
    await brief?.(tx);
    await lease.advance(tx, 'work');
  };
  await (deferred ? begin(end) : lease.step(end));
}

async function work(context: RunContext): Promise<void> {
  const { lease, run } = context;
  const { work } = run.spec;
  if (run.progress.failedRounds > 0) await stopIfTargetIsRed(context);
  if (work.kind === 'command') return runCommandTask(context, work);
  if (work.kind === 'agent') return runAgent(context, work);
  return lease.write((tx) => lease.handIn(tx, { summary: '', metadata: {} }));
}

/** A command that a crash cut off runs again; one that finished does not. */
async function runCommandTask(context: RunContext, { command, timeoutSeconds }: CommandWork): Promise<void> {
  const result = await context.runCommand({
    purpose: 'run',
    command,
    timeoutSeconds,
    sandbox: context.sandbox,
    async onEnd(tx, { exitCode, output }) {
      if (exitCode !== 0) return;
      // The snapshot comes next.
      const saved = context.record?.saved;
      if (saved) await context.updateRecord(tx, { saved: { ...saved, lacks: [command.slice(0, 300)] } });
      await context.lease.handIn(tx, { summary: output, metadata: {} });
    },
  });
  if (result.exitCode === 0) return;
  const message = `The command \`${command}\` ${describeEnding(result, timeoutSeconds)}.`;
  throw new MusterError('command_failed', message, { exit_code: result.exitCode, output: result.output });
}

export function assertPassed({ progress: { verification } }: Run): void {
  if (!verification || verification.passed || verification.accepted) return;
  const { reason, error_logs: output } = verification;
  if (!timesOut(verification)) throw new MusterError('checks_failed', reason, { output });
  const remedy =
    'It has timed out twice, so the task is not tried again by itself. Find what hangs, or raise its "timeout_seconds".';
  throw new MusterError('checks_failed', `${reason} ${remedy}`, { output, is_final: true });
}

export async function hasMoreToRead({ engine, run: { sessionId } }: RunContext, tx: Tx): Promise<boolean> {
  return (await waitingMail(tx, sessionId)).length > 0 || !!(await engine.delegation.outstanding(tx, sessionId));
}

async function deliver(context: RunContext): Promise<void> {
  const { lease, run, workspace, start } = context;
  const { claim, round } = run.progress;
  assertPassed(run);
  if (!claim || !round) throw new Error('There is nothing to deliver.');
  const { commit } = round.snapshot;
  await lease.proceed({ action: 'saving', detail: '' }, async () => {});
  // Someone has committed to the branch meanwhile, and preparing again merges that in.
  if (!(await moveBranch(context, commit))) return lease.write((tx) => lease.advance(tx, 'prepare'));
  const trees = await Promise.all([commit, start.upstream].map((commit) => workspace.repository.treeOf(commit)));
  await lease.proceed({ action: 'saving', detail: '' }, async (tx) => {
    await context.updateRecord(tx, {
      result: { commit, bases: start.bases, start, isTainted: round.findings?.concerns.some(isHarm) },
    });
    // A note that came while the checks ran is still answered, on top of the commit just delivered.
    if (run.spec.work.kind === 'agent' && (await hasMoreToRead(context, tx))) return lease.advance(tx, 'prepare');
    const branch = workspace.spec.inPlace ? null : (context.record?.branch ?? null);
    await lease.complete(tx, claim, { commit, branch, hasChanges: trees[0] !== trees[1] });
  });
}

export const taskPhases: Phases = { prepare, work, verify, deliver };
