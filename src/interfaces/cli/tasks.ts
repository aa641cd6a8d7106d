// The `muster task` commands.

import type { Board } from '../../contract/board.ts';
import { BudgetChanges, changedBudget } from '../../contract/budget.ts';
import type { Client } from '../../contract/client.ts';
import { MusterError, messageOf } from '../../contract/errors.ts';
import { choice, fields, listOf, parseInput } from '../../contract/input.ts';
import { checkText } from '../../contract/receipt.ts';
import { isStarted, NewTask, statuses, type Task } from '../../contract/task.ts';
import { verbatim } from '../../contract/text.ts';
import { canOwn } from '../../contract/user.ts';
import type { Env } from '../../platform/config/home.ts';
import { uploadFiles } from './attachments.ts';
import { type Connection, withClient } from './connection.ts';
import { answerWith, givenBoard, oneLine, printable, printJson, Terminal } from './format.ts';
import { colon, t } from './language.ts';
import { findBoard, findTask, findUserNamed, pickBoard } from './lookup.ts';
import { movedHint } from './moved-boards.ts';
import type { Move } from './options.ts';
import { RemoteClient } from './remote.ts';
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
  prove?: boolean;
  attach?: string[];
  hiddenCheck?: string[];
  hiddenFile?: string[];
  candidate?: string[];
  escalate?: boolean;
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
      throw new MusterError(
        'invalid_input',
        t(
          `Write "${word}" as key=value, such as max_cost_usd=2.`,
          `请把 "${word}" 写成 key=value，如 max_cost_usd=2。`,
        ),
      );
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
  if (client instanceof RemoteClient) return findBoard(client, named);
  const { items } = await client.call('listBoards', {});
  const picked = pickBoard(items, named);
  if (picked) return picked;
  const { suggestion } = await client.call('suggestBoard', { query: { folder: process.cwd() } });
  if (!suggestion && items.some(({ archived }) => !archived)) return findBoard(client, undefined);
  const board = await client.call('createBoard', {
    query: { reuse: true },
    // Nobody is shown the proposal here, so the history stays as scripts expect it.
    body: suggestion ? { ...suggestion, merge: undefined } : { name: t('Tasks', '任务') },
  });
  if (items.some(({ id }) => id === board.id)) {
    terminal.say(
      printable(
        t(
          `The board "${board.name}" has followed its folder to ${board.repo}.`,
          `看板“${board.name}”已随它的文件夹移到 ${board.repo}。`,
        ),
      ),
    );
    return board;
  }
  const hint = await movedHint(client, items);
  if (hint) terminal.warn(t(`${hint} --board <its name or id>`, `${hint} --board <名称或 id>`));
  const check = board.checks[0]
    ? t(
        ` Its default check is \`${checkText(board.checks[0])}\`.`,
        `它的默认检查是 \`${checkText(board.checks[0])}\`。`,
      )
    : '';
  terminal.say(
    printable(
      t(
        `Made the board "${board.name}"${board.repo ? ` for ${board.repo}` : ''}.${check}`,
        `已${board.repo ? `为 ${board.repo} ` : ''}新建看板“${board.name}”。${check}`,
      ),
    ),
  );
  return board;
}

/** Says what would keep tasks that were just started from doing what the person expects. */
export async function warnOfObstacles({ client, owner }: Connection, tasks: Task[], terminal: Terminal): Promise<void> {
  const [first] = tasks.filter(({ status }) => isStarted(status));
  if (!first) return;
  const [board, status] = [await client.call('getBoard', { id: first.board_id }), await client.call('status', {})];
  for (const { message } of (await client.call('startWarnings', { id: board.id })).items) terminal.warn(message);
  if (board.paused)
    terminal.warn(
      t(
        `The board "${board.name}" is paused. Resume it in the web app, or with: muster board set --no-paused`,
        `看板“${board.name}”已暂停。请在网页中恢复它，或运行：muster board set --no-paused`,
      ),
    );
  if (!owner)
    terminal.warn(
      t(
        'Muster is not running, so nothing works on it yet. Start it with: muster serve',
        'Muster 没有运行，所以还不会处理它。启动：muster serve',
      ),
    );
  else if (status.workers.every(({ only_plans }) => only_plans))
    terminal.warn(
      t(
        'No worker takes this board\'s tasks. "muster status" shows why.',
        '没有工作进程接手这个看板的任务。"muster status" 会说明原因。',
      ),
    );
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
  const { hiddenCheck = [], hiddenFile: files } = options;
  if (files && hiddenCheck.length === 0)
    throw new MusterError(
      'invalid_input',
      t(
        '--hidden-file is for a hidden check. Add --hidden-check with the command that runs it.',
        '--hidden-file 用于隐藏检查。请用 --hidden-check 给出运行它的命令。',
      ),
    );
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
    candidates: options.candidate,
    escalate: options.escalate,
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
        prove: options.prove,
        attachments: await uploadFiles(client, options.attach),
        checks: [
          ...(body.checks ?? board.checks),
          ...hiddenCheck.map((shell) => ({ shell, hidden: true, files })),
          ...semantic.map((statement) => ({ semantic: statement })),
        ],
      },
    });
    if (options.start)
      task = await client.call('start', { id: task.id }).catch((error) => {
        throw error instanceof MusterError
          ? new MusterError(
              error.code,
              t(
                `#${task.number} is added to the backlog, but not started. ${error.message}`,
                `#${task.number} 已加入待办，但没有启动。${error.message}`,
              ),
            )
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
    if (tasks.length === 0)
      terminal.say(
        t(
          `"${oneLine(board.name)}" has no ${options.status ? 'such ' : ''}tasks.`,
          `“${oneLine(board.name)}”没有${options.status ? '这样的' : ''}任务。`,
        ),
      );
    return 0;
  });
}

