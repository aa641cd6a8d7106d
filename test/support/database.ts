import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { onTestFinished } from 'vitest';

/** With this set to a server on which the tests may create databases, they run on PostgreSQL. */
const server = process.env.TEST_POSTGRES_URL;

async function administer(statement: string) {
  const client = new pg.Client(server);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** The variables that select an empty database for one test. */
export async function emptyDatabase(): Promise<{ MUSTER_DATABASE_URL?: string }> {
  if (!server) return {};
  const name = `muster_${randomUUID().replaceAll('-', '')}`;
  await administer(`create database ${name}`);
  onTestFinished(() => administer(`drop database ${name} with (force)`));
  return { MUSTER_DATABASE_URL: new URL(`/${name}`, server).href };
}
