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
      routes: { testWebhook: async ({ signal }) => ({ problem: await webhook.test(signal) }) },
    };
  },
});
