import { MusterError, wordsOf } from '../../../contract/errors.ts';
import { GOAL_KEY } from '../../../contract/plan.ts';
import { type CheckResult, commandsOf, type ShellCheck } from '../../../contract/receipt.ts';
import { sentences, type Text, verbatim } from '../../../contract/text.ts';
import type { PastCheck, Tried } from '../../../engine/verify/check-history.ts';
import {
  baselineOf,
  checkedCopyOf,
  comparedWith,
  confirmFailures,
  forReceipt,
  isFailedSetup,
  neededFor,
  recordChecks,
} from '../../../engine/verify/checks.ts';
import type { Pass } from '../../../engine/verify/places.ts';
import { waitForGreen } from '../../../engine/verify/red-target.ts';
import { failedChecksText } from '../../../engine/verify/report.ts';
import type { WorkspaceContext } from '../../../engine/workspaces/context.ts';
import { findWorkspace, targetUnder } from '../../../engine/workspaces/records.ts';
import type { Reader } from '../../../platform/db/database.ts';
import type { BoardRecord } from '../../boards/boards.ts';
import { parentsOf, relativesOf } from '../links.ts';
import { getPlan } from '../plan-records.ts';
import { usualChecks } from '../run-spec.ts';
import { listTasks, type TaskRecord, tasksLandedSince } from '../tasks.ts';
import { say } from './phrases.ts';
import type { Piece } from './pieces.ts';
import { type Candidate, cannotLand, type LandingWork } from './work.ts';

// What the merged tree must pass: the task's own commands, and those that the target passes now and must go on passing.

const MOST_NEIGHBOURS = 50;

/** The board's, the plan's, and those of tasks that landed while this one worked. Its ancestors' are left out, since it may be meant to outdate them. */
async function inheritedChecks(reader: Reader, task: TaskRecord, board: BoardRecord): Promise<ShellCheck[]> {
  const goals = task.planId ? await listTasks(reader, { planId: task.planId, key: GOAL_KEY, archived: false }) : [];
  const landed = await tasksLandedSince(reader, board.id, task.state.startedAt ?? 0, MOST_NEIGHBOURS);
  const ancestors = new Set(landed.length > 0 ? (await relativesOf(reader, task, parentsOf)).map(({ id }) => id) : []);
  const others = [...goals, ...landed.filter(({ id }) => !ancestors.has(id)).reverse()];
  return commandsOf([...board.settings.checks, ...others.flatMap(({ spec }) => spec.checks)]);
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
  const inherited = (await inheritedChecks(engine.db, task, board)).filter(
    ({ shell }, index, all) => ![...work.checks, ...all.slice(0, index)].some((earlier) => earlier.shell === shell),
  );
  const checks = [...work.checks, ...inherited];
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
    results = await confirm(await merged(checks), ({ timed_out }) => !timed_out);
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

  const usual = usualChecks(board, task.planId ? await getPlan(engine.db, task.planId) : undefined);
  const isOwn = ({ command }: CheckResult) => work.checks.some(({ shell }) => shell === command);
  const doubted = results.filter((result) => !result.passed && (!isOwn(result) || usual.includes(result.command)));
  const since = engine.clock.now();
  const onTip = await baselineOf(context, tip, neededFor(checks, results, doubted), {
    isFresh: ({ at }) => at > since,
    isDoubted: ({ timed_out }) => !timed_out,
  });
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
  const broken = failed.filter(({ failed_on_start, new_failures }) => !failed_on_start || new_failures?.length);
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
  const record = await findWorkspace(engine.db, run.taskId ?? '');
  const root = (record && targetUnder(record)) ?? tip;
  if (root === tip || (await repository.contains(tip, root))) return !(await repository.contains(piece.commit, tip));
  // The target was rewritten. A start that was made since has the new tip's files, and that tip as its first parent.
  return (await repository.resolve(`${root}^1`)) !== tip || (await repository.differ(root, tip));
}
