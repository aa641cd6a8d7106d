import type { App } from '../../../app.ts';
import type { systemRoutes } from '../../../contract/routes/system.ts';
import { viewHosts } from '../../../engine/hosts/views.ts';
import { countQueued } from '../../../engine/runs/queries.ts';
import { isoTime } from '../../../platform/clock.ts';
import { hasPrice } from '../../../platform/models/usage.ts';
import { version } from '../../../platform/package-info.ts';
import { eventStream } from '../event-stream.ts';
import { openApiDocument } from '../openapi.ts';
import { type Handlers, onlyPage } from './handler.ts';

export function systemHandlers({ engine, worker, settings, providers, cleanup }: App): Handlers<typeof systemRoutes> {
  const { db, events, pauses, clock } = engine;
  return {
    async status() {
      const hosts = await viewHosts(engine, worker?.facts);
      const total = (figure: 'slots' | 'busy_slots') => hosts.reduce((sum, host) => sum + host[figure], 0);
      return {
        ...{ pid: process.pid, slots: total('slots'), busy_slots: total('busy_slots'), hosts, database: db.dialect },
        ...settings.health(),
        version,
        now: isoTime(clock.now()),
        queued: await countQueued(db),
        workers: hosts.filter(({ slots }) => slots > 0),
        pauses: await pauses.list(db, clock.now()),
        last_event_id: await events.lastId(),
      };
    },
    openApi: async () => openApiDocument(),
    events: ({ http, query }) => eventStream(http, engine, query.drafts ?? false),

    collectGarbage: ({ body }) => cleanup.collect(body.dry_run, body.caches),
    clearCache: ({ id }) => cleanup.clearCache(id),
    getSettings: async () => settings.view(),
    async changeSettings({ body }) {
      await settings.change(body);
      return settings.view();
    },

    listProviders: async () => onlyPage(await providers.list()),
    saveProvider: ({ name, body }) => providers.save(name, body),
    async removeProvider({ name }) {
      await providers.remove(name);
      return {};
    },
    testProvider: ({ name, body }) => providers.test(name, body),
    async describeModel({ name, query }) {
      const model = engine.models.describeModel(name, query.id);
      return { efforts: model.efforts, has_price: hasPrice(model), context: model.context };
    },
    resumeProvider: async ({ name }) => ({ was_paused: await db.transact((tx) => pauses.resume(tx, name)) }),
  };
}
