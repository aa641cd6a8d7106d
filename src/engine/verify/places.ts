// Where checks run: on a clean copy of a commit, or in the folder that the work was done in.

import type { CommandPurpose } from '../../contract/events.ts';
import type { ShellCheck } from '../../contract/receipt.ts';
import type { Snapshot } from '../runs/run.ts';
import type { WorkspaceContext } from '../workspaces/context.ts';
import { giveUpLayers } from '../workspaces/install-result.ts';
import type { CommandRunner } from '../workspaces/own-command.ts';
import { startOfLog } from '../workspaces/own-command.ts';
import { Sandbox } from '../workspaces/sandbox.ts';
import { withCleanCopy } from '../workspaces/scratch.ts';
import type { Workspace } from '../workspaces/workspace.ts';
import type { Tried } from './check-history.ts';
import { filesOf, layOver } from './hidden-files.ts';
import { inLanes } from './lanes.ts';
import { mayBeReport, reportIn } from './test-reports.ts';
import { takeTurn } from './turns.ts';
import type { WrittenFile } from './writes.ts';
import { watchForWrites } from './writes.ts';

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

interface Ran {
  result: Tried;
  fullLog?: string;
  startedAt: number;
  endedAt: number;
}

const orderOf = (after: Conditions['after']) => (check: ShellCheck, earlier: ShellCheck) =>
  after?.get(check.shell)?.has(earlier.shell) ?? true;

async function runCheck(
  runner: CommandRunner,
  sandbox: Sandbox,
  check: ShellCheck,
  purpose: CommandPurpose,
): Promise<Ran> {
  const { shell: command, timeout_seconds: timeoutSeconds, concealed } = check;
  const startedAt = Date.now();
  const { exitCode, stopped, durationMs, output, failure, fullLog, obstacles } = await runner.runCommand({
    purpose,
    command,
    script: concealed?.script,
    isHidden: !!concealed,
    timeoutSeconds,
    sandbox,
  });
  const ending = {
    command,
    passed: exitCode === 0,
    flaky: false,
    exit_code: exitCode,
    timed_out: stopped === 'timeout',
    duration_ms: durationMs,
    failed_on_start: null,
  };
  const met = failure && obstacles && { obstacles };
  const said = concealed
    ? {
        output: '',
        failures: [],
        hidden: true as const,
        withheld: { command: concealed.script, output: failure?.excerpt || output, ...met },
      }
    : { output, excerpt: failure?.excerpt, failures: failure?.names ?? [], ...met };
  return { result: { ...ending, ...said }, fullLog, startedAt, endedAt: Date.now() };
}

/** A report in a file is that of the check that ran when it was written, unless another ran then too. */
async function withReport(ran: Ran, all: Ran[], written: WrittenFile[]): Promise<Tried> {
  const { result, fullLog } = ran;
  const wrote = ({ startedAt, endedAt }: Ran, { at }: WrittenFile) => startedAt <= at && at <= endedAt;
  const own = written.filter((file) => all.every((each) => wrote(each, file) === (each === ran)));
  const read = (path: string) => startOfLog(path).catch(() => '');
  const output = fullLog && mayBeReport(result.output) ? await read(fullLog) : result.output;
  const report = await reportIn(output, await Promise.all(own.map(({ path }) => read(path))));
  if (!report) return result;
  return { ...result, report, tests: { ran: report.ran, ran_before: null, turned_green: [], turned_green_count: 0 } };
}

/** All of them run, even after a failure, so that one round shows everything that is wrong. */
async function runChecks(
  runner: CommandRunner,
  workspace: Workspace,
  checks: ShellCheck[],
  purpose: CommandPurpose,
  { isAlone = false, hasOwnPorts, after }: Conditions = {},
): Promise<{ all: Ran[]; hasMetAnother: boolean }> {
  const { engine, run, signal } = runner;
  const sandboxes = [
    new Sandbox(engine, workspace, run, { hasOwnPorts, leavesNoTrace: checks.some(({ concealed }) => concealed) }),
  ];
  const runInLane = (check: ShellCheck, lane: number) => {
    sandboxes[lane] ??= new Sandbox(engine, workspace, run, { hasOwnPorts, lane });
    return runCheck(runner, sandboxes[lane], check, purpose);
  };

  async function runAll(): Promise<Ran[]> {
    // The first lane furnishes the home for all.
    if (checks.length > 1) await sandboxes[0]?.shell();
    return inLanes(checks, orderOf(after), runner.askForSlot, runInLane);
  }
  // A server that a check left running holds its port until the sandbox closes.
  const { result, hasMetAnother } = await takeTurn(isAlone, signal, () =>
    runAll().finally(() => Promise.all(sandboxes.map((each) => each.close()))),
  );
  return { all: result, hasMetAnother: hasMetAnother || sandboxes.length > 1 };
}

