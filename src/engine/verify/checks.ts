import { rm } from 'node:fs/promises';
import type { Check } from '../../contract/plan.ts';
import type { CheckResult } from '../../contract/task.ts';
import type { RunContext } from '../runs/context.ts';
import { findCopiedFiles } from '../workspaces/copied-files.ts';
import { setUp } from '../workspaces/prepare.ts';
import { Sandbox } from '../workspaces/sandbox.ts';
import { Workspace } from '../workspaces/workspace.ts';

/** All of them run, even after a failure, so that one round shows everything that is wrong. */
export async function runChecks(
  context: RunContext,
  checks: Check[],
  purpose: 'check' | 'baseline',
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

/** Runs checks on a throw-away copy of the start commit. Nothing is known if `setup` fails there. */
async function runOnStart(context: RunContext, checks: Check[]): Promise<CheckResult[]> {
  const { engine, workspace, start, run } = context;
  const scratch = new Workspace(workspace.at('baseline'), workspace.spec, engine.env, 'scratch');
  const sandbox = new Sandbox(engine, scratch, run);
  await rm(scratch.root, { recursive: true, force: true });
  try {
    const copied = await findCopiedFiles(scratch.spec.folder, scratch.spec.copy);
    await scratch.exclude([]);
    await scratch.reset(start.commit, start.commit, context.record?.branch ?? scratch.spec.branch);
    if (await setUp(context, scratch, sandbox, copied)) return [];
    await sandbox.close();
    return await runChecks(context, checks, 'baseline', sandbox);
  } finally {
    await sandbox.close();
    await rm(scratch.root, { recursive: true, force: true }).catch(() => {});
  }
}

/** Says of each failed check whether the work broke it or it was failing already. */
export async function compareWithStart(
  context: RunContext,
  results: CheckResult[],
  commit: string,
): Promise<CheckResult[]> {
  const failed = results.filter(({ passed }) => !passed);
  // The user's own folder has no earlier copy, with its dependencies, to try them on.
  if (failed.length === 0 || context.workspace.spec.inPlace) return results;
  const known = new Map(Object.entries(context.start.baseline ?? {}));
  if (failed.some(({ command }) => !known.has(command))) {
    // A check may need what an earlier one builds.
    const needed = context.run.job.checks.slice(0, results.findLastIndex(({ passed }) => !passed) + 1);
    const onStart = commit === context.start.commit ? results : await runOnStart(context, needed);
    for (const { command, passed } of onStart) known.set(command, !passed);
    await context.lease.write((tx) =>
      context.updateRecord(tx, { start: { ...context.start, baseline: Object.fromEntries(known) } }),
    );
  }
  return results.map((result) => ({
    ...result,
    failed_on_start: result.passed ? null : (known.get(result.command) ?? null),
  }));
}
