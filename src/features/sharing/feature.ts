import { defineFeature } from '../../engine/feature.ts';
import { WORKING } from '../../platform/services.ts';
import { Sharing } from './sharing.ts';
import { sharingMigrations } from './tables.ts';

export const sharingFeature = defineFeature({
  migrations: sharingMigrations,
  async open(engine) {
    const sharing = new Sharing(engine);
    // A new worker would otherwise make a first agent of its own.
    await sharing.sync();
    return {
      provides: { catchUp: sharing.sync },
      services: [{ roles: WORKING, run: (signal) => sharing.watch(signal) }],
    };
  },
});
