// Text for the terminal.

import { stripVTControlCharacters, styleText } from 'node:util';
import {
  defaultKey,
  hasSpent,
  isBehindAnother,
  type Spent,
  sumSpent,
  type Task,
  type Waiting,
} from '../../contract/task.ts';
import { jsonIn, type Text } from '../../contract/text.ts';
import { quoted } from '../../platform/shell/programs.ts';
import { comma, language, shown, t } from './language.ts';

type Style = Parameters<typeof styleText>[0];

/** What a model or a command wrote must not move the cursor or retitle the window. */
export function printable(text: Text | string): string {
  return stripVTControlCharacters(shown(text)).replaceAll(/[^\P{Cc}\n\t]/gu, '');
}

export function oneLine(text: Text | string): string {
  // Chinese has no space between sentences.
  return printable(text)
    .trim()
    .replaceAll(/(?<=。)\n/g, '')
    .replaceAll(/\s+/g, ' ');
}

export function indent(text: string, spaces: number): string {
  return text.replaceAll(/^(?=.)/gm, ' '.repeat(spaces));
}

/** What a command wrote, set off from Muster's own words. A long one keeps its start, where an excerpt names the failure. */
export function outputLines(output: string | undefined, most = 25): string[] {
  const lines = output?.trim() ? output.trimEnd().split('\n') : [];
  const kept = lines.length > most ? [...lines.slice(0, most - 6), '…', ...lines.slice(-5)] : lines;
  return kept.map((line) => `│ ${line.slice(0, 300)}`.trimEnd());
}

export function shellWord(word: string): string {
  return /^[\p{L}\p{N}_@%+=:,./-]+$/u.test(word) ? word : quoted(word);
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes}m${String(seconds % 60).padStart(2, '0')}s`
    : `${Math.floor(minutes / 60)}h${String(minutes % 60).padStart(2, '0')}m`;
}

export function timeOfDay(time: string): string {
  return new Date(time).toLocaleTimeString('en-GB');
}

export function untilText(time: string): string {
  const left = Date.parse(time) - Date.now();
  return t(
    `until ${timeOfDay(time)}${left > 0 ? ` (${duration(left)})` : ''}`,
    `直到 ${timeOfDay(time)}${left > 0 ? ` (${duration(left)})` : ''}`,
  );
}

/** An outage has no known end, only a next try. */
export function waitTimes({ reason, since, until }: { reason?: string; since?: string; until: string }): string {
  if (reason !== 'outage' || !since) return untilText(until);
  const isToday = new Date(since).toDateString() === new Date().toDateString();
  const start = isToday ? timeOfDay(since) : new Date(since).toLocaleString('en-GB');
  return t(`since ${start}, next try at ${timeOfDay(until)}`, `自 ${start} 起，下次尝试在 ${timeOfDay(until)}`);
}

/** A provider's pause, or a task's wait. */
export const pausedText = ({ until, ...wait }: Pick<Waiting, 'reason' | 'message' | 'since' | 'until'>) =>
  until
    ? t(
        `${wait.message} Paused ${waitTimes({ ...wait, until })}.`,
        `${wait.message}已暂停，${waitTimes({ ...wait, until })}。`,
      )
    : wait.message;

export function spentText(spent: Spent): string {
  const { tokens, cost_usd } = spent;
  const count =
    tokens > 0 &&
    t(
      `${new Intl.NumberFormat(language, { notation: 'compact' }).format(tokens)} tokens`,
      `${new Intl.NumberFormat(language, { notation: 'compact' }).format(tokens)} token`,
    );
  const cost =
    cost_usd === null ? t('cost unknown', '费用未知') : `$${cost_usd.toFixed(cost_usd > 0 && cost_usd < 0.01 ? 4 : 2)}`;
  return hasSpent(spent) ? [count, cost].filter(Boolean).join(comma()) : '';
}

export function totalSpent(tasks: Task[]): Spent {
  return sumSpent(tasks.map(({ spent }) => spent));
}

export function markOf(task: Task): [string, Style] {
  if (task.status === 'completed' && task.concerns.length > 0 && !task.landed) return ['!', 'yellow'];
  if (task.status === 'completed' && (task.landing.approved_commit || task.landing.undone)) return ['!', 'yellow'];
  if (task.landing.state === 'proposed' && task.landing.pull_request?.activity?.has_unsent) return ['!', 'yellow'];
  if (task.status === 'completed' && task.pending_checks.length > 0) return ['○', 'yellow'];
  if (task.status === 'completed') return ['✓', 'green'];
  if (task.status === 'failed' || task.status === 'cancelled') return ['✗', 'red'];
  if (task.status === 'running') return ['●', 'cyan'];
  const isCalm = !task.waiting || task.waiting.reason === 'dependency' || isBehindAnother(task.waiting.cause);
  return isCalm ? ['○', 'dim'] : ['!', 'yellow'];
}

/** Where a command talks to the person: standard output, unless that is kept for JSON. */
export class Terminal {
  readonly stream: NodeJS.WriteStream;

  constructor(json = false) {
    this.stream = json ? process.stderr : process.stdout;
  }

  get isLive(): boolean {
    return !!this.stream.isTTY && process.env.TERM !== 'dumb';
  }

  paint(style: Style, text: string): string {
    return styleText(style, text, { stream: this.stream });
  }

  say(text = ''): void {
    this.stream.write(`${text}\n`);
  }

  warn(text: Text | string): void {
    process.stderr.write(
      `${styleText('yellow', t('Warning:', '警告：'), { stream: process.stderr })}${t(' ', '')}${printable(text)}\n`,
    );
  }
}

export function printJson(value: unknown): void {
  process.stdout.write(`${jsonIn(language, value, 2)}\n`);
}

/** A command's whole answer: `value` for a program, or `text` for a person. Returns the exit status. */
export function answerWith({ json }: { json?: boolean }, value: unknown, text: string): number {
  if (json) printJson(value);
  else new Terminal().say(printable(text));
  return 0;
}

export const dateAndTime = (time: string) => new Date(time).toLocaleString('sv');

/** A task's name at the head of a line. */
export const taskLabel = ({ key, number }: Pick<Task, 'key' | 'number'>) =>
  key === defaultKey(number) ? `#${number}` : oneLine(key);

/** For a command that is suggested: the board, if the person named one. */
export const givenBoard = ({ board }: { board?: string }) => (board ? ` --board ${shellWord(board)}` : '');
