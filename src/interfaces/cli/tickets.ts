import { MusterError } from '../../contract/errors.ts';
import { parseInput } from '../../contract/input.ts';
import { type TicketSettings, TicketUrl } from '../../contract/ticket.ts';
import type { Env } from '../../platform/config/home.ts';
import { columnsOf } from './columns.ts';
import { withClient } from './connection.ts';
import { answerWith, indent, oneLine, Terminal } from './format.ts';
import { comma, t } from './language.ts';
import { findBoard, findTask, findUserNamed } from './lookup.ts';
import { askSecret } from './prompt.ts';
import { boardToAddTo } from './tasks.ts';
import { linesOf, stateText, ticketText } from './ticket-text.ts';
import { word } from './words.ts';

interface Options {
  board?: string;
  json?: boolean;
}

export function addTicket(address: string, options: Options & { start?: boolean }, env: Env): Promise<number> {
  const url = parseInput(TicketUrl, address);
  return withClient(env, async (client) => {
    const { id } = await boardToAddTo(client, options.board, new Terminal(options.json));
    const added = await client.call('addTicket', { id, body: { url, status: options.start ? 'backlog' : undefined } });
    const { ticket, is_new } = added;
    const task = is_new && options.start ? await client.call('start', { id: added.task.id }) : added.task;
    const card = `#${task.number} ${oneLine(task.title)} (${task.archived ? t('archived', '已归档') : word(task.status)})`;
    const text = is_new
      ? linesOf(t(`${ticket.name} is now ${card}`, `${ticket.name} 已成为 ${card}`), ...ticket.notes)
      : t(`${ticket.name} has a card already: ${card}`, `${ticket.name} 已有卡片：${card}`);
    return answerWith(options, { task, ticket, is_new }, text);
  });
}

export const listTickets = (options: Options, env: Env) =>
  withClient(env, async (client) => {
    const { id } = await findBoard(client, options.board);
    const { items: tickets } = await client.call('listTickets', { id });
    const cards = new Map((await client.all('listCards', { id })).map((card) => [card.id, card]));
    const rows = tickets.flatMap((ticket) => {
      const card = cards.get(ticket.task_id);
      const state = oneLine(ticket.problem ?? stateText(ticket));
      return card ? [[`#${card.number}`, word(card.status), ticket.name, oneLine(card.title).slice(0, 48), state]] : [];
    });
    const none = t('No card of this board has a ticket.', '这个看板的卡片都没有对应的工单。');
    return answerWith(options, { tickets }, columnsOf(rows).join('\n') || none);
  });

export const showTicket = (name: string, options: Options, env: Env) =>
  withClient(env, async (client) => {
    const { id, number } = await findTask(client, name, options.board);
    // A viewer is shown what was last read.
    const found = await client
      .call('refreshTicket', { id })
      .catch((error) => (error.code === 'forbidden' ? client.call('getTicket', { id }) : Promise.reject(error)));
    const { ticket, newer } = found;
    if (!ticket) throw new MusterError('not_found', t(`#${number} has no ticket.`, `#${number} 没有对应的工单。`));
    const take = `muster ticket take ${number} ${newer?.version}`;
    const text = linesOf(
      ticketText(ticket),
      newer && `\n${indent(`${newer.title}\n\n${newer.description}`, 2)}\n`,
      newer && t(`To give the task this text: ${take}`, `让任务采用这些内容：${take}`),
    );
    return answerWith(options, found, text);
  });

export const takeText = (name: string, version: string, options: Options, env: Env) =>
  withClient(env, async (client) => {
    const { id, number } = await findTask(client, name, options.board);
    const taken = await client.call('takeTicketText', { id, body: { version } });
    const done = t(`#${number} has its ticket's new text.`, `#${number} 已采用工单的新内容。`);
    return answerWith(options, taken, linesOf(done, ...(taken.ticket?.notes ?? [])));
  });

