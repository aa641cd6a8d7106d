// What is printed when a plan stops: how each task ended, and what to do next.

import { existsSync } from 'node:fs';
import type { Board } from '../../contract/board.ts';
import { caveatText, concernText, resolvedText } from '../../contract/receipt.ts';
import type { Task } from '../../contract/task.ts';
import { verbatim } from '../../contract/text.ts';
import { pad, widest } from './columns.ts';
import { waitName } from './event-lines.ts';
import {
  indent,
  markOf,
  oneLine,
  outputLines,
  pausedText,
  printable,
  shellWord,
  spentText,
  type Terminal,
  taskLabel,
  totalSpent,
} from './format.ts';
import { shown, t } from './language.ts';
import { timeTaken } from './progress.ts';
import { feedbackStep } from './pull-request-text.ts';
import { completedText, pickedText } from './receipt.ts';
import type { SharedCauses } from './shared-causes.ts';
import { word } from './words.ts';

const SHOWN_OUTPUT_LINES = 12;

export interface Ending {
  tasks: Task[];
  board: Board;
  target: string;
  /** The plan's name, when the tasks are a whole plan. */
  plan?: string;
  wasInterrupted: boolean;
  causes: SharedCauses;
}

function outcome(task: Task): string {
  const { status, waiting, attempts } = task;
  if (status === 'completed') return completedText(task);
  if (status === 'failed' && task.is_goal) return t('goal not met', '目标未达成');
  if (status === 'failed')
    return t(`failed after ${attempts} attempt${attempts === 1 ? '' : 's'}`, `尝试 ${attempts} 次后失败`);
  if (waiting)
    return waiting.reason === 'dependency'
      ? t('not started', '未启动')
      : t(`blocked (${waitName(waiting)})`, `阻塞（${waitName(waiting)}）`);
  return status === 'cancelled' ? word(status) : attempts > 0 ? t('stopped', '已停止') : t('not started', '未启动');
}

const changedNothing = (task: Task) =>
  task.status === 'completed' && task.commit === task.start_commit && !task.landing.result?.commit;
const quoted = (lines: string[]) => lines.map((line) => `│ ${line.slice(0, 300)}`);

/** What follows a task's number in a command, so that it works from the current folder. */
const boardFlag = ({ id, repo }: Board) => (repo === process.cwd() ? '' : ` --board ${id}`);

/** The step that ends a wait, where that is not simply to try again. */
function wayOut({ waiting, after, number, error }: Task, { tasks, board, target }: Ending): string | undefined {
  if (error?.code === 'budget_exhausted')
    return t(
      `To see or change its own limits: muster task budget ${number}${boardFlag(board)}`,
      `查看或修改它自己的上限：muster task budget ${number}${boardFlag(board)}`,
    );
  if (waiting?.cause === 'branch_checked_out')
    return t(
      `In that folder: git switch ${shellWord(target)}\nThen run this command again.`,
      `在那个文件夹中运行：git switch ${shellWord(target)}\n然后再次运行此命令。`,
    );
  if (waiting?.cause !== 'parent_reverted') return undefined;
  const undone = tasks.filter(({ landing }) => landing.undone);
  const parents = undone.filter(({ id }) => after.includes(id));
  const numbers = (parents.length > 0 ? parents : undone).map(({ number }) => number);
  return numbers.length > 0
    ? t(
        `To bring that work back: muster land ${numbers.join(' ')}${boardFlag(board)}`,
        `找回那项工作：muster land ${numbers.join(' ')}${boardFlag(board)}`,
      )
    : t(
        `To see which task was taken off: muster task list${boardFlag(board)}`,
        `查看哪个任务被撤下了：muster task list${boardFlag(board)}`,
      );
}

function pullRequestLines(task: Task, { board }: Ending): string[] {
  const { state, pull_request } = task.landing;
  if (state !== 'proposed' || !pull_request) return [];
  return [pull_request.url, pull_request.activity?.problem ?? '', feedbackStep(task, boardFlag(board))];
}

