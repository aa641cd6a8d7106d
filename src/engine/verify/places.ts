// Where checks run: on a clean copy of a commit, or in the folder that the work was done in.

import { execFile } from 'node:child_process';
import { writeFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import type { CommandPurpose } from '../../contract/events.ts';
import type { ShellCheck } from '../../contract/receipt.ts';
import type { Snapshot } from '../runs/run.ts';
import type { WorkspaceContext } from '../workspaces/context.ts';
import { giveUpLayers } from '../workspaces/install-result.ts';
import type { CommandRunner } from '../workspaces/own-command.ts';
import { Sandbox } from '../workspaces/sandbox.ts';
import { withCleanCopy } from '../workspaces/scratch.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import type { Tried } from './check-history.ts';
import { inLanes } from './lanes.ts';
import { takeTurn } from './turns.ts';

export interface Conditions {
  /** No other check runs in this process meanwhile. */
  isAlone?: boolean;
  hasOwnPorts?: boolean;
  /** By command, the earlier checks that it must wait for. Others then run beside it, as far as slots are free. Default: all. */
  after?: Map<string, Set<string>>;
}

export interface Pass {
  results: Tried[];
  hasMetAnother: boolean;
}

/** Runs checks in their order, each time from the same files. */
export type Place = (checks: ShellCheck[], conditions?: Conditions) => Promise<Pass>;

const orderOf = (after: Conditions['after']) => (check: ShellCheck, earlier: ShellCheck) =>
  after?.get(check.shell)?.has(earlier.shell) ?? true;

async function runCheck(
  runner: CommandRunner,
  sandbox: Sandbox,
  check: ShellCheck,
  purpose: CommandPurpose,
): Promise<Tried> {
  const { shell: command, timeout_seconds: timeoutSeconds } = check;
  const { exitCode, stopped, durationMs, output, failure } = await runner.runCommand({
    purpose,
    command,
    timeoutSeconds,
    sandbox,
  });
  return {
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
  };
}

/** All of them run, even after a failure, so that one round shows everything that is wrong. */
async function runChecks(
  runner: CommandRunner,
  workspace: Workspace,
  checks: ShellCheck[],
  purpose: CommandPurpose,
  { isAlone = false, hasOwnPorts, after }: Conditions = {},
): Promise<Pass> {
  const { engine, run, signal } = runner;
  const sandboxes = [new Sandbox(engine, workspace, run, { hasOwnPorts })];
  const runInLane = (check: ShellCheck, lane: number) => {
    sandboxes[lane] ??= new Sandbox(engine, workspace, run, { hasOwnPorts, lane });
    return runCheck(runner, sandboxes[lane], check, purpose);
  };

  const borrowSlot = async () => runner.borrowSlot?.();
  async function runAll(): Promise<Tried[]> {
    // The first lane furnishes the home for all.
    if (checks.length > 1) await sandboxes[0]?.shell();
    return inLanes(checks, orderOf(after), borrowSlot, runInLane);
  }
  // A server that a check left running holds its port until the sandbox closes.
  const { result, hasMetAnother } = await takeTurn(isAlone, signal, () =>
    runAll().finally(() => Promise.all(sandboxes.map((each) => each.close()))),
  );
  return { results: result, hasMetAnother: hasMetAnother || sandboxes.length > 1 };
}

/** Returns what tells whether anything has been written since, except among the dependencies, where tools keep caches. */
async function watchForWrites(copy: Workspace): Promise<() => Promise<boolean>> {
  await writeFile(copy.at('watched'), '');
  const args = [copy.files, '-name', 'node_modules', '-prune', '-o', '-cnewer', copy.at('watched'), '-print', '-quit'];
  return () =>
    promisify(execFile)('find', args).then(
      ({ stdout }) => stdout !== '',
      () => true,
    );
}

/** What whoever clones the commit and runs the set-up has. It throws `setup_failed` if that fails. */
export function cleanCopyOf(runner: CommandRunner, commit: string, purpose: CommandPurpose): Place {
  const place: Place = async (checks, conditions) => {
    const pass = await withCleanCopy(runner, commit, async (copy) => {
      const wasWritten = await watchForWrites(copy);
      const { results, hasMetAnother } = await runChecks(runner, copy, checks, purpose, conditions);
      if (results.some(({ passed, output }) => !passed && giveUpLayers(copy, output))) return undefined;
      const leftNoFiles = !(await wasWritten());
      const waitsFor = orderOf(conditions?.after);
      const notAfter = (index: number) =>
        checks.filter((other, at) => at < index || (at > index && !waitsFor(other, checks[index] as ShellCheck)));
      const ranAfter = (index: number) => (leftNoFiles ? [] : notAfter(index).map(({ shell }) => shell));
      return {
        results: results.map((result, index) => ({ ...result, leftNoFiles, ranAfter: ranAfter(index) })),
        hasMetAnother,
      };
    });
    return pass ?? place(checks, conditions);
  };
  return place;
}

/** With the files that git ignores. What the checks write is undone, except in the user's own folder. */
export function ownFolderAt(context: WorkspaceContext, snapshot: Snapshot): Place {
  const { workspace, record } = context;
  const { inPlace, branch } = workspace.spec;
  return async (checks, conditions) => {
    await context.readiness.needSetUp();
    const view = inPlace ? workspace : await workspace.seenAs(snapshot.commit, record?.branch ?? branch);
    const pass = await runChecks(context, view, checks, 'check', conditions);
    await workspace.restore(snapshot);
    return pass;
  };
}
