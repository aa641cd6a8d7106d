// Ways to spoil the database of a home that no process has open.
import { copyFileSync, readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'libsql';
import { createWorld } from './world.ts';

export const sqliteWorld = (options = {}) => createWorld({ ...options, env: { MUSTER_DATABASE_URL: undefined } });

export const copiesIn = (world) => readdirSync(join(world.home, 'backups')).filter((name) => name.endsWith('.db'));

/** Leaves all of the database in a new file. The driver keeps the old one open in this process until it is collected. */
export function settledFile({ home }): string {
  const path = join(home, 'muster.db');
  const db = new Sqlite(path);
  db.exec('pragma wal_checkpoint(truncate)');
  db.close();
  copyFileSync(path, `${path}.new`);
  for (const ending of ['', '-wal', '-shm']) rmSync(path + ending, { force: true });
  copyFileSync(`${path}.new`, path);
  rmSync(`${path}.new`);
  return path;
}

function overwrite(path: string, start: number, length: number): void {
  writeFileSync(path, readFileSync(path).fill('x', start, start + length));
}

export const damages = {
  'cut short': (path: string) => truncateSync(path, 5 * 4096),
  'cut by a few bytes': (path: string) => truncateSync(path, statSync(path).size - 10),
  'cut to 0 bytes': (path: string) => truncateSync(path, 0),
  'overwritten in the middle': (path: string) => overwrite(path, 30 * 4096, 8 * 4096),
  'overwritten at its start': (path: string) => overwrite(path, 0, 200),
  'overwritten within a row': (path: string) =>
    writeFileSync(path, readFileSync(path, 'latin1').replaceAll('"title":', '\0\0\0\0\0\0\0\0'), 'latin1'),
  missing: (path: string) => rmSync(path),
};
