import { type Clock, systemClock } from '../clock.ts';
import type { Env, Home } from '../config/home.ts';
import type { Database } from './database.ts';
import { openSqlite } from './sqlite.ts';

export async function openDatabase(home: Home, { MUSTER_DATABASE_URL: url }: Env, clock?: Clock): Promise<Database> {
  if (url) return (await import('./postgres.ts')).openPostgres(url, clock);
  return openSqlite(home.databaseFile, clock ?? systemClock);
}
