// `muster login`, `logout` and `token`.

import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { parseInput } from '../../contract/input.ts';
import type { Env } from '../../platform/config/home.ts';
import { Home } from '../../platform/config/home.ts';
import { columnsOf } from './columns.ts';
import { withClient } from './connection.ts';
import { answerWith, dateAndTime, Terminal } from './format.ts';
import { t } from './language.ts';
import { roleName } from './people.ts';
import { askSecret } from './prompt.ts';
import { reach, ServerUrl, TokenText } from './remote.ts';

interface Options {
  json?: boolean;
}

export async function login(address: string, options: Options, env: Env): Promise<number> {
  const url = parseInput(ServerUrl, address);
  const question = t(
    `Make a token at ${url}/account, and paste it here: `,
    `请在 ${url}/account 创建令牌，并粘贴到这里：`,
  );
  const token = parseInput(TokenText, /#token=(.*)/.exec(address)?.[1] ?? (await askSecret(question)));
  const { user } = await (await reach({ url, token }, env)).client.call('getMe', {});
  await writeFileAtomic(new Home(env).loginFile, `${JSON.stringify({ url, token })}\n`, { mode: 0o600 });
  if (env.MUSTER_URL)
    new Terminal().warn(t('MUSTER_URL is set, and comes first.', '已设置 MUSTER_URL，它会优先生效。'));
  return answerWith(
    options,
    { url, user },
    t(
      `Commands now go to ${url}, as ${user.name} (${user.role}). To use this machine again: muster logout`,
      `之后的命令会发往 ${url}，身份是 ${user.name}（${roleName(user.role)}）。要改回使用本机：muster logout`,
    ),
  );
}

export async function logout(options: Options, env: Env): Promise<number> {
  const { loginFile } = new Home(env);
  const was = existsSync(loginFile);
  await rm(loginFile, { force: true });
  if (env.MUSTER_URL)
    new Terminal().warn(t('MUSTER_URL is set, so commands still go there.', '已设置 MUSTER_URL，命令仍会发往那里。'));
  return answerWith(
    options,
    { was_logged_in: was },
    was
      ? t(
          'The token is forgotten here. It works elsewhere until you revoke it on your account page.',
          '本机已忘记该令牌。在账号页面撤销之前，它在别处仍然有效。',
        )
      : t('You were not logged in to a server.', '你没有登录任何服务器。'),
  );
}

export const listTokens = (options: Options, env: Env) =>
  withClient(env, async (client) => {
    const { items } = await client.call('listTokens', {});
    const rows = items.map(({ id, kind, name, is_current, used_at, expires_at }) => [
      id,
      kind === 'session' ? t('(a session)', '（会话）') : name,
      is_current
        ? t('in use here', '正在此处使用')
        : used_at
          ? t(`used ${dateAndTime(used_at)}`, `最近使用 ${dateAndTime(used_at)}`)
          : t('never used', '从未使用'),
      expires_at ? t(`expires ${dateAndTime(expires_at)}`, `${dateAndTime(expires_at)} 过期`) : '',
    ]);
    return answerWith(
      options,
      { tokens: items },
      columnsOf(rows).join('\n') || t('You have no tokens.', '你没有令牌。'),
    );
  });

export const addToken = (name: string, options: Options & { days?: number }, env: Env) =>
  withClient(env, async (client) => {
    const made = await client.call('createToken', { body: { name, days: options.days } });
    return answerWith(options, made, made.token);
  });

export const revokeToken = (id: string, options: Options, env: Env) =>
  withClient(env, async (client) =>
    answerWith(options, await client.call('revokeToken', { id }), t('Revoked.', '已撤销。')),
  );
