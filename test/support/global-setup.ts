// With TEST_DATABASE=postgres, every test gets a database in one cluster.
import { install } from '../../src/engine/hosts/graphile.ts';
import { startPostgres } from './postgres.js';

export default async function setup() {
  if (process.env.TEST_DATABASE !== 'postgres') return undefined;
  const postgres = await startPostgres('-c fsync=off -c max_connections=300');
  // New databases are copies of this one, which saves each test graphile-worker's migrations.
  await postgres.query('create database prepared');
  await install(new URL('/prepared', postgres.url).href);
  process.env.TEST_POSTGRES_URL = postgres.url;
  return async () => void (await postgres.remove());
}
