// How a plan is shown while it runs: a table that redraws in a terminal, and plain lines in a pipe.

import cliTruncate from 'cli-truncate';
import { createLogUpdate } from 'log-update';
import type { EventKind, MusterEvent } from '../../contract/events.ts';
import type { Task } from '../../contract/task.ts';
import { pad, widest } from './columns.ts';
import { describeEvent } from './event-lines.ts';
import { duration, markOf, oneLine, spentText, type Terminal, taskLabel, timeOfDay, totalSpent } from './format.ts';
import { t } from './language.ts';
import { doing } from './task-text.ts';

const WIDEST_KEY = 24;
const KEPT_KINDS: EventKind[] = [
  'RUN_ENDED',
  'RUN_RECLAIMED',
  'CONFLICT',
  'MESSAGE_SENT',
  'BUDGET_LOW',
  'FELL_BACK',
  'WORK_QUESTIONED',
  'RECHECKED',
  'REVISION_DROPPED',
  'LANDING_REFUSED',
  'APPROVAL_OUTDATED',
  'LANDED',
  'LANDING_UNDONE',
  'CANDIDATE_PICKED',
  'PULL_REQUEST_ACTIVITY',
  'FEEDBACK_SENT',
  'BRANCH_REBUILT',
];

export interface Progress {
  onEvent(event: MusterEvent): void;
  show(tasks: Task[]): void;
  /** Gives the terminal to `work`. Lines that come meanwhile are printed after it. */
  aside<Result>(work: () => Promise<Result>): Promise<Result>;
  end(): void;
}

export function timeTaken({ started_at, status, status_since }: Task): string {
  if (!started_at) return '';
  return duration((status === 'running' ? Date.now() : Date.parse(status_since)) - Date.parse(started_at));
}

/** What a person would miss if it only flashed by in the table. */
function isWorthKeeping(event: MusterEvent): boolean {
  if (event.kind === 'VERIFIED') return !event.data.passed;
  if (event.kind === 'PROVIDER_PAUSED') return Date.parse(event.data.until ?? '') - Date.parse(event.at) > 5000;
  return KEPT_KINDS.includes(event.kind) || (event.kind === 'TOOL_FINISHED' && event.data.tool === 'finish');
}

function table(terminal: Terminal, tasks: Task[], keyWidth: number, startedAt: number): string {
  const { columns = 80, rows = 24 } = terminal.stream;
  const urgency = ({ status, waiting }: Task) =>
    status === 'running'
      ? 0
      : status === 'failed' || (waiting && waiting.reason !== 'dependency')
        ? 1
        : status === 'completed'
          ? 3
          : 2;
  const shown = new Set(tasks.toSorted((a, b) => urgency(a) - urgency(b)).slice(0, Math.max(1, rows - 5)));
  const lines = tasks
    .filter((task) => shown.has(task))
    .map((task) => {
      const [mark, style] = markOf(task);
      const figures = [timeTaken(task), spentText(task.spent)].filter(Boolean).join('  ');
      const room = Math.max(10, columns - keyWidth - figures.length - 7);
      const key = pad(cliTruncate(taskLabel(task), keyWidth), keyWidth);
      return `${terminal.paint(style, mark)} ${key}  ${pad(cliTruncate(oneLine(doing(task)), room), room)}  ${terminal.paint('dim', figures)}`;
    });
  const done = tasks.filter(({ status }) => status === 'completed').length;
  const hidden = tasks.length - shown.size;
  const footer = [
    t(`${done} of ${tasks.length} completed`, `已完成 ${done}/${tasks.length}`),
    hidden && t(`${hidden} not shown`, `${hidden} 个未显示`),
    duration(Date.now() - startedAt),
    spentText(totalSpent(tasks)),
    t('Ctrl-C stops', '按 Ctrl-C 停止'),
  ];
  return ['', ...lines, terminal.paint('dim', footer.filter(Boolean).join(' · '))]
    .map((line) => cliTruncate(line, columns))
    .join('\n');
}

export function showProgress(terminal: Terminal, initial: Task[]): Progress {
  const keys = new Map(initial.map((task) => [task.id, taskLabel(task)]));
  const keyWidth = Math.min(WIDEST_KEY, widest([...keys.values()]));
  const candidates = new Map(
    initial.flatMap(({ id, race }) => race?.candidates.map((each) => [each.id, { id, name: each.name }]) ?? []),
  );
  const lineFor = (event: MusterEvent) => {
    const candidate = candidates.get(event.task_id ?? '');
    const text = describeEvent(event);
    return (
      text &&
      `${terminal.paint('dim', timeOfDay(event.at))} ${pad(keys.get(candidate?.id ?? event.task_id ?? '') ?? '', keyWidth)}  ${candidate ? `[${oneLine(candidate.name)}] ` : ''}${text}`
    );
  };
  const noteCandidates = (event: MusterEvent) => {
    for (const { id, name } of event.kind === 'CANDIDATES_ENTERED' ? event.data.candidates : [])
      candidates.set(id, { id: event.task_id ?? '', name });
  };
  if (!terminal.isLive) {
    const onEvent = (event: MusterEvent) => {
      noteCandidates(event);
      const line = lineFor(event);
      if (line) terminal.say(line);
    };
    return { onEvent, show() {}, aside: (work) => work(), end() {} };
  }

  const update = createLogUpdate(terminal.stream);
  const startedAt = Date.now();
  let tasks = initial;
  let heldLines: string[] | undefined;
  const draw = () => heldLines || update(table(terminal, tasks, keyWidth, startedAt));
  const print = (lines: string[]) => {
    update.clear();
    for (const line of lines) terminal.say(line);
    draw();
  };
  const ticker = setInterval(draw, 500);
  draw();
  return {
    onEvent(event) {
      noteCandidates(event);
      const line = isWorthKeeping(event) && lineFor(event);
      if (!line) return;
      const shown = event.kind === 'MESSAGE_SENT' ? line : cliTruncate(line, (terminal.stream.columns ?? 80) * 2);
      if (heldLines) heldLines.push(shown);
      else print([shown]);
    },
    async aside(work) {
      const held: string[] = [];
      heldLines = held;
      update.clear();
      update.done();
      try {
        return await work();
      } finally {
        heldLines = undefined;
        print(held);
      }
    },
    show(latest) {
      tasks = latest;
      draw();
    },
    end() {
      clearInterval(ticker);
      update.clear();
      update.done();
    },
  };
}
