// What is printed when a plan stops: how each task ended, and what to do next.

import type { Board } from '../../contract/board.ts';
import { caveatText, concernText, resolvedText } from '../../contract/receipt.ts';
import type { Task } from '../../contract/task.ts';
import { waitName } from './event-lines.ts';
import {
  indent,
  markOf,
  oneLine,
  outputLines,
  pad,
  pausedText,
  printable,
  shellWord,
  spentText,
  type Terminal,
  totalSpent,
  widest,
} from './format.ts';
import { timeTaken } from './progress.ts';
import { completedText } from './receipt.ts';
import type { SharedCauses } from './shared-causes.ts';

const SHOWN_OUTPUT_LINES = 12;

export interface Ending {
  tasks: Task[];
  board: Board;
  target: string;
  /** Its name, when the tasks are a whole plan. */
  plan?: string;
  wasInterrupted: boolean;
  causes: SharedCauses;
}

function outcome(task: Task): string {
  const { status, waiting, attempts } = task;
  if (status === 'completed') return completedText(task);
  if (status === 'failed' && task.is_goal) return 'goal not met';
  if (status === 'failed') return `failed after ${attempts} attempt${attempts === 1 ? '' : 's'}`;
  if (waiting) return waiting.reason === 'dependency' ? 'not started' : `blocked (${waitName(waiting)})`;
  return status === 'cancelled' ? status : attempts > 0 ? 'stopped' : 'not started';
}

const changedNothing = (task: Task) =>
  task.status === 'completed' && task.commit === task.start_commit && !task.landing.result?.commit;
const quoted = (lines: string[]) => lines.map((line) => `│ ${line.slice(0, 300)}`);

/** What follows a task's number in a command, so that it works from the current folder. */
const boardFlag = ({ id, repo }: Board) => (repo === process.cwd() ? '' : ` --board ${id}`);

/** The step that ends a wait, where that is not simply to try again. */
function wayOut({ waiting, after }: Task, { tasks, board, target }: Ending): string | undefined {
  if (waiting?.cause === 'branch_checked_out')
    return `In that folder: git switch ${shellWord(target)}\nThen run this command again.`;
  if (waiting?.cause !== 'parent_reverted') return undefined;
  const undone = tasks.filter(({ landing }) => landing.undone);
  const parents = undone.filter(({ id }) => after.includes(id));
  const numbers = (parents.length > 0 ? parents : undone).map(({ number }) => number);
  return numbers.length > 0
    ? `To bring that work back: muster land ${numbers.join(' ')}${boardFlag(board)}`
    : `To see which task was taken off: muster task list${boardFlag(board)}`;
}

