import { MusterError } from '../../contract/errors.ts';
import { GOAL_KEY } from '../../contract/plan.ts';
import type { CheckResult, ShellCheck } from '../../contract/receipt.ts';
import { commandsOf } from '../../contract/receipt.ts';
import type { RunContext } from '../../engine/runs/context.ts';
import { checkCopyOf } from '../../engine/verify/checks.ts';
import { failedChecksText } from '../../engine/verify/report.ts';
import type { Reader } from '../../platform/db/database.ts';
import type { BoardRecord } from '../board/boards.ts';
import { parentsOf, relativesOf } from '../board/links.ts';
import type { TaskRecord } from '../board/tasks.ts';
import { listTasks, tasksLandedSince } from '../board/tasks.ts';
import type { Candidate, LandingWork } from './work.ts';
import { cannotLand } from './work.ts';

// What the merged tree must pass: the task's own commands, and those that the target passes now and must go on passing.

const MOST_NEIGHBOURS = 50;

/** The board's, the plan's, and those of tasks that landed while this one worked. It may rightly outdate its own ancestors'. */
async function inheritedChecks(reader: Reader, task: TaskRecord, board: BoardRecord): Promise<ShellCheck[]> {
  const goals = task.planId ? await listTasks(reader, { planId: task.planId, key: GOAL_KEY, archived: false }) : [];
  const landed = await tasksLandedSince(reader, board.id, task.state.startedAt ?? 0, MOST_NEIGHBOURS);
  const ancestors = new Set(landed.length > 0 ? (await relativesOf(reader, task, parentsOf)).map(({ id }) => id) : []);
  const others = [...goals, ...landed.filter(({ id }) => !ancestors.has(id)).reverse()];
  return commandsOf([...board.settings.checks, ...others.flatMap(({ spec }) => spec.checks)]);
}

/** Throws `landing_failed` if the tree is red. */
export async function checkMergedTree(
  context: RunContext,
  task: TaskRecord,
  work: LandingWork,
  board: BoardRecord,
  { tip, commit }: Candidate,
): Promise<CheckResult[]> {
  const { repository, spec } = context.workspace;
  const inherited = (await inheritedChecks(context.engine.db, task, board)).filter(
    ({ shell }, index, all) => ![...work.checks, ...all.slice(0, index)].some((earlier) => earlier.shell === shell),
  );
  const checks = [...work.checks, ...inherited];
  if (checks.length === 0) return [];
  const refusal = async (what: string, output: unknown) =>
    new MusterError('landing_failed', `Merged with ${spec.target}, the work does not pass. ${what}`, {
      output,
      was_behind: !(await repository.contains(work.commit, tip)),
    });

  const results = await checkCopyOf(context, commit, checks, 'landing');
  if (results instanceof MusterError) {
    if (!Array.isArray(await checkCopyOf(context, tip, [], 'baseline')))
      throw cannotLand(`${results.message} It fails on ${spec.target} as well. Mend that, then let it try again.`);
    throw await refusal(results.message, results.details.output);
  }

  const isOwn = (index: number) => index < work.checks.length;
  const lastDoubt = results.findLastIndex(({ passed }, index) => !passed && !isOwn(index));
  const onTip = lastDoubt < 0 ? [] : await checkCopyOf(context, tip, checks.slice(0, lastDoubt + 1), 'baseline');
  const compared = results.map((result, index) =>
    result.passed || isOwn(index)
      ? result
      : { ...result, failed_on_start: !(Array.isArray(onTip) && onTip[index]?.passed) },
  );
  const broken = compared.filter(({ passed, failed_on_start }) => !passed && !failed_on_start);
  if (broken.length === 0) return compared;
  const { reasons, logs } = failedChecksText(broken, spec.target);
  throw await refusal(reasons.join(' '), logs.join('\n\n'));
}