/** `hidden` runs last, in a sandbox of its own. Nothing is returned if it must all be done again, on a copy with no layers. */
async function runOnCopy(
  runner: CommandRunner,
  copy: Workspace,
  { open, hidden }: { open: ShellCheck[]; hidden?: ShellCheck },
  purpose: CommandPurpose,
  conditions: Conditions = {},
): Promise<Pass | undefined> {
  const writes = await watchForWrites(copy);
  const first = await runChecks(runner, copy, open, purpose, conditions);
  const leftNoFiles = !(await writes.any());
  const reports = leftNoFiles ? [] : await writes.reports();
  const waitsFor = orderOf(conditions.after);
  const notAfter = (index: number) =>
    open.filter((other, at) => at < index || (at > index && !waitsFor(other, open[index] as ShellCheck)));
  const ranAfter = (index: number) => (leftNoFiles ? [] : notAfter(index).map(({ shell }) => shell));
  const results: Tried[] = [];
  for (const [index, ran] of first.all.entries())
    results.push({ ...(await withReport(ran, first.all, reports)), leftNoFiles, ranAfter: ranAfter(index) });

  if (hidden) await layOver(copy, await filesOf(runner, hidden));
  const last = hidden && (await runChecks(runner, copy, [hidden], purpose, conditions));
  for (const { result } of last?.all ?? [])
    results.push({ ...result, leftNoFiles: true, ranAfter: ranAfter(open.length) });
  if (results.some(({ passed, output, withheld }) => !passed && giveUpLayers(copy, withheld?.output ?? output)))
    return undefined;
  return { results, hasMetAnother: first.hasMetAnother || !!last?.hasMetAnother };
}

/** What whoever clones the commit and runs the set-up has. It throws `setup_failed` if that fails. */
export function cleanCopyOf(runner: CommandRunner, commit: string, purpose: CommandPurpose): Place {
  async function pass(open: ShellCheck[], hidden: ShellCheck | undefined, conditions?: Conditions): Promise<Pass> {
    const done = await withCleanCopy(runner, commit, (copy) =>
      runOnCopy(runner, copy, { open, hidden }, purpose, conditions),
    );
    return done ?? pass(open, hidden, conditions);
  }
  return async (checks, conditions) => {
    const [open, hidden] = [checks.filter(({ concealed }) => !concealed), checks.filter(({ concealed }) => concealed)];
    const { results, hasMetAnother } = await pass(open, hidden[0], conditions);
    // Each hidden check has its own files, so it needs its own copy, with what the others build.
    const builders = results.every(({ leftNoFiles }) => leftNoFiles) ? [] : open;
    for (const check of hidden.slice(1))
      results.push((await pass(builders, check, conditions)).results.at(-1) as Tried);
    const inOrder = [...open, ...hidden];
    return { results: checks.map((check) => results[inOrder.indexOf(check)] as Tried), hasMetAnother };
  };
}

/** With the files that git ignores. What the checks write is undone, except in the user's own folder. No hidden check runs there. */
export function ownFolderAt(context: WorkspaceContext, snapshot: Snapshot): Place {
  const { workspace, record } = context;
  const { inPlace, branch } = workspace.spec;
  return async (checks, conditions) => {
    await context.readiness.needSetUp();
    const view = inPlace ? workspace : await workspace.seenAs(snapshot.commit, record?.branch ?? branch);
    const { all, hasMetAnother } = await runChecks(
      context,
      view,
      checks.filter(({ concealed }) => !concealed),
      'check',
      conditions,
    );
    await workspace.snapshots.restore(snapshot);
    const hidden = checks.filter(({ concealed }) => concealed);
    const apart =
      hidden.length > 0 ? (await cleanCopyOf(context, snapshot.commit, 'check')(hidden, conditions)).results : [];
    return { results: [...all.map(({ result }) => result), ...apart], hasMetAnother };
  };
}
