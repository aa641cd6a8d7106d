import { onlyPage } from '../../contract/handlers.ts';
import { defineFeature } from '../../engine/feature.ts';
import { systemClock } from '../../platform/clock.ts';
import { hasPrice } from '../../platform/models/usage.ts';
import { every, WORKING } from '../../platform/services.ts';
import { agentsFeature } from '../agents/feature.ts';
import { Providers } from './providers.ts';
import { Settings } from './settings.ts';

const WATCH_INTERVAL_MS = 1000;

export const settingsFeature = defineFeature({
  open(engine) {
    const { db, models, pauses, onFault } = engine;
    const { agents } = engine.features.use(agentsFeature);
    const settings = new Settings(engine, agents);
    const providers = new Providers(engine, settings, agents);
    // People edit the files in real time, whatever clock the work is on.
    const watch = every({ clock: systemClock, onFault }, WATCH_INTERVAL_MS, () => settings.apply());
    return {
      settings,
      services: [{ roles: WORKING, run: watch }],
      routes: {
        getSettings: async () => settings.view(),
        changeSettings: ({ body }) => settings.change(body).then(() => settings.view()),
        listProviders: async () => onlyPage(await providers.list()),
        addProvider: async ({ body }) => providers.add(body),
        saveProvider: ({ name, body }) => providers.save(name, body),
        removeProvider: ({ name }) => providers.remove(name).then(() => ({})),
        testProvider: ({ name, body }) => providers.test(name, body),
        async describeModel({ name, query }) {
          const model = models.describeModel(name, query.id);
          return { efforts: model.efforts, has_price: hasPrice(model), context: model.context };
        },
        resumeProvider: async ({ name }) => ({ was_paused: await db.transact((tx) => pauses.resume(tx, name)) }),
      },
    };
  },
});
