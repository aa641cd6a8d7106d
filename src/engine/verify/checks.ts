import type { MusterError } from '../../contract/errors.ts';
import type { CommandPurpose } from '../../contract/events.ts';
import type { CheckResult, ShellCheck } from '../../contract/receipt.ts';
import type { RunContext } from '../runs/context.ts';
import { Sandbox } from '../workspaces/sandbox.ts';
import { fillScratch, scratchSpec } from '../workspaces/scratch.ts';
import { Workspace } from '../workspaces/workspace.ts';

/** All of them run, even after a failure, so that one round shows everything that is wrong. */
export async function runChecks(
  context: RunContext,
  checks: ShellCheck[],
  purpose: CommandPurpose,
  sandbox: Sandbox,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const { shell: command, timeout_seconds: timeoutSeconds } of checks) {
    const { exitCode, stopped, durationMs, output } = await context.runCommand({
      purpose,
      command,
      timeoutSeconds,
      sandbox,
    });
    results.push({
      command,
      passed: exitCode === 0,
      exit_code: exitCode,
      timed_out: stopped === 'timeout',
      duration_ms: durationMs,
      output,
      failed_on_start: null,
    });
  }
  return results;
}

/** Runs checks on a throw-away copy of a commit. If `setup` fails there, that is returned instead. */
export async function checkCopyOf(
  context: RunContext,
  commit: string,
  checks: ShellCheck[],
  purpose: CommandPurpose,
): Promise<CheckResult[] | MusterError> {
  const { engine, workspace, run } = context;
  const scratch = new Workspace(workspace.at('copy'), scratchSpec(workspace.spec), engine.env);
  const sandbox = new Sandbox(engine, scratch, run);
  try {
    return (await fillScratch(context, scratch, commit)) ?? (await runChecks(context, checks, purpose, sandbox));
  } finally {
    await sandbox.close();
    await scratch.discard();
  }
}

/** Says of each failed check whether the work broke it or it was failing already. */
export async function compareWithStart(
  context: RunContext,
  checks: ShellCheck[],
  results: CheckResult[],
  commit: string,
): Promise<CheckResult[]> {
  const failed = results.filter(({ passed }) => !passed);
  // The user's own folder has no earlier copy, with its dependencies, to try them on.
  if (failed.length === 0 || context.workspace.spec.inPlace) return results;
  const known = new Map(Object.entries(context.start.baseline ?? {}));
  if (failed.some(({ command }) => !known.has(command))) {
    // A check may need what an earlier one builds.
    const needed = checks.slice(0, results.findLastIndex(({ passed }) => !passed) + 1);
    const onStart =
      commit === context.start.commit ? results : await checkCopyOf(context, context.start.commit, needed, 'baseline');
    for (const { command, passed } of Array.isArray(onStart) ? onStart : []) known.set(command, !passed);
    await context.lease.write((tx) =>
      context.updateRecord(tx, { start: { ...context.start, baseline: Object.fromEntries(known) } }),
    );
  }
  return results.map((result) => ({
    ...result,
    failed_on_start: result.passed ? null : (known.get(result.command) ?? null),
  }));
}
