import type { App } from '../../../app.ts';
import type { Notifications } from '../../../contract/notices.ts';
import { noticeKinds } from '../../../contract/notices.ts';
import type { integrationRoutes } from '../../../contract/routes/integrations.ts';
import { findOutsidePrograms } from '../../../features/agents/outside-programs.ts';
import { saveSecret } from '../../../features/notices/secrets.ts';
import type { Handlers } from './handler.ts';
import { onlyPage } from './handler.ts';
export function integrationHandlers({
  engine,
  agents,
  boards,
  settings,
  mcpServers,
  outbox,
  webhook,
  telegram,
  telegramListener,
}: App): Handlers<typeof integrationRoutes> {
  const boardOf = async ({ board }: { board?: string }) => (board ? boards.get(board) : undefined);
  const applied = () => settings.apply().then(() => ({}));

  function notifications(): Notifications {
    const { bot, problem, strangers } = telegramListener;
    const { allowed_senders = [], events = [...noticeKinds] } = telegram.settings ?? {};
    const lacksToken =
      telegram.settings &&
      !telegram.token &&
      'It has no token. Save one in Settings, or name its variable as "token_env".';
    return {
      webhook: {
        ...{
          is_on: webhook.isOn,
          url: webhook.settings?.url ?? '',
          events: webhook.settings?.events ?? [...noticeKinds],
        },
        ...{ has_secret: !!webhook.secret, problem: (webhook.isOn && outbox.problems.get(webhook.name)) || null },
      },
      telegram: {
        ...{
          is_on: !!telegram.settings,
          allowed_senders,
          events,
          has_secret: !!telegram.token,
          bot: bot?.username ?? null,
        },
        problem: lacksToken || (problem ?? outbox.problems.get(telegram.name) ?? null),
        strangers: strangers.filter(({ id }) => !allowed_senders.includes(id)),
      },
    };
  }

  return {
    listOutsidePrograms: async () => onlyPage(findOutsidePrograms(agents.list(), engine.env)),
    listMcpServers: async ({ query }) => ({ ...mcpServers.list(await boardOf(query)), next_cursor: null }),
    async saveMcpServer({ name, body }) {
      mcpServers.save(name, body);
      return applied();
    },
    async removeMcpServer({ name }) {
      mcpServers.save(name, null);
      return applied();
    },
    async testMcpServer({ name, query }) {
      const { problem, tools } = await mcpServers.test(name, await boardOf(query));
      return { problem, tools: tools.map(({ name }) => name) };
    },
    acceptMcpServer: ({ id, name, body }) => mcpServers.accept(id, name, body).then(() => ({})),
    getNotifications: async () => notifications(),
    async changeNotifications({ body }) {
      const { secret, ...hook } = body.webhook ?? {};
      const { token, ...bot } = body.telegram ?? {};
      engine.config.change({
        webhook: body.webhook && { ...hook, ...(secret && { secret_env: null }) },
        telegram: body.telegram && { ...bot, ...(token && { token_env: null }) },
      });
      if (secret !== undefined || body.webhook === null)
        saveSecret(engine, webhook.name, webhook.settings?.url ?? '', secret ?? null);
      if (token !== undefined || body.telegram === null)
        saveSecret(engine, telegram.name, telegram.settings?.api_root ?? '', token ?? null);
      await applied();
      return notifications();
    },
    testWebhook: async ({ http }) => ({ problem: await webhook.test(http.req.raw.signal) }),
  };
}