export function showTask(name: string, options: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const task = await findTask(client, name, options.board);
    if (options.json) printJson(task);
    else {
      const { id, board_id, after } = task;
      const events = await client.all('taskEvents', { id, query: { kinds: ['COMMENTED', 'FELL_BACK'] } });
      const { is_team: isTeam } = await client.call('getMe', {});
      const owner = (await client.call('listUsers', {})).items.find(({ id }) => id === task.owner.id);
      const related = {
        isTeam,
        isOwnerGone: !owner || !canOwn(owner, await client.call('getBoard', { id: board_id })),
        parents: await client.all('listTasks', { id: board_id, query: { ids: after.slice(0, 100) } }),
        changes: await client.call('listChanges', { id, query: { limit: SHOWN_FILES } }).catch((error) => {
          new Terminal().warn(
            t(`Its changes cannot be listed. ${messageOf(error)}`, `无法列出它的改动。${messageOf(error)}`),
          );
          return undefined;
        }),
        subAgents: (await client.call('taskSubAgents', { id })).items,
        where: givenBoard(options),
        ticket: (await client.call('getTicket', { id })).ticket,
        attached: (await client.call('listResultAttachments', { id })).items,
        standIns: [...new Set(events.flatMap((event) => (event.kind === 'FELL_BACK' ? event.data.model : [])))],
        comments: events.flatMap((event) =>
          event.kind === 'COMMENTED'
            ? [event.data.from ?? (isTeam && event.user?.name), event.data.shown ?? event.data.text]
                .filter(Boolean)
                .join(colon())
            : [],
        ),
      };
      const terminal = new Terminal();
      terminal.say(taskInFull(terminal, task, related));
    }
    return 0;
  });
}

export function giveTask(name: string, person: string, options: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const [{ id }, user] = [await findTask(client, name, options.board), await findUserNamed(client, person)];
    const task = await client.call('changeOwner', { id, body: { user: user.id } });
    return answerWith(
      options,
      task,
      t(`#${task.number} is now owned by ${user.name}.`, `#${task.number} 现在由 ${user.name} 负责。`),
    );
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
    const titles = new Map<string, string>();
    for (const name of names) {
      const { id, title } = await findTask(client, name, options.board);
      titles.set(id, title);
    }
    const tasks: Task[] = [];
    const refusals: string[] = [];
    for (const [id, title] of titles) {
      await client.call(command, { id, body: body as never }).then(
        (task) => tasks.push(task),
        (error) => {
          if (!(error instanceof MusterError)) throw error;
          refusals.push(
            error.details.refusal === 'needs_text'
              ? t(
                  `"${title}" is completed. To reopen it, say with --message what should change.`,
                  `“${title}”已完成。要重新打开，请用 --message 说明要改什么。`,
                )
              : error.message,
          );
        },
      );
    }
    if (tasks.length === 0) throw new MusterError('illegal_move', verbatim(refusals.join('\n')));
    report(terminal, tasks, options, names.length === 1 ? tasks[0] : { tasks });
    for (const { number, status, landing } of command === 'cancel' ? tasks : []) {
      if (status === 'completed')
        terminal.say(
          t(`#${number} is stopped, and keeps the result that it had.`, `#${number} 已停止，保留原来的结果。`),
        );
      if (landing.state === 'possible')
        terminal.say(
          t(`It will not land until you run: muster land ${number}`, `运行 muster land ${number} 之后才会合入。`),
        );
    }
    for (const refusal of refusals) console.error(printable(refusal));
    if (command !== 'block') await warnOfObstacles(connection, tasks, terminal);
    return refusals.length > 0 ? 1 : 0;
  });
}

export function commentOnTask(
  name: string,
  words: string[],
  options: Options & { attach?: string[] },
  env: Env,
): Promise<number> {
  return withClient(env, async (client) => {
    const { id, waiting } = await findTask(client, name, options.board);
    const task = await client.call('comment', {
      id,
      body: { text: words.join(' '), attachments: await uploadFiles(client, options.attach) },
    });
    if (options.json) printJson(task);
    else if (waiting?.reason === 'question')
      new Terminal().say(t(`Answered the question of #${task.number}.`, `已回答 #${task.number} 的问题。`));
    else
      new Terminal().say(
        t(
          `Commented on #${task.number}.${task.agent ? ' Its agent reads that at its next step.' : ''}`,
          `已评论 #${task.number}。${task.agent ? '智能体会在下一步读到。' : ''}`,
        ),
      );
    return 0;
  });
}
