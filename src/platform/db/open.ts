import { rmSync, writeFileSync } from 'node:fs';
import { type Clock, systemClock } from '../clock.ts';
import type { Env, Home } from '../config/home.ts';
import { keepCopy } from './copies.ts';
import { assertFitToOpen, assertSound, damaged } from './damage.ts';
import type { Database } from './database.ts';
import { openSqlite } from './sqlite.ts';

export async function openDatabase(home: Home, { MUSTER_DATABASE_URL: url }: Env, clock?: Clock): Promise<Database> {
  if (url) {
    writeFileSync(home.postgresMark, '');
    return (await import('./postgres.ts')).openPostgres(url, clock);
  }
  await assertFitToOpen(home);
  rmSync(home.postgresMark, { force: true });
  return openSqlite(home.databaseFile, clock ?? systemClock, {
    damaged: (cause) => damaged(home, cause),
    async beforeUpgrade(now) {
      await assertSound(home, 'full');
      await keepCopy(home, 'upgrade', now);
    },
  });
}
