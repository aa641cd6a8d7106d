import { defineFeature } from '../../engine/feature.ts';
import { Outbox } from './outbox.ts';
import { noticeMigrations } from './tables.ts';
import { Webhook } from './webhook.ts';

export const noticesFeature = defineFeature({
  migrations: noticeMigrations,
  open(engine) {
    const [outbox, webhook] = [new Outbox(engine), new Webhook(engine)];
    return {
      outbox,
      webhook,
      senders: [webhook],
      services: [outbox],
      routes: {
        async testWebhook({ signal }) {
          const problem = await webhook.test(signal);
          if (!problem) await engine.db.transact((tx) => outbox.retry(tx, webhook.name));
          return { problem };
        },
        async retryNotices({ body }) {
          await engine.db.transact((tx) => outbox.retry(tx, body.channel));
          return {};
        },
      },
    };
  },
});