function explanation(task: Task, ending: Ending): string {
  const { status, error, waiting, diagnostics, verification } = task;
  if (ending.causes.taskIds.has(task.id)) return '';
  const ownFiles = verification?.caveats?.filter(({ kind }) => kind === 'uncommitted_files').map(caveatText) ?? [];
  if (status === 'completed' && !task.landed && (task.concerns.length + ownFiles.length > 0 || error))
    return [...ownFiles, ...task.concerns.slice(0, 10).map(concernText), error?.message ?? '']
      .map(shown)
      .filter(Boolean)
      .join('\n');
  if (status === 'completed' && task.race?.winner) return pickedText(task.race);
  if (status === 'completed' && task.conflicts.length > 0) return shown(resolvedText(task.conflicts));
  // With no diff to read, what the agent said is all there is.
  if (changedNothing(task) && task.agent)
    return quoted(task.result?.split('\n').slice(0, SHOWN_OUTPUT_LINES) ?? []).join('\n');
  if (waiting?.cause === 'needs_pick') return waiting.message;
  if (waiting?.reason === 'human')
    return t(
      `${waiting.message}\nTo answer an agent, add to the task's "description".`,
      `${waiting.message}\n要答复智能体，请补充任务的 "description"。`,
    );
  if (waiting?.reason === 'approval' || waiting?.reason === 'question')
    return t(
      `${waiting.message}\nAnswer it with "muster approval", or run the plan in a terminal.`,
      `${waiting.message}\n请用 "muster approval" 答复，或在终端中运行该计划。`,
    );
  if (waiting?.reason === 'dependency')
    return diagnostics.find(({ rule }) => rule === 'dead_dependency')?.message ?? waiting.message;
  const step = wayOut(task, ending);
  if (step) return `${waiting?.message}\n${step}`;
  if (waiting?.cause && !waiting.until)
    return t(
      `${waiting.message}\nOnce that is mended: run this command again, or muster task unblock ${task.number}${boardFlag(ending.board)}`,
      `${waiting.message}\n解决之后：再次运行此命令，或运行 muster task unblock ${task.number}${boardFlag(ending.board)}`,
    );
  if (waiting) return pausedText(waiting);
  if (status !== 'failed' || !error) return '';
  // A failed check's output is an excerpt, which begins with what failed.
  if (error.code === 'checks_failed' && typeof error.output === 'string')
    return [error.message, ...outputLines(error.output)].join('\n');
  const output =
    typeof error.output === 'string' && error.output ? error.output.split('\n').slice(-SHOWN_OUTPUT_LINES) : [];
  return [error.message, ...quoted(output)].join('\n');
}

const landsOnlyByName = ({ concerns, landing, verification }: Task) =>
  concerns.length > 0 || !!(landing.approved_commit || landing.undone || verification?.accepted);

function nextSteps({ tasks, board, target, plan, wasInterrupted }: Ending): string[] {
  const unlanded = tasks.filter(({ landing }) => landing.state === 'possible' || landing.state === 'after_parents');
  const carried = new Set(unlanded.flatMap(({ after }) => after));
  const changed = unlanded.filter(({ landing }) => landing.approved_commit);
  const results = unlanded.filter(
    (task) => !changed.includes(task) && (!carried.has(task.id) || task.concerns.length > 0),
  );
  const isHere = board.repo === process.cwd();
  const isAway = !!board.repo && !existsSync(board.repo);
  const [git, where] = isHere
    ? ['git', '']
    : isAway
      ? ['', boardFlag(board)]
      : [`git -C ${shellWord(board.repo ?? '')}`, ` --repo ${shellWord(board.repo ?? '')}`];
  const steps = results
    .slice(0, 10)
    .map(({ key, number, branch, workspace }) =>
      isAway
        ? t(`Review:  muster task diff ${number}${where}`, `审阅：  muster task diff ${number}${where}`)
        : board.private_repo
          ? t(
              `The files of "${oneLine(key)}" are in ${workspace ?? `git: git clone -b ${shellWord(branch ?? '')} ${shellWord(board.private_repo)} files`}`,
              `"${oneLine(key)}" 的文件在 ${workspace ?? `git 中：git clone -b ${shellWord(branch ?? '')} ${shellWord(board.private_repo)} files`}`,
            )
          : t(
              `Review:  ${git} diff ${shellWord(target)}...${shellWord(branch ?? '')}`,
              `审阅：  ${git} diff ${shellWord(target)}...${shellWord(branch ?? '')}`,
            ),
    );
  if (results.length > 10)
    steps.push(t(`…and ${results.length - 10} more, listed above.`, `…还有 ${results.length - 10} 个，见上方列表。`));
  if (results.some(({ after }) => after.length > 0))
    steps.push(
      t("A task's result includes the work of the tasks that it comes after.", '任务的结果包含其前置任务的工作。'),
    );
  for (const { number } of changed)
    steps.push(
      t(
        `#${number} has changed since you approved it, so it has not landed.`,
        `#${number} 在你批准之后又有改动，因此没有合入。`,
      ),
      t(
        `Review:  muster task diff ${number} --since-approved${boardFlag(board)}`,
        `审阅：  muster task diff ${number} --since-approved${boardFlag(board)}`,
      ),
    );

  const possible = board.private_repo ? [] : unlanded.filter(({ landing }) => landing.state === 'possible');
  const flagged = possible.filter(landsOnlyByName).map(({ number }) => String(number));
  const isUnmet = tasks.some(({ is_goal, status }) => is_goal && status === 'failed');
  const planWord = isUnmet || tasks.some(({ key }) => key === plan) ? undefined : plan;
  const others = possible.filter((task) => !landsOnlyByName(task)).map(({ number }) => String(number));
  const names = [...(planWord && others.length > 0 ? [shellWord(planWord)] : others), ...flagged];
  if (names.length > 0)
    steps.push(t(`Land:    muster land ${names.join(' ')}${where}`, `合入：  muster land ${names.join(' ')}${where}`));
  if (!isAway && !board.private_repo && tasks.some(({ landing }) => landing.result?.commit))
    steps.push(
      t(
        `Landed:  ${git} log --first-parent ${shellWord(target)}`,
        `已合入：${git} log --first-parent ${shellWord(target)}`,
      ),
    );
  if (wasInterrupted) steps.push(t('Stopped. Run the same command to resume.', '已停止。再次运行同一命令即可继续。'));
  else if (tasks.some(({ status }) => status !== 'completed')) {
    const edits = t(
      ' Completed tasks stay done, and edits to the others apply.',
      '已完成的任务保持不变，对其他任务的修改会生效。',
    );
    steps.push(
      verbatim(
        t('Deal with the causes above, then run the same command.', '请先处理上面的原因，再运行同一命令。') +
          (plan ? edits : ''),
      ),
    );
  }
  return steps;
}

