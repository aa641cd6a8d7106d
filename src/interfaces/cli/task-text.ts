// A task as a line of a list, and in full.

import cliTruncate from 'cli-truncate';
import type { Attachment } from '../../contract/attachment.ts';
import type { Budget } from '../../contract/budget.ts';
import { concernText } from '../../contract/receipt.ts';
import type { SubAgent } from '../../contract/sub-agent.ts';
import type { Task, Waiting } from '../../contract/task.ts';
import type { Ticket } from '../../contract/ticket.ts';
import { type Changes, changesText } from './changes-text.ts';
import { pad, widest } from './columns.ts';
import { actionName } from './event-lines.ts';
import { indent, markOf, oneLine, printable, spentText, type Terminal, untilText, waitTimes } from './format.ts';
import { colon, comma, shown, t } from './language.ts';
import { completedText, landingText, raceText, receiptText, tail } from './receipt.ts';
import { ticketText } from './ticket-text.ts';
import { word } from './words.ts';

const WIDEST_TITLE = 48;

function waitText({ reason, cause, message, since, until }: Waiting): string {
  if (until && reason === 'outage')
    return t(
      `outage ${waitTimes({ reason, since, until })}: ${message}`,
      `服务中断，${waitTimes({ reason, since, until })}：${message}`,
    );
  return until && reason === 'rate_limit' && !cause
    ? t(`rate-limited ${untilText(until)}: ${message}`, `已被限流，${untilText(until)}：${message}`)
    : message;
}

export function doing(task: Task): string {
  const { status, activity, waiting, retry_at, landing, error } = task;
  if (activity?.action === 'racing' && task.race)
    return task.race.candidates.map(({ name, outcome }) => name + colon() + word(outcome)).join(comma());
  if (activity)
    return activity.detail ? `${actionName(activity.action)}${colon()}${activity.detail}` : word(activity.action);
  if (waiting) return waitText(waiting);
  if (retry_at) return t(`waits to retry ${untilText(retry_at)}`, `等待重试，${untilText(retry_at)}`);
  if (status === 'completed') return completedText(task);
  if (status === 'ready')
    return landing.reverting
      ? t('waits to be reverted', '等待还原')
      : landing.state === 'under_way'
        ? t('in the merge queue', '在合入队列中')
        : t('starts in the next free slot', '有空闲槽位就开始');
  return status === 'failed' && error ? error.message : word(status);
}

const statusOf = ({ status, archived }: Task) =>
  archived ? t(`${status}, archived`, `${word(status)}，已归档`) : word(status);

export function taskLines(terminal: Terminal, tasks: Task[]): string[] {
  const numberWidth = widest(tasks.map(({ number }) => `#${number}`));
  const titleWidth = Math.min(WIDEST_TITLE, widest(tasks.map(({ title }) => oneLine(title))));
  const statusWidth = widest(tasks.map(statusOf));
  return tasks.map((task) => {
    const [mark, style] = markOf(task);
    const flags = new Set(task.diagnostics.map(({ rule }) => `[${word(rule)}]`));
    const note = [...flags, doing(task) === word(task.status) ? '' : doing(task)].join(' ');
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
            word(mode),
            word(status),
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
  /** Someone who works alone is shown no names. */
  isTeam: boolean;
  isOwnerGone: boolean;
  parents: Task[];
  changes: Changes | undefined;
  comments: string[];
  attached: Attachment[];
  /** The fallback models that have taken over at some time. */
  standIns: string[];
  subAgents: SubAgent[];
  ticket: Ticket | null;
  /** The flag that names the board, for the commands that are suggested. */
  where: string;
}

export function taskInFull(
  terminal: Terminal,
  task: Task,
  { parents, changes, comments, standIns, subAgents, attached, isTeam, isOwnerGone, ticket, where }: Related,
): string {
  const { verification, error } = task;
  const facts = {
    [t('Status', '状态')]: [statusOf(task), doing(task) !== word(task.status) && oneLine(doing(task))]
      .filter(Boolean)
      .join(colon()),
    [t('Owner', '负责人')]:
      isTeam &&
      (isOwnerGone
        ? t(`the admins, in place of ${task.owner.name}`, `管理员（代替 ${task.owner.name}）`)
        : task.owner.name),
    [t('Author', '创建者')]: isTeam && task.author.id !== task.owner.id && task.author.name,
    [t('Landed by', '合入者')]: isTeam && task.landed && task.landing.requested_by?.name,
    [t('Priority', '优先级')]: word(task.priority),
    [t('After', '前置任务')]: parents
      .map(({ number, title, status }) => `#${number} ${oneLine(title)} (${word(status)})`)
      .join(', '),
    [t('Agent', '智能体')]: task.agent && [task.agent, task.model].filter(Boolean).join(', '),
    [t('Fallback', '备用模型')]: task.fallback_models?.join(', '),
    [t('Took over', '曾接替')]: standIns.join(', '),
    [t('Skills', '技能')]: task.skills.join(', '),
    [t('Attempts', '尝试次数')]: task.attempts && String(task.attempts),
    [t('Spent', '花费')]: spentText(task.spent),
    [t('Budget', '预算')]: budgetText(task.budget),
    [t('Branch', '分支')]: task.branch && [task.branch, task.commit?.slice(0, 12)].filter(Boolean).join(' @ '),
    [t('Files', '文件')]:
      task.workspace ??
      (task.workspace_ref && t(`kept in git, as ${task.workspace_ref}`, `保存在 git 中：${task.workspace_ref}`)),
    Id: task.id,
  };
  const sections = {
    [t('Review this first', '请先审阅')]: task.concerns.map(concernText).map(shown).join('\n'),
    [t('Diagnostics', '诊断')]: task.diagnostics
      .map(({ severity, message }) => `${word(severity)}: ${message}`)
      .join('\n'),
    [t('Ticket', '工单')]: ticket && ticketText(ticket),
    [t('Description', '描述')]: task.description,
    [t('Command', '命令')]: task.run,
    [verification || task.status === 'completed' ? t('Receipt', '回执') : t('Checks', '检查')]: receiptText(
      task,
      where,
    ),
    [t('Race', '竞赛')]: task.race && raceText(task.number, task.race, where),
    [t('Landing', '合入')]: landingText(task, isTeam, where),
    [t('Sub-agents', '子智能体')]: subAgentLines(subAgents, null).join('\n'),
    [t('Error', '错误')]:
      error &&
      error.message !== verification?.reason &&
      // The status has said that much.
      (error.message !== doing(task) || !!error.output) &&
      `${error.message}\n${task.waiting?.cause === 'target_red' ? error.output : tail(error.output)}`,
    [t('Result', '结果')]: task.result,
    [t('Commit message', '提交说明')]: task.commit_message,
    [t('Metadata', '元数据')]: Object.keys(task.metadata).length > 0 && JSON.stringify(task.metadata, null, 2),
    [t('Changes', '改动')]: changes && changesText(task, changes, where),
    [t('Attachments', '附件')]: [...task.attachments, ...attached].map(({ name, id }) => `${name} (${id})`).join('\n'),
    [t('Comments', '评论')]: comments.join('\n\n'),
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