function lookText({ tracker, label, found, left, problem }: TicketSettings['looks'][number]): string {
  const name = tracker === 'linear' ? t(`"${label}" in Linear`, `“${label}”（Linear）`) : t(`"${label}"`, `“${label}”`);
  if (problem) return t(`The label ${name}: ${problem}`, `标签${name}：${problem}`);
  return linesOf(
    t(
      `The label ${name} is on ${found} open ticket${found === 1 ? '' : 's'}.`,
      `有 ${found} 个未关闭的工单带有标签${name}。`,
    ),
    left > 0 &&
      t(
        `${left} of the older ones got no card. To take the next: muster ticket look --more`,
        `其中较早的 ${left} 个还没有卡片。接收下一批：muster ticket look --more`,
      ),
  );
}

/** A label that could not be read is a failure. */
function answerWithSettings(options: Options, settings: TicketSettings): number {
  const { label, linear_label, linear_team, trusts_writers, trusted, owner, looks } = settings;
  const writers = trusts_writers ? [t('people who can write to the repository', '对仓库有写权限的人')] : [];
  const who = [...writers, ...trusted].join(comma());
  const text = linesOf(
    !label && !linear_label && t('This board follows no label.', '这个看板没有跟踪任何标签。'),
    ...looks.map(lookText),
    linear_team && t(`Its team in Linear is ${linear_team}.`, `它的 Linear 团队是 ${linear_team}。`),
    who
      ? t(
          `Tickets start by themselves, for ${owner?.name}, if they are by: ${who}`,
          `这些人的工单会以 ${owner?.name} 的名义自动启动：${who}`,
        )
      : t('Every ticket waits in triage.', '所有工单都会在待梳理中等待。'),
  );
  answerWith(options, settings, text);
  return Number(looks.some(({ problem }) => problem));
}

interface FollowOptions extends Options {
  label?: string;
  linearTeam?: string;
  linearLabel?: string;
  trustWriters?: boolean;
  trust?: string[];
  owner?: string;
}

export const follow = (options: FollowOptions, env: Env) =>
  withClient(env, async (client) => {
    const { id } = await findBoard(client, options.board);
    const orNull = (given: string | undefined) => (given === '' ? null : given);
    const body = {
      label: orNull(options.label),
      linear_team: orNull(options.linearTeam),
      linear_label: orNull(options.linearLabel),
      trusts_writers: options.trustWriters,
      trusted: options.trust,
      owner: options.owner === undefined ? undefined : (await findUserNamed(client, options.owner)).id,
    };
    const settings = Object.values(body).some((value) => value !== undefined)
      ? await client.call('changeTicketSettings', { id, body })
      : await client.call('getTicketSettings', { id });
    return answerWithSettings(options, settings);
  });

export const look = (options: Options & { more?: boolean }, env: Env) =>
  withClient(env, async (client) => {
    const { id } = await findBoard(client, options.board);
    return answerWithSettings(options, await client.call('lookForTickets', { id, body: { more: options.more } }));
  });

export async function setLinear(options: Options & { keyEnv?: string; url?: string; remove?: boolean }, env: Env) {
  const { keyEnv: api_key_env, url, remove } = options;
  const typed = api_key_env || remove ? '' : await askSecret(t('API key for Linear: ', 'Linear 的 API 密钥：'));
  return withClient(env, async (client) => {
    if (remove)
      return answerWith(
        options,
        await client.call('removeLinear', {}),
        t('Linear is disconnected.', '已断开 Linear。'),
      );
    const saved = await client.call('saveLinear', { body: { url, api_key_env, api_key: typed.trim() || undefined } });
    const next = 'muster ticket follow --linear-team KEY';
    const text = t(
      `Linear is connected, to ${saved.workspace}. To give a board its team: ${next}`,
      `已连接 Linear 工作区 ${saved.workspace}。为看板指定团队：${next}`,
    );
    return answerWith(options, saved, text);
  });
}
