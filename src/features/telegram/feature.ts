import type { Handlers } from '../../contract/handlers.ts';
import { type Notifications, noticeKinds } from '../../contract/notices.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { defineFeature } from '../../engine/feature.ts';
import { agentsFeature } from '../agents/feature.ts';
import { chatFeature } from '../chat/feature.ts';
import { noticesFeature } from '../notices/feature.ts';
import { saveSecret } from '../notices/secrets.ts';
import { proposalsFeature } from '../proposals/feature.ts';
import { settingsFeature } from '../settings/feature.ts';
import { TelegramListener } from './listener.ts';
import { say } from './phrases.ts';
import { TelegramSender } from './sender.ts';

export const telegramFeature = defineFeature({
  open(engine) {
    const [{ db }, { use }] = [engine, engine.features];
    const { proposals } = use(proposalsFeature);
    const telegram = new TelegramSender(engine, proposals);
    const listener = new TelegramListener(
      engine,
      telegram,
      use(noticesFeature).outbox,
      use(chatFeature).channels,
      use(agentsFeature).agents,
      proposals,
    );
    return {
      senders: [telegram],
      services: [{ roles: ['server'], run: (signal) => listener.run(signal) }],
      routes: notificationRoutes(engine, telegram, listener),
      async sweep({ before, isDry }) {
        const asked = db.sql.selectFrom('approvals').select('id').where('status', '=', 'pending');
        const expired = db.sql.deleteFrom('approval_messages').where('created_at', '<', before);
        if (!isDry) await expired.where('approval_id', 'not in', asked).execute();
      },
    };
  },
});

/** One form holds the settings of both the webhook and Telegram. */
function notificationRoutes(engine: Engine, telegram: TelegramSender, listener: TelegramListener): Handlers {
  const { outbox, webhook } = engine.features.use(noticesFeature);
  const { settings } = engine.features.use(settingsFeature);

  async function notifications(): Promise<Unrendered<Notifications>> {
    const { bot, problem, strangers } = listener;
    const { allowed_senders = [], events = [...noticeKinds] } = telegram.settings ?? {};
    const lacksToken = telegram.settings && !telegram.token && say.noToken;
    return {
      language: telegram.language,
      webhook: {
        is_on: webhook.isOn,
        url: webhook.settings?.url ?? '',
        events: webhook.settings?.events ?? [...noticeKinds],
        has_secret: !!webhook.secret,
        problem: webhook.obstacle ?? ((webhook.isOn && outbox.problems.get(webhook.name)) || null),
        queue: await outbox.queueOf(webhook.name),
      },
      telegram: {
        is_on: !!telegram.settings,
        allowed_senders,
        events,
        has_secret: !!telegram.token,
        bot: bot?.username ?? null,
        problem: lacksToken || (problem ?? outbox.problems.get(telegram.name) ?? null),
        queue: await outbox.queueOf(telegram.name),
        strangers: strangers.filter(({ id }) => !allowed_senders.includes(id)),
      },
    };
  }

  return {
    getNotifications: notifications,
    async changeNotifications({ body }) {
      const { secret, ...hook } = body.webhook ?? {};
      const { token, ...bot } = body.telegram ?? {};
      // It only signs and is never sent, so unlike a token it can follow the address.
      const kept = hook.url && !webhook.settings?.secret_env ? webhook.secret : undefined;
      const signWith = secret === undefined ? kept : secret;
      engine.config.change({
        language: body.language,
        webhook: body.webhook && { ...hook, ...(secret && { secret_env: null }) },
        telegram: body.telegram && { ...bot, ...(token && { token_env: null }) },
      });
      if (signWith !== undefined || body.webhook === null)
        saveSecret(engine, webhook.name, webhook.settings?.url ?? '', signWith ?? null);
      if (token !== undefined || body.telegram === null)
        saveSecret(engine, telegram.name, telegram.settings?.api_root ?? '', token ?? null);
      if (body.webhook === null) await outbox.discard(webhook.name);
      if (body.telegram === null) await outbox.discard(telegram.name);
      await outbox.followSettings();
      await settings.apply();
      return notifications();
    },
  };
}
