// A task as a line of a list, and in full.

import cliTruncate from 'cli-truncate';
import type { Budget } from '../../contract/budget.ts';
import { concernText } from '../../contract/receipt.ts';
import type { SubAgent } from '../../contract/sub-agent.ts';
import type { Task, Waiting } from '../../contract/task.ts';
import { type Changes, changesText } from './changes-text.ts';
import { actionName } from './event-lines.ts';
import {
  indent,
  markOf,
  oneLine,
  pad,
  printable,
  spentText,
  type Terminal,
  untilText,
  waitTimes,
  widest,
} from './format.ts';
import { completedText, landingText, receiptText, tail } from './receipt.ts';

const WIDEST_TITLE = 48;

function waitText({ reason, cause, message, since, until }: Waiting): string {
  if (until && reason === 'outage') return `outage ${waitTimes({ reason, since, until })}: ${message}`;
  return until && reason === 'rate_limit' && !cause ? `rate-limited ${untilText(until)}` : message;
}

export function doing(task: Task): string {
  const { status, activity, waiting, retry_at, landing, error } = task;
  if (activity) return activity.detail ? `${actionName(activity.action)}: ${activity.detail}` : activity.action;
  if (waiting) return waitText(waiting);
  if (retry_at) return `waits to retry ${untilText(retry_at)}`;
  if (status === 'completed') return completedText(task);
  if (status === 'ready') return landing.state === 'under_way' ? 'waits to land' : 'waits for a slot';
  return status === 'failed' && error ? error.message : status;
}

const statusOf = ({ status, archived }: Task) => (archived ? `${status}, archived` : status);

export function taskLines(terminal: Terminal, tasks: Task[]): string[] {
  const numberWidth = widest(tasks.map(({ number }) => `#${number}`));
  const titleWidth = Math.min(WIDEST_TITLE, widest(tasks.map(({ title }) => oneLine(title))));
  const statusWidth = widest(tasks.map(statusOf));
  return tasks.map((task) => {
    const [mark, style] = markOf(task);
    const flags = new Set(task.diagnostics.map(({ rule }) => `[${rule.replaceAll('_', ' ')}]`));
    const note = [...flags, doing(task) === task.status ? '' : doing(task)].join(' ');
    const title = pad(cliTruncate(oneLine(task.title), titleWidth), titleWidth);
    const line = `${terminal.paint(style, mark)} ${pad(`#${task.number}`, numberWidth)}  ${title}  ${pad(statusOf(task), statusWidth)}  ${oneLine(note)}`;
    return cliTruncate(line.trimEnd(), terminal.stream.columns ?? 200);
  });
}

export const budgetText = (budget: Budget) =>
  Object.entries(budget)
    .map(([key, value]) => `${key}=${value}`)
    .join(' ');

const subAgentMarks = {
  completed: '✓',
  failed: '✗',
  cancelled: '✗',
  running: '●',
  waiting: '!',
  skipped: '○',
  pending: '○',
  queued: '○',
};

function subAgentLines(all: SubAgent[], parentId: string | null): string[] {
  return all
    .filter(({ parent_id }) => parent_id === parentId)
    .flatMap(({ id, key, mode, status, spent, waiting, error, result }) => [
      cliTruncate(
        oneLine(
          [
            `${subAgentMarks[status]} ${key}`,
            mode,
            status,
            spentText(spent),
            waiting?.message ?? error?.message ?? result,
          ]
            .filter(Boolean)
            .join(' · '),
        ),
        160,
      ),
      ...subAgentLines(all, id).map((line) => indent(line, 2)),
    ]);
}

export interface Related {
  parents: Task[];
  changes: Changes | undefined;
  comments: string[];
  subAgents: SubAgent[];
}

export function taskInFull(terminal: Terminal, task: Task, { parents, changes, comments, subAgents }: Related): string {
  const { verification, error } = task;
  const facts = {
    Status: [statusOf(task), doing(task) !== task.status && oneLine(doing(task))].filter(Boolean).join(': '),
    Priority: task.priority,
    After: parents.map(({ number, title, status }) => `#${number} ${oneLine(title)} (${status})`).join(', '),
    Agent: task.agent && [task.agent, task.model].filter(Boolean).join(', '),
    Fallback: task.fallback_models?.join(', '),
    Skills: task.skills.join(', '),
    Attempts: task.attempts && String(task.attempts),
    Spent: spentText(task.spent),
    Budget: budgetText(task.budget),
    Branch: task.branch && [task.branch, task.commit?.slice(0, 12)].filter(Boolean).join(' @ '),
    Files: task.workspace ?? (task.workspace_ref && `kept in git, as ${task.workspace_ref}`),
    Id: task.id,
  };
  const sections = {
    'Review this first': task.concerns.map(concernText).join('\n'),
    Diagnostics: task.diagnostics.map(({ severity, message }) => `${severity}: ${message}`).join('\n'),
    Description: task.description,
    Command: task.run,
    [verification || task.status === 'completed' ? 'Receipt' : 'Checks']: receiptText(task),
    Landing: landingText(task),
    'Sub-agents': subAgentLines(subAgents, null).join('\n'),
    Error:
      error &&
      error.message !== verification?.reason &&
      `${error.message}\n${task.waiting?.cause === 'target_red' ? error.output : tail(error.output)}`,
    Result: task.result,
    Metadata: Object.keys(task.metadata).length > 0 && JSON.stringify(task.metadata, null, 2),
    Changes: changes && changesText(task, changes),
    Comments: comments.join('\n\n'),
  };
  return [
    terminal.paint('bold', `#${task.number} ${oneLine(task.title)}`),
    ...Object.entries(facts).flatMap(([name, value]) =>
      value ? `${terminal.paint('dim', pad(name, 9))} ${printable(value)}` : [],
    ),
    ...Object.entries(sections).flatMap(([name, text]) =>
      text ? `\n${terminal.paint('bold', name)}\n${indent(printable(text).trim(), 2)}` : [],
    ),
  ].join('\n');
}
