// The `muster schedule` commands.

import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { parseInput, suggest } from '../../contract/input.ts';
import { Plan } from '../../contract/plan.ts';
import {
  type Firing,
  NewSchedule,
  type Schedule,
  ScheduleChanges,
  type Timing,
  wallTime,
} from '../../contract/schedule.ts';
import { sentences } from '../../contract/text.ts';
import { nameKey } from '../../contract/user.ts';
import { readDocument } from '../../platform/config/document.ts';
import type { Env } from '../../platform/config/home.ts';
import { columnsOf } from './columns.ts';
import { connect } from './connection.ts';
import { answerWith, indent, oneLine, shellWord, spentText, Terminal } from './format.ts';
import { inBrackets, t } from './language.ts';
import { findBoard } from './lookup.ts';
import { dollarsFrom } from './options.ts';
import { type ChoiceOptions, choicesFrom } from './pipelines.ts';

interface Options {
  board?: string;
  json?: boolean;
}

interface Settings extends Options, ChoiceOptions {
  name?: string;
  cron?: string;
  timeZone?: string;
  plan?: string;
  template?: string;
  message?: string;
  agent?: string;
  maxCostUsd?: string;
  takeOver?: boolean;
}

const ownZone = () => new Intl.DateTimeFormat().resolvedOptions().timeZone;

const stateNames: Record<Firing['state'], string> = {
  working: t('at work', '运行中'),
  waiting: t('waits for an answer', '等待答复'),
  completed: t('completed', '已完成'),
  failed: t('failed', '失败'),
  stuck: t('stuck', '卡住了'),
  stopped: t('stopped', '已停止'),
  skipped: t('skipped', '已跳过'),
  refused: t('could not start', '无法启动'),
};

const timingText = ({ words, next_times }: Timing, zone: string) =>
  [`${words}${inBrackets(zone)}`, ...next_times.map((time) => `  ${wallTime(time, zone)}`)].join('\n');

function scheduleText(schedule: Schedule): string {
  const { name, time_zone, paused, pause_reason } = schedule;
  const head = `${oneLine(name)}${t(': ', '：')}${timingText(schedule, time_zone)}`;
  return paused ? `${head}\n${t('It is paused. ', '已暂停。')}${pause_reason ?? ''}`.trimEnd() : head;
}

function workText({ plan_yaml, template, message }: Schedule): string {
  if (message)
    return `${t('Message', '消息')}${message.agent ? ` → ${message.agent}` : ''}\n${indent(message.text, 2)}`;
  if (!template) return `${t('Plan', '计划')}\n${indent(plan_yaml?.trimEnd() ?? '', 2)}`;
  const given = Object.entries({ ...template.answers, ...template.roles }).map(([id, value]) => `  ${id}=${value}`);
  const variant = template.variant ? inBrackets(template.variant) : '';
  return [`${t('Template', '模板')} ${template.name}${variant}`, ...given].join('\n');
}

/** With `needsServer`, the person is told if nothing is there to do the work. */
async function connected(env: Env, needsServer: boolean, act: (client: Client) => Promise<number>): Promise<number> {
  const { client, owner, close } = await connect(env);
  const status = await act(client).finally(close);
  if (needsServer && !owner)
    new Terminal().warn(
      t(
        'No server is running. Schedules work only under "muster serve".',
        '没有运行中的服务器。定时任务只在 "muster serve" 下工作。',
      ),
    );
  return status;
}

async function find(client: Client, name: string, { board }: Options): Promise<Schedule> {
  if (/^schedule_[0-9a-f]{12}$/.test(name)) return client.call('getSchedule', { id: name });
  const { items } = await client.call('listSchedules', { id: (await findBoard(client, board)).id });
  const found = items.find((each) => nameKey(each.name) === nameKey(name));
  if (found) return found;
  const names = items.map((each) => each.name);
  const missing = t(`This board has no schedule "${name}".`, `这个看板没有定时任务 "${name}"。`);
  throw new MusterError('not_found', sentences(missing, names.length > 0 && suggest(name, names)));
}

const refusal = (english: string, chinese: string) => new MusterError('invalid_input', t(english, chinese));

/** A flag that is left out keeps what the schedule has. */
function workFrom(settings: Settings, known?: Schedule) {
  const { plan, template: name, message: text, agent, answer, role, variant } = settings;
  const kept = plan === undefined && name === undefined && text === undefined ? known : undefined;
  const hasChoices = !!(answer || role || variant);
  if (hasChoices && name === undefined && !kept?.template)
    throw refusal(
      '--answer, --variant and --role are for a template. Add --template.',
      '--answer、--variant 和 --role 用于模板。请加上 --template。',
    );
  if (agent && text === undefined && !kept?.message)
    throw refusal('--agent is for a message. Add --message.', '--agent 用于消息。请加上 --message。');
  if (plan !== undefined) return { plan: readDocument(plan, Plan) };
  if (text !== undefined || agent)
    return { message: { text: text ?? known?.message?.text, agent: agent ?? known?.message?.agent } };
  if (name === undefined && !hasChoices) return undefined;
  const [was, given] = [kept?.template, choicesFrom(settings)];
  return {
    template: {
      name: name ?? was?.name,
      answers: { ...was?.answers, ...given.answers },
      roles: { ...was?.roles, ...given.roles },
      variant: variant ?? was?.variant,
    },
  };
}

