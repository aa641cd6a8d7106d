// The `muster task` commands.

import type { Board } from '../../contract/board.ts';
import { BudgetChanges, changedBudget } from '../../contract/budget.ts';
import type { Client } from '../../contract/client.ts';
import { MusterError, messageOf } from '../../contract/errors.ts';
import { choice, fields, listOf, parseInput } from '../../contract/input.ts';
import { checkText } from '../../contract/receipt.ts';
import { isStarted, NewTask, statuses, type Task } from '../../contract/task.ts';
import type { Env } from '../../platform/config/home.ts';
import { type Connection, withClient } from './connection.ts';
import { oneLine, printable, printJson, Terminal } from './format.ts';
import { findBoard, findTask, pickBoard } from './lookup.ts';
import { movedHint } from './moved-boards.ts';
import type { Move } from './options.ts';
import { budgetText, taskInFull, taskLines } from './task-text.ts';

const SHOWN_FILES = 30;

interface Options {
  board?: string;
  json?: boolean;
}

export interface AddOptions extends Options {
  description?: string;
  after?: string[];
  check?: string[] | false;
  semantic?: string[];
  verified?: boolean;
  budget?: string[];
  priority?: string;
  agent?: string;
  approve?: string[];
  skills?: string[];
  model?: string;
  fallbackModels?: string[];
  run?: string;
  triage?: boolean;
  start?: boolean;
}

/** From words such as max_cost_usd=2. With nothing after the "=", the key is removed. */
function readBudget(words: string[]): BudgetChanges {
  const entries = words.map((word) => {
    const [key, value] = word.split(/=(.*)/);
    if (value === undefined)
      throw new MusterError('invalid_input', `Write "${word}" as key=value, such as max_cost_usd=2.`);
    return [key, value === '' ? null : Number.isNaN(Number(value)) ? value : Number(value)];
  });
  return parseInput(BudgetChanges, Object.fromEntries(entries));
}

export function changeBudget(name: string, words: string[], options: Options, env: Env): Promise<number> {
  const budget = readBudget(words);
  return withClient(env, async (client) => {
    const { id, version } = await findTask(client, name, options.board);
    const task = await client.call('changeTask', { id, body: { version, budget } });
    if (options.json) printJson(task);
    else new Terminal().say(`#${task.number}: ${budgetText(task.limits)}`);
    return 0;
  });
}

export async function boardToAddTo(client: Client, named: string | undefined, terminal: Terminal): Promise<Board> {
  const { items } = await client.call('listBoards', {});
  const picked = pickBoard(items, named);
  if (picked) return picked;
  const { suggestion } = await client.call('suggestBoard', { query: { folder: process.cwd() } });
  if (!suggestion && items.some(({ archived }) => !archived)) return findBoard(client, undefined);
  const board = await client.call('createBoard', { query: { reuse: true }, body: suggestion ?? { name: 'Tasks' } });
  if (items.some(({ id }) => id === board.id)) {
    terminal.say(printable(`The board "${board.name}" has followed its folder to ${board.repo}.`));
    return board;
  }
  const hint = await movedHint(client, items);
  if (hint) terminal.warn(`${hint} --board <its name or id>`);
  const check = board.checks[0] ? ` Its default check is \`${checkText(board.checks[0])}\`.` : '';
  terminal.say(printable(`Made the board "${board.name}"${board.repo ? ` for ${board.repo}` : ''}.${check}`));
  return board;
}

/** Says what would keep tasks that were just started from doing what the person expects. */
async function warnOfObstacles({ client, owner }: Connection, tasks: Task[], terminal: Terminal): Promise<void> {
  const [first] = tasks.filter(({ status }) => isStarted(status));
  if (!first) return;
  const [board, status] = [await client.call('getBoard', { id: first.board_id }), await client.call('status', {})];
  for (const { message } of (await client.call('startWarnings', { id: board.id })).items) terminal.warn(message);
  if (board.paused)
    terminal.warn(
      `The board "${board.name}" is paused. Resume it in the web app, or with: muster board set --no-paused`,
    );
  if (!owner) terminal.warn('Muster is not running, so nothing works on it yet. Start it with: muster serve');
  else if (status.workers.every(({ only_plans }) => only_plans))
    terminal.warn('No worker takes this board\'s tasks. "muster status" shows why.');
  for (const { id, cannot_start, acp } of (await client.call('listAgents', {})).items)
    if (owner && cannot_start && tasks.some(({ agent, model }) => agent === id && (acp || !model)))
      terminal.warn(cannot_start);
}

function report(terminal: Terminal, tasks: Task[], { json }: Options, value: unknown = tasks[0]): void {
  if (json) printJson(value);
  else for (const line of taskLines(terminal, tasks)) terminal.say(line);
}

