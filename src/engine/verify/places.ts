// Where checks run: on a clean copy of a commit, or in the folder that the work was done in.
import type { CommandPurpose } from '../../contract/events.ts';
import type { ShellCheck } from '../../contract/receipt.ts';
import type { Snapshot } from '../runs/run.ts';
import type { WorkspaceContext } from '../workspaces/context.ts';
import type { CommandRunner } from '../workspaces/own-command.ts';
import { Sandbox } from '../workspaces/sandbox.ts';
import { fillScratch, scratchSpec } from '../workspaces/scratch.ts';
import { Workspace } from '../workspaces/workspace.ts';
import type { Tried } from './check-history.ts';
import { takeTurn } from './turns.ts';

export interface Conditions {
  /** No other check runs in this process meanwhile. */
  isAlone?: boolean;
  hasOwnPorts?: boolean;
}

export interface Pass {
  results: Tried[];
  hasMetAnother: boolean;
}

/** Runs checks in their order, each time from the same files. */
export type Place = (checks: ShellCheck[], conditions?: Conditions) => Promise<Pass>;

/** All of them run, even after a failure, so that one round shows everything that is wrong. */
async function runChecks(
  runner: CommandRunner,
  workspace: Workspace,
  checks: ShellCheck[],
  purpose: CommandPurpose,
  { isAlone = false, hasOwnPorts }: Conditions = {},
): Promise<Pass> {
  const sandbox = new Sandbox(runner.engine, workspace, runner.run, { hasOwnPorts });
  async function runAll(): Promise<Tried[]> {
    const results: Tried[] = [];
    for (const { shell: command, timeout_seconds: timeoutSeconds } of checks) {
      const { exitCode, stopped, durationMs, output, failure } = await runner.runCommand({
        purpose,
        command,
        timeoutSeconds,
        sandbox,
      });
      results.push({
        command,
        passed: exitCode === 0,
        flaky: false,
        exit_code: exitCode,
        timed_out: stopped === 'timeout',
        duration_ms: durationMs,
        output,
        excerpt: failure?.excerpt,
        failures: failure?.names ?? [],
        failed_on_start: null,
      });
    }
    return results;
  }
  // A server that a check left running holds its port until the sandbox closes.
  const { result, hasMetAnother } = await takeTurn(isAlone, runner.signal, () =>
    runAll().finally(() => sandbox.close()),
  );
  return { results: result, hasMetAnother };
}

/** What whoever clones the commit and runs the set-up has. It throws `setup_failed` if that fails. */
export function cleanCopyOf(runner: CommandRunner, commit: string, purpose: CommandPurpose): Place {
  const { engine, workspace } = runner;
  return async (checks, conditions) => {
    const scratch = new Workspace(workspace.at('copy'), scratchSpec(workspace.spec), engine.env);
    try {
      const failure = await fillScratch(runner, scratch, commit);
      if (failure) throw failure;
      return await runChecks(runner, scratch, checks, purpose, conditions);
    } finally {
      await scratch.discard();
    }
  };
}

/** With the files that git ignores. What the checks write is undone, except in the user's own folder. */
export function ownFolderAt(context: WorkspaceContext, snapshot: Snapshot): Place {
  const { workspace, record } = context;
  const { inPlace, branch } = workspace.spec;
  return async (checks, conditions) => {
    const view = inPlace ? workspace : await workspace.seenAs(snapshot.commit, record?.branch ?? branch);
    const pass = await runChecks(context, view, checks, 'check', conditions);
    await workspace.restore(snapshot);
    return pass;
  };
}