function explanation(task: Task, ending: Ending): string {
  const { status, error, waiting, diagnostics, verification } = task;
  if (ending.causes.taskIds.has(task.id)) return '';
  const ownFiles = verification?.caveats?.filter(({ kind }) => kind === 'uncommitted_files').map(caveatText) ?? [];
  if (status === 'completed' && !task.landed && (task.concerns.length + ownFiles.length > 0 || error))
    return [...ownFiles, ...task.concerns.slice(0, 10).map(concernText), error?.message].filter(Boolean).join('\n');
  if (status === 'completed' && task.conflicts.length > 0) return resolvedText(task.conflicts);
  if (task.landing.state === 'proposed') return task.landing.pull_request?.url ?? '';
  // With no diff to read, what the agent said is all there is.
  if (changedNothing(task) && task.agent)
    return quoted(task.result?.split('\n').slice(0, SHOWN_OUTPUT_LINES) ?? []).join('\n');
  if (waiting?.reason === 'human') return `${waiting.message}\nTo answer an agent, add to the task's "description".`;
  if (waiting?.reason === 'approval' || waiting?.reason === 'question')
    return `${waiting.message}\nAnswer it with "muster approval", or run the plan in a terminal.`;
  if (waiting?.reason === 'dependency')
    return diagnostics.find(({ rule }) => rule === 'dead_dependency')?.message ?? waiting.message;
  const step = wayOut(task, ending);
  if (step) return `${waiting?.message}\n${step}`;
  if (waiting?.cause && !waiting.until)
    return `${waiting.message}\nOnce that is mended: run this command again, or muster task unblock ${task.number}`;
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
  const [git, where] = isHere
    ? ['git', '']
    : [`git -C ${shellWord(board.repo ?? '')}`, ` --repo ${shellWord(board.repo ?? '')}`];
  const steps = results
    .slice(0, 10)
    .map(({ key, branch, workspace }) =>
      board.private_repo
        ? `The files of "${oneLine(key)}" are in ${workspace ?? `git: git clone -b ${shellWord(branch ?? '')} ${shellWord(board.private_repo)} files`}`
        : `Review:  ${git} diff ${shellWord(target)}...${shellWord(branch ?? '')}`,
    );
  if (results.length > 10) steps.push(`…and ${results.length - 10} more, listed above.`);
  if (results.some(({ after }) => after.length > 0))
    steps.push("A task's result includes the work of the tasks that it comes after.");
  for (const { number } of changed)
    steps.push(
      `#${number} has changed since you approved it, so it has not landed.`,
      `Review:  muster task diff ${number} --since-approved${boardFlag(board)}`,
    );

  const possible = board.private_repo ? [] : unlanded.filter(({ landing }) => landing.state === 'possible');
  const flagged = possible.filter(landsOnlyByName).map(({ number }) => String(number));
  const isUnmet = tasks.some(({ is_goal, status }) => is_goal && status === 'failed');
  const planWord = isUnmet || tasks.some(({ key }) => key === plan) ? undefined : plan;
  const others = possible.filter((task) => !landsOnlyByName(task)).map(({ number }) => String(number));
  const names = [...(planWord && others.length > 0 ? [shellWord(planWord)] : others), ...flagged];
  if (names.length > 0) steps.push(`Land:    muster land ${names.join(' ')}${where}`);
  if (!board.private_repo && tasks.some(({ landing }) => landing.result?.commit))
    steps.push(`Landed:  ${git} log --first-parent ${shellWord(target)}`);
  if (wasInterrupted) steps.push('Stopped. Run the same command to resume.');
  else if (tasks.some(({ status }) => status !== 'completed')) {
    steps.push(
      'Deal with the causes above, then run the same command. Completed tasks stay done, and edits to the others apply.',
    );
  }
  return steps;
}

export function printSummary(terminal: Terminal, ending: Ending): void {
  const { tasks } = ending;
  const rows = tasks.map((task) => ({
    task,
    key: oneLine(task.key),
    outcome: outcome(task),
    place: task.is_goal
      ? ''
      : changedNothing(task)
        ? 'no changes'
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
    const why = printable(explanation(task, ending));
    if (why)
      terminal.say(
        indent(why.length > 100 && firstToSay.has(why) ? `The same as for "${firstToSay.get(why)}".` : why, 4),
      );
    if (!firstToSay.has(why)) firstToSay.set(why, key);
    const isUntouched = task.waiting && ending.causes.taskIds.has(task.id);
    if (task.status !== 'completed' && task.worktree && task.workspace && !isUntouched)
      terminal.say(indent(`Its files are in ${task.workspace}`, 4));
  }
  if (ending.causes.lines.length > 0) terminal.say(`\n${printable(ending.causes.lines.join('\n'))}`);
  const counted = tasks.filter(({ is_goal }) => !is_goal);
  const done = counted.filter(({ status }) => status === 'completed').length;
  const landed = counted.filter((task) => task.landed).length;
  terminal.say(
    `\n${terminal.paint('bold', [`${done} of ${counted.length} completed`, landed > 0 && `${landed} landed`, spentText(totalSpent(tasks))].filter(Boolean).join(' · '))}`,
  );
  for (const step of nextSteps(ending)) terminal.say(step);
}