export function printSummary(terminal: Terminal, ending: Ending): void {
  const { tasks } = ending;
  const rows = tasks.map((task) => ({
    task,
    key: taskLabel(task),
    outcome: outcome(task),
    place:
      task.is_goal || changedNothing(task)
        ? ''
        : task.status === 'completed'
          ? [task.branch, task.commit?.slice(0, 7)].filter(Boolean).join(' @ ')
          : '',
  }));
  const width = (column: 'key' | 'outcome' | 'place') => widest(rows.map((row) => row[column]));
  const [keyWidth, outcomeWidth, placeWidth] = [width('key'), width('outcome'), width('place')];
  const firstToSay = new Map<string, string>();
  terminal.say();
  for (const { task, key, outcome, place } of rows) {
    const [mark, style] = markOf(task);
    const figures = terminal.paint('dim', [timeTaken(task), spentText(task.spent)].filter(Boolean).join('  '));
    const row = `${terminal.paint(style, mark)} ${pad(key, keyWidth)}  ${pad(outcome, outcomeWidth)}  ${pad(place, placeWidth)}`;
    const fits = widest([`${row}  ${figures}`]) <= (terminal.stream.columns ?? Infinity);
    terminal.say((fits ? `${row}  ${figures}` : `${row.trimEnd()}\n    ${figures}`).trimEnd());
    const why = printable([explanation(task, ending), ...pullRequestLines(task, ending)].filter(Boolean).join('\n'));
    if (why)
      terminal.say(
        indent(
          why.length > 100 && firstToSay.has(why)
            ? t(`The same as for "${firstToSay.get(why)}".`, `与 "${firstToSay.get(why)}" 相同。`)
            : why,
          4,
        ),
      );
    if (!firstToSay.has(why)) firstToSay.set(why, key);
    const isUntouched = task.waiting && ending.causes.taskIds.has(task.id);
    if (task.status !== 'completed' && task.worktree && task.workspace && !isUntouched)
      terminal.say(indent(t(`Its files are in ${task.workspace}`, `它的文件在 ${task.workspace}`), 4));
  }
  if (ending.causes.lines.length > 0) terminal.say(`\n${printable(ending.causes.lines.join('\n'))}`);
  const counted = tasks.filter(({ is_goal }) => !is_goal);
  const done = counted.filter(({ status }) => status === 'completed').length;
  const landed = counted.filter((task) => task.landed).length;
  terminal.say(
    `\n${terminal.paint('bold', [t(`${done} of ${counted.length} completed`, `已完成 ${done}/${counted.length}`), landed > 0 && t(`${landed} landed`, `已合入 ${landed}`), spentText(totalSpent(tasks))].filter(Boolean).join(' · '))}`,
  );
  for (const step of nextSteps(ending)) terminal.say(step);
}