export function addTask(title: string, options: AddOptions, env: Env): Promise<number> {
  const { description, priority, agent, approve, model, run, check, semantic = [], verified } = options;
  const checks = check === false ? [] : check;
  const body = parseInput(NewTask, {
    title,
    description,
    priority,
    agent,
    approve,
    skills: options.skills,
    model,
    fallback_models: options.fallbackModels,
    run,
    checks,
    verified,
    budget: changedBudget({}, readBudget(options.budget ?? [])),
    status: options.triage ? 'triage' : 'backlog',
  });
  const terminal = new Terminal(options.json);
  return withClient(env, async (client, connection) => {
    const board = await boardToAddTo(client, options.board, terminal);
    const after: string[] = [];
    for (const name of options.after ?? []) after.push((await findTask(client, name, board.id)).id);
    let task = await client.call('createTask', {
      id: board.id,
      body: {
        ...body,
        after,
        checks: [...(body.checks ?? board.checks), ...semantic.map((statement) => ({ semantic: statement }))],
      },
    });
    if (options.start)
      task = await client.call('start', { id: task.id }).catch((error) => {
        throw error instanceof MusterError
          ? new MusterError(error.code, `#${task.number} is added to the backlog, but not started. ${error.message}`)
          : error;
      });
    report(terminal, [task], options);
    await warnOfObstacles(connection, [task], terminal);
    return 0;
  });
}

export function listTasks(options: Options & { status?: string[]; all?: boolean }, env: Env): Promise<number> {
  const flags = parseInput(fields({ '--status': listOf(choice(statuses)).optional() }), { '--status': options.status });
  const terminal = new Terminal(options.json);
  return withClient(env, async (client) => {
    const board = await findBoard(client, options.board);
    const query = { status: flags['--status'], archived: options.all ? undefined : false };
    const tasks = await client.all('listTasks', { id: board.id, query });
    report(terminal, tasks, options, { tasks });
    if (tasks.length === 0) terminal.say(`"${oneLine(board.name)}" has no ${options.status ? 'such ' : ''}tasks.`);
    return 0;
  });
}

export function showTask(name: string, options: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const task = await findTask(client, name, options.board);
    if (options.json) printJson(task);
    else {
      const { id, board_id, after } = task;
      const comments = await client.all('taskEvents', { id, query: { kinds: ['COMMENTED'] } });
      const related = {
        parents: await client.all('listTasks', { id: board_id, query: { ids: after.slice(0, 100) } }),
        changes: await client.call('listChanges', { id, query: { limit: SHOWN_FILES } }).catch((error) => {
          new Terminal().warn(`Its changes cannot be listed. ${messageOf(error)}`);
          return undefined;
        }),
        subAgents: (await client.call('taskSubAgents', { id })).items,
        comments: comments.flatMap((event) => (event.kind === 'COMMENTED' ? event.data.text : [])),
      };
      const terminal = new Terminal();
      terminal.say(taskInFull(terminal, task, related));
    }
    return 0;
  });
}

export function commandTasks(
  command: Move,
  names: string[],
  options: Options & { message?: string; strategy?: string },
  env: Env,
): Promise<number> {
  const terminal = new Terminal(options.json);
  const body = {
    ...(command === 'block' && { reason: options.message }),
    ...(command === 'cancel' && { strategy: options.strategy }),
    ...(command === 'retry' && { text: options.message }),
  };
  return withClient(env, async (client, connection) => {
    const ids = new Set<string>();
    for (const name of names) ids.add((await findTask(client, name, options.board)).id);
    const tasks: Task[] = [];
    const refusals: string[] = [];
    for (const id of ids) {
      await client.call(command, { id, body: body as never }).then(
        (task) => tasks.push(task),
        (error) => {
          if (!(error instanceof MusterError)) throw error;
          refusals.push(error.message.replace('in "text"', 'with --message'));
        },
      );
    }
    if (tasks.length === 0) throw new MusterError('illegal_move', refusals.join('\n'));
    report(terminal, tasks, options, names.length === 1 ? tasks[0] : { tasks });
    for (const { number, status } of command === 'cancel' ? tasks : [])
      if (status === 'completed') terminal.say(`#${number} is stopped, and keeps the result that it had.`);
    for (const refusal of refusals) console.error(printable(refusal));
    if (command !== 'block') await warnOfObstacles(connection, tasks, terminal);
    return refusals.length > 0 ? 1 : 0;
  });
}

export function commentOnTask(name: string, words: string[], options: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const { id } = await findTask(client, name, options.board);
    const task = await client.call('comment', { id, body: { text: words.join(' ') } });
    if (options.json) printJson(task);
    else
      new Terminal().say(`Commented on #${task.number}.${task.agent ? ' Its agent reads that at its next step.' : ''}`);
    return 0;
  });
}
