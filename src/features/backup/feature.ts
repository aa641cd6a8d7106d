import type { Engine } from '../../engine/engine.ts';
import { defineFeature } from '../../engine/feature.ts';
import { DAY_MS } from '../../platform/clock.ts';
import { keepCopy, listCopies } from '../../platform/db/copies.ts';
import { assertSound } from '../../platform/db/damage.ts';
import { every, WORKING } from '../../platform/services.ts';

const HOUR_MS = 3_600_000;

async function copyIfDue({ home, clock, db, events }: Engine): Promise<void> {
  // A copy that is dated far ahead was made by a clock that was wrong.
  const isRecent = (time: number) => Math.abs(clock.now() - time) < DAY_MS;
  if (listCopies(home).some(({ reason, madeAt }) => reason === 'daily' && isRecent(madeAt))) return;
  if ((await events.lastId(db)) === 0) return;
  await assertSound(home, 'full');
  await keepCopy(home, 'daily', clock.now());
}

/** Copies a SQLite database whose last copy is a day old. It looks at the end too, since a `muster run` may be over within the hour. */
export const backupFeature = defineFeature({
  open(engine) {
    const look = () => copyIfDue(engine);
    const roles = engine.db.dialect === 'sqlite' ? WORKING : [];
    return { services: [{ roles, run: every(engine, HOUR_MS, look), stop: look }] };
  },
});
