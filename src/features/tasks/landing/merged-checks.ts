import { MusterError, wordsOf } from '../../../contract/errors.ts';
import { GOAL_KEY } from '../../../contract/plan.ts';
import { type CheckResult, commandsOf, type ShellCheck } from '../../../contract/receipt.ts';
import { sentences, type Text, verbatim } from '../../../contract/text.ts';
import { CheckHistory, type PastCheck, type Tried } from '../../../engine/verify/check-history.ts';
import {
  baselineOf,
  checkedCopyOf,
  comparedWith,
  confirmFailures,
  forReceipt,
  neededFor,
  recordChecks,
} from '../../../engine/verify/checks.ts';
import { firstPass } from '../../../engine/verify/first-pass.ts';
import type { Pass } from '../../../engine/verify/places.ts';
import { waitForGreen } from '../../../engine/verify/red-target.ts';
import { failedChecksText } from '../../../engine/verify/report.ts';
import type { WorkspaceContext } from '../../../engine/workspaces/context.ts';
import { findWorkspace, targetUnder } from '../../../engine/workspaces/records.ts';
import { isFailedSetup } from '../../../engine/workspaces/set-up.ts';
import type { Reader } from '../../../platform/db/database.ts';
import type { BoardRecord } from '../../boards/boards.ts';
import { parentsOf, relativesOf } from '../links.ts';
import { planOf } from '../plan-records.ts';
import { usualChecks, workspaceIdOf } from '../run-spec.ts';
import { getTask, listTasks, type TaskRecord, tasksLandedSince } from '../tasks.ts';
import { say } from './phrases.ts';
import type { Piece } from './pieces.ts';
import { type Candidate, cannotLand, type LandingWork } from './work.ts';

// What the merged tree must pass: the task's own commands, and those that the target passes now and must go on passing.

export const MOST_NEIGHBOURS = 50;

const listsOf = (board: BoardRecord, tasks: TaskRecord[]) =>
  [board.settings.checks, ...tasks.map(({ spec }) => spec.checks)].map(commandsOf).filter((list) => list.length > 0);

/** The board's, the plan's, and those of tasks that landed while this one worked. Its ancestors' are left out, since it may be meant to outdate them. */
async function inheritedLists(reader: Reader, task: TaskRecord, board: BoardRecord): Promise<ShellCheck[][]> {
  const goals = task.planId ? await listTasks(reader, { planId: task.planId, key: GOAL_KEY, archived: false }) : [];
  const landed = await tasksLandedSince(reader, board.id, task.state.startedAt ?? 0, MOST_NEIGHBOURS);
  const ancestors = new Set(landed.length > 0 ? (await relativesOf(reader, task, parentsOf)).map(({ id }) => id) : []);
  const others = [...goals, ...landed.filter(({ id }) => !ancestors.has(id)).reverse()];
  return listsOf(board, others);
}

/** Each command once, where it first comes. */
function distinct(checks: ShellCheck[]): ShellCheck[] {
  const seen = new Set<string>();
  return checks.filter(({ shell }) => !seen.has(shell) && seen.add(shell));
}

/** Those that failed, and of which the target's own failure says nothing. */
const brokenOf = (compared: CheckResult[]) =>
  compared.filter(({ passed, failed_on_start, new_failures }) => !passed && (!failed_on_start || new_failures?.length));

/** What the doubted checks do on the target now. */
function onTarget(context: WorkspaceContext, tip: string, checks: ShellCheck[], results: Tried[], doubted: Tried[]) {
  const since = context.engine.clock.now();
  return baselineOf(context, tip, neededFor(checks, results, doubted), {
    isFresh: ({ at }) => at > since,
    isDoubted: ({ timed_out }) => !timed_out,
  });
}

/** Says of each failure whether the target has it too. */
async function comparedWithTarget(context: WorkspaceContext, tip: string, checks: ShellCheck[], results: Tried[]) {
  const failed = results.filter(({ passed }) => !passed);
  const onTip = await onTarget(context, tip, checks, results, failed);
  return results.map((result) => forReceipt(comparedWith(result, onTip.get(result.command)?.last)));
}

/** Nothing is returned if the tree is red. Nobody is blamed, so no failure needs a second run. */
export async function passesTogether(
  context: WorkspaceContext,
  tasks: TaskRecord[],
  board: BoardRecord,
  { tip, commit }: Candidate,
): Promise<CheckResult[] | undefined> {
  const { db } = context.engine;
  const lists = tasks.map(({ spec }) => commandsOf(spec.checks));
  const own = distinct(lists.flat());
  for (const task of tasks) lists.push(...(await inheritedLists(db, task, board)));
  const checks = distinct(lists.flat());
  if (checks.length === 0) return [];
  // What is left of a red train, once its first half has landed, has the files that failed.
  const [here, there] = [await CheckHistory.of(context, commit), await CheckHistory.of(context, tip)];
  async function isKnownRed(): Promise<boolean> {
    for (const { shell } of checks) {
      if ((await here.get(db, shell))?.last.passed !== false) continue;
      if (own.some((check) => check.shell === shell) || (await there.get(db, shell))?.hasPassed) return true;
    }
    return false;
  }
  if (await isKnownRed()) return undefined;
  try {
    const { results } = await firstPass(context, commit, 'landing', checks, lists);
    await recordChecks(context, commit, results);
    if (await isKnownRed()) return undefined;
    const compared = await comparedWithTarget(context, tip, checks, results);
    return brokenOf(compared).length > 0 ? undefined : compared;
  } catch (error) {
    return isFailedSetup(error) ? undefined : Promise.reject(error);
  }
}

