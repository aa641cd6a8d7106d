import { defineFeature } from '../../engine/feature.ts';
import { boardsFeature } from '../boards/feature.ts';
import { cacheCalls } from './caches.ts';
import { Cleanup } from './cleanup.ts';

export const cleanupFeature = defineFeature({
  open(engine) {
    const cleanup = new Cleanup(engine, engine.features.use(boardsFeature).boards);
    return {
      hostCalls: cacheCalls(engine),
      services: [cleanup],
      routes: {
        collectGarbage: ({ body }) => cleanup.collect(body.dry_run, body.caches),
        clearCache: ({ id }) => cleanup.clearCache(id),
      },
    };
  },
});