const capFrom = ({ maxCostUsd }: Settings) => (maxCostUsd === undefined ? undefined : dollarsFrom(maxCostUsd));

export function addSchedule(name: string, settings: Settings, env: Env): Promise<number> {
  const [{ cron, timeZone = ownZone() }, work] = [settings, workFrom(settings)];
  if (cron === undefined)
    throw refusal('Say when it runs, as in --cron "0 9 * * 1-5".', '请说明何时运行，如 --cron "0 9 * * 1-5"。');
  if (!work)
    throw refusal(
      'Say what it starts, with --plan, --template or --message.',
      '请用 --plan、--template 或 --message 说明要启动什么。',
    );
  const body = parseInput(NewSchedule, { name, cron, time_zone: timeZone, max_cost_usd: capFrom(settings), ...work });
  return connected(env, true, async (client) => {
    const schedule = await client.call('createSchedule', { id: (await findBoard(client, settings.board)).id, body });
    return answerWith(settings, schedule, scheduleText(schedule));
  });
}

export const editSchedule = (named: string, settings: Settings, env: Env) =>
  connected(env, false, async (client) => {
    const known = await find(client, named, settings);
    const { name, cron, timeZone: time_zone, takeOver: take_over } = settings;
    const given = { name, cron, time_zone, take_over, max_cost_usd: capFrom(settings), ...workFrom(settings, known) };
    if (Object.values(given).every((value) => value === undefined))
      throw refusal('Say what to change. --help lists the flags.', '请说明要修改什么。--help 会列出选项。');
    const schedule = await client.call('changeSchedule', { id: known.id, body: parseInput(ScheduleChanges, given) });
    return answerWith(settings, schedule, scheduleText(schedule));
  });

export const listSchedules = (options: Options, env: Env) =>
  connected(env, false, async (client) => {
    const { items } = await client.call('listSchedules', { id: (await findBoard(client, options.board)).id });
    const rows = items.map(({ name, words, time_zone, next_times: [next], last_firing: last, pause_reason }) => [
      oneLine(name),
      `${words}${inBrackets(time_zone)}`,
      next ? `${t('next', '下次')} ${wallTime(next, time_zone)}` : t('paused', '已暂停'),
      oneLine(pause_reason ?? (last ? `${t('last: ', '上次：')}${stateNames[last.state]}` : '')),
    ]);
    const none = t(
      'This board has no schedules. "muster schedule add" makes one.',
      '这个看板没有定时任务。用 "muster schedule add" 新建。',
    );
    return answerWith(options, { schedules: items }, columnsOf(rows).join('\n') || none);
  });

export const showSchedule = (name: string, options: Options, env: Env) =>
  connected(env, false, async (client) => {
    const schedule = await find(client, name, options);
    const { cron, owner, max_cost_usd: cap } = schedule;
    const facts = [
      ['Cron', cron],
      [t('Runs as', '运行身份'), oneLine(owner.name)],
      ...(cap === null ? [] : [[t('Cap of each firing', '每次运行的上限'), `$${cap}`]]),
    ];
    const parts = [scheduleText(schedule), columnsOf(facts).join('\n'), workText(schedule)];
    return answerWith(options, schedule, parts.join('\n\n'));
  });

export const showHistory = (name: string, options: Options & { limit?: number }, env: Env) =>
  connected(env, false, async (client) => {
    const { id, time_zone } = await find(client, name, options);
    const { items } = await client.call('listFirings', { id, query: { limit: options.limit ?? 20 } });
    const rows = items.map(({ at, due_at, state, times, task, reason, spent }) => [
      `${wallTime(at, time_zone)}${time_zone === ownZone() ? '' : inBrackets(time_zone)}`,
      `${stateNames[state]}${times > 1 ? ` ×${times}` : ''}${due_at ? '' : inBrackets(t('by hand', '手动'))}`,
      spent.tokens > 0 ? spentText(spent) : '',
      oneLine(reason ?? (task ? `#${task.number}` : '')),
    ]);
    return answerWith(
      options,
      { firings: items },
      columnsOf(rows).join('\n') || t('It has not fired yet.', '它还没有运行过。'),
    );
  });

export const runSchedule = (name: string, options: Options, env: Env) =>
  connected(env, true, async (client) => {
    const firing = await client.call('runSchedule', { id: (await find(client, name, options)).id });
    const command = `muster schedule history ${shellWord(name)}`;
    return answerWith(options, firing, t(`Started. To see how it goes: ${command}`, `已启动。查看进展：${command}`));
  });

export const switchSchedule = (route: 'pauseSchedule' | 'resumeSchedule', name: string, options: Options, env: Env) =>
  connected(env, route === 'resumeSchedule', async (client) => {
    const schedule = await client.call(route, { id: (await find(client, name, options)).id });
    return answerWith(options, schedule, scheduleText(schedule));
  });

export const deleteSchedule = (named: string, options: Options, env: Env) =>
  connected(env, false, async (client) => {
    const { id, name } = await find(client, named, options);
    await client.call('deleteSchedule', { id });
    return answerWith(options, { deleted: id }, t(`Deleted "${name}".`, `已删除 "${name}"。`));
  });

export const previewCron = (cron: string, { timeZone = ownZone(), ...options }: Settings, env: Env) =>
  connected(env, false, async (client) => {
    const timing = await client.call('previewCron', { query: { cron, time_zone: timeZone } });
    return answerWith(options, timing, timingText(timing, timeZone));
  });