/** A revert has no agent to go back to, so what it breaks ends it. The reverted tasks' own checks are meant to fail. */
export async function checkRevertedTree(
  context: WorkspaceContext,
  reverted: TaskRecord[],
  board: BoardRecord,
  { tip, commit }: Candidate,
): Promise<CheckResult[]> {
  const since = Math.min(...reverted.map(({ state }) => Date.parse(state.landed?.at ?? '')));
  const landed = await tasksLandedSince(context.engine.db, board.id, since, MOST_NEIGHBOURS);
  const staying = landed.filter(({ id }) => !reverted.some((task) => task.id === id)).reverse();
  const lists = listsOf(board, staying);
  const checks = distinct(lists.flat());
  if (checks.length === 0) return [];
  const copy = checkedCopyOf(context, commit, 'landing');
  const results = await confirmFailures(
    context,
    copy,
    checks,
    await firstPass(context, commit, 'landing', checks, lists),
    {
      isDecisive: true,
      about: () => true,
    },
  );
  await recordChecks(context, commit, results);
  const compared = await comparedWithTarget(context, tip, checks, results);
  const broken = brokenOf(compared);
  if (broken.length === 0) return compared;
  const { target } = context.workspace.spec;
  const { reasons, logs } = failedChecksText(broken.map((check) => ({ ...check, failed_on_start: null })));
  throw new MusterError('landing_failed', say.failsReverted({ target, what: sentences(...reasons) }), {
    output: logs.join('\n\n'),
  });
}

/** Throws `landing_failed` if the tree is red. */
export async function checkMergedTree(
  context: WorkspaceContext,
  task: TaskRecord,
  work: LandingWork,
  board: BoardRecord,
  { tip, commit }: Candidate,
  piece: Piece,
): Promise<CheckResult[]> {
  const { engine, workspace } = context;
  const { spec } = workspace;
  const lists = await inheritedLists(engine.db, task, board);
  const inherited = distinct(lists.flat());
  const checks = [...work.checks, ...inherited.filter(({ shell }) => !work.checks.some((own) => own.shell === shell))];
  if (checks.length === 0) return [];
  const refusal = async (what: Text, output: unknown) =>
    new MusterError('landing_failed', say.failsMerged({ target: spec.target, what }), {
      output,
      was_behind: await isBehind(context, piece, tip),
    });

  const merged = checkedCopyOf(context, commit, 'landing');
  const confirm = (first: Pass, about: (result: Tried) => boolean) =>
    confirmFailures(context, merged, checks, first, { isDecisive: true, about });
  let results: Tried[];
  try {
    results = await confirm(
      await firstPass(context, commit, 'landing', checks, [work.checks, ...lists]),
      ({ timed_out }) => !timed_out,
    );
  } catch (error) {
    if (!isFailedSetup(error)) throw error;
    await checkedCopyOf(
      context,
      tip,
      'baseline',
    )([]).catch((other) => {
      throw isFailedSetup(other)
        ? cannotLand(say.failsOnTargetToo({ cause: wordsOf(error), target: spec.target }))
        : other;
    });
    throw await refusal(error.words, error.details.output);
  }

  const usual = usualChecks(board, await planOf(engine.db, task));
  const isOwn = ({ command }: CheckResult) => work.checks.some(({ shell }) => shell === command);
  const doubted = results.filter((result) => !result.passed && (!isOwn(result) || usual.includes(result.command)));
  const onTip = await onTarget(context, tip, checks, results, doubted);
  const before = ({ command }: Tried) =>
    doubted.some((each) => each.command === command) ? onTip.get(command) : undefined;
  // A check that hangs has had a single run so far. It gets its second only if it would be blamed.
  const isBlamedHang = (result: Tried) => result.timed_out && before(result)?.last.passed !== false;
  if (results.some(isBlamedHang)) results = await confirm({ results, hasMetAnother: false }, isBlamedHang);
  await recordChecks(context, commit, results);

  const unclear = results.find((result) => !result.passed && before(result)?.hasPassed && !before(result)?.last.passed);
  if (unclear) throw cannotLand(say.causeIsOutside({ command: unclear.command, target: spec.target }), unclear.excerpt);
  const compared = results.map((result) => forReceipt(comparedWith(result, before(result)?.last)));
  const failed = compared.filter(({ passed }) => !passed);
  const broken = brokenOf(compared);
  // Nothing lands that fails its own check. If only the target is to blame, the work waits and does not go back.
  const [red] = broken.length === 0 ? failed.filter(isOwn) : [];
  if (red && !task.state.ignoresRedTarget) throw waitForGreen(context, tip, onTip.get(red.command) as PastCheck);
  if (broken.length === 0 && !red) return compared;
  const { reasons, logs } = failedChecksText(red ? [red] : broken, verbatim(spec.target));
  throw await refusal(sentences(...reasons), logs.join('\n\n'));
}

/** Whether the work would start from something else if it went back now. */
export async function isBehind(
  { engine, run, workspace: { repository } }: WorkspaceContext,
  piece: Piece,
  tip: string,
): Promise<boolean> {
  const record = await findWorkspace(engine.db, workspaceIdOf(await getTask(engine.db, run.taskId ?? '')));
  const root = (record && targetUnder(record)) ?? tip;
  if (root === tip || (await repository.contains(tip, root))) return !(await repository.contains(piece.commit, tip));
  // The target was rewritten. A start that was made since has the new tip's files, and that tip as its first parent.
  return (await repository.resolve(`${root}^1`)) !== tip || (await repository.differ(root, tip));
}
