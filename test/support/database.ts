import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import { query } from './postgres.js';

/** See global-setup.ts. */
const server = process.env.TEST_POSTGRES_URL;

/** The variables that select an empty database for one test. */
export async function emptyDatabase(): Promise<{ MUSTER_DATABASE_URL?: string }> {
  if (!server) return {};
  const name = `muster_${randomUUID().replaceAll('-', '')}`;
  await query(server, `create database ${name} template prepared`);
  onTestFinished(async () => void (await query(server, `drop database ${name} with (force)`)));
  return { MUSTER_DATABASE_URL: new URL(`/${name}`, server).href };
}
