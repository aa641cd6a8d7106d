// `muster people` and `muster audit`.

import type { ResultOf } from '../../contract/api.ts';
import type { AuditKind } from '../../contract/audit.ts';
import { MusterError } from '../../contract/errors.ts';
import { parseInput } from '../../contract/input.ts';
import { shortened } from '../../contract/text.ts';
import type { UserRole } from '../../contract/user.ts';
import { type User, UserChanges } from '../../contract/user.ts';
import { roleWords } from '../../contract/words.ts';
import type { Env } from '../../platform/config/home.ts';
import { columnsOf } from './columns.ts';
import type { Connection } from './connection.ts';
import { USUAL_PORT, withClient } from './connection.ts';
import { answerWith, dateAndTime, oneLine, Terminal } from './format.ts';
import { t } from './language.ts';
import { findBoard, findUserNamed } from './lookup.ts';
import { dollarsFrom } from './options.ts';

interface Options {
  json?: boolean;
}

export const roleName = (role: UserRole) => t(role, roleWords[role][1]);

const linesOf = (users: User[]) =>
  columnsOf(
    users.map(({ name, role, email, daily_cost_usd: cap }) => [
      name,
      roleName(role),
      cap === null ? '' : t(`$${cap} a day`, `每天 $${cap}`),
      email ?? '',
    ]),
  ).join('\n');

export const listPeople = (options: Options, env: Env) =>
  withClient(env, async (client) => {
    const { items } = await client.call('listUsers', {});
    return answerWith(options, { users: items }, linesOf(items.filter(({ removed }) => !removed)));
  });

function showLink(link: ResultOf<'invite'>, { owner }: Connection, options: Options): number {
  const terminal = new Terminal();
  // With no server there is no port, so the link is for the one that "muster serve" tries first.
  const url = owner ? link.url : link.url.replace('http://localhost/', `http://127.0.0.1:${USUAL_PORT}/`);
  for (const warning of link.warnings) terminal.warn(warning);
  if (!owner)
    terminal.warn(
      t('Muster is not running. Start it first: muster serve', 'Muster 没有运行。请先启动它：muster serve'),
    );
  const until = dateAndTime(link.expires_at);
  return answerWith(
    options,
    { ...link, url },
    t(`This link works once, until ${until}:\n\n  ${url}`, `这个链接只能使用一次，${until} 前有效：\n\n  ${url}`),
  );
}

export const invite = (role: string, options: Options, env: Env) =>
  withClient(env, async (client, connection) =>
    showLink(await client.call('invite', { body: { role } }), connection, options),
  );

export const resetPerson = (name: string, options: Options, env: Env) =>
  withClient(env, async (client, connection) =>
    showLink(await client.call('resetUser', { id: (await findUserNamed(client, name)).id }), connection, options),
  );

export function changePerson(
  person: string,
  {
    name,
    role,
    dailyCostUsd: cap,
    ...options
  }: Options & { name?: string; role?: string; dailyCostUsd?: string | false },
  env: Env,
): Promise<number> {
  if ((name ?? role ?? cap) === undefined)
    throw new MusterError(
      'invalid_input',
      t('Say what to change, such as --role member.', '请说明要改什么，例如 --role member。'),
    );
  const body = parseInput(UserChanges, {
    name,
    role,
    ...(cap !== undefined && { daily_cost_usd: dollarsFrom(cap || '') }),
  });
  return withClient(env, async (client) => {
    const user = await client.call('changeUser', { id: (await findUserNamed(client, person)).id, body });
    const { warning } = body.role === 'member' ? await client.call('listInvitations', {}) : { warning: null };
    if (warning) new Terminal().warn(warning);
    return answerWith(options, user, linesOf([user]));
  });
}

export const removePerson = (named: string, options: Options, env: Env) =>
  withClient(env, async (client) => {
    const { id, name } = await findUserNamed(client, named);
    return answerWith(options, await client.call('removeUser', { id }), t(`${name} is removed.`, `已移除 ${name}。`));
  });

interface AuditOptions extends Options {
  person?: string;
  board?: string;
  kind?: AuditKind[];
  since?: string;
  until?: string;
  lines: number;
  csv?: boolean;
}

export const showAudit = (
  { person, board, kind: kinds, since, until, lines: limit, ...options }: AuditOptions,
  env: Env,
) =>
  withClient(env, async (client) => {
    const user = person && (await findUserNamed(client, person)).id;
    const query = { user, board: board && (await findBoard(client, board)).id, kinds, since, until };
    if (options.csv) {
      for await (const piece of (await client.call('exportAudit', { query })).body ?? []) process.stdout.write(piece);
      return 0;
    }
    const entries = (await client.call('listAudit', { query: { ...query, limit } })).items.reverse();
    const rows = entries.map(({ at, user, action, board, task, detail }) =>
      [
        dateAndTime(at),
        user.name,
        action,
        `${board?.name ?? ''}${task ? ` #${task.number}` : ''}`,
        shortened(detail, 120),
      ].map(oneLine),
    );
    return answerWith(options, { entries }, columnsOf(rows).join('\n') || t('Nothing fits.', '没有符合条件的记录。'));
  });
