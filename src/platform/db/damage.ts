// Finding that a home's SQLite database is lost or damaged, and saying what to do about it.
// The file is never opened here with `node:fs`: closing it would drop the locks that SQLite holds in this process.

import { existsSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { problemOf } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import type { Home } from '../config/home.ts';
import { listCopies } from './copies.ts';
import { DatabaseDamaged } from './database.ts';
import { findDamage, NO_TABLES } from './examination.ts';
import { say } from './phrases.ts';

/** Looking through this much takes about 0.1 s. */
const CHECKED_AT_EACH_START_BYTES = 16 * 1024 * 1024;
const PAGE_BYTES = 4096;

const sizeOf = (path: string) => statSync(path, { throwIfNoEntry: false })?.size;

function withRemedy(home: Home, problem: Text): DatabaseDamaged {
  const [copy] = listCopies(home);
  const remedy = copy
    ? say.restoreCopy({ time: new Date(copy.madeAt).toLocaleString('sv') })
    : say.noCopy({ backups: home.backups });
  return new DatabaseDamaged(say.unusable({ databaseFile: home.databaseFile, problem, remedy }));
}

/** Leaves a mark, so that the next start examines the file whatever its size. */
export function damaged(home: Home, cause: Text): DatabaseDamaged {
  problemOf(() => writeFileSync(home.damageMark, ''));
  return withRemedy(home, say.isDamaged({ cause }));
}

/** SQLite would make a new database in the place of one that is missing or empty, and delete its log. */
function refuseIfLost(home: Home): void {
  if (statSync(home.databaseFile, { throwIfNoEntry: false })?.isFile() === false) throw withRemedy(home, say.isNoFile);
  const [size, hasLog] = [sizeOf(home.databaseFile), !!sizeOf(`${home.databaseFile}-wal`)];
  // Until the log has been written back, it holds whatever the file's last page lacks.
  if (size && size % PAGE_BYTES !== 0 && !hasLog) throw damaged(home, say.cutShort);
  if (size) return;
  const hasBeenOpened = existsSync(home.hostIdFile) && !existsSync(home.postgresMark);
  if (!hasBeenOpened && !hasLog && listCopies(home).length === 0) return;
  throw size === 0 ? withRemedy(home, say.isEmpty) : withRemedy(home, say.isMissing);
}

export async function assertSound(home: Home, depth: 'quick' | 'full'): Promise<void> {
  refuseIfLost(home);
  const cause = sizeOf(home.databaseFile) && (await findDamage(home.databaseFile, depth));
  // A database that was cut off at its very first start has no tables yet.
  const isUnborn = cause === NO_TABLES && listCopies(home).length === 0;
  if (cause && !isUnborn) throw damaged(home, cause);
  if (depth === 'full') rmSync(home.damageMark, { force: true });
}

export async function assertFitToOpen(home: Home): Promise<void> {
  if (existsSync(home.damageMark)) return assertSound(home, 'full');
  if ((sizeOf(home.databaseFile) ?? 0) <= CHECKED_AT_EACH_START_BYTES) return assertSound(home, 'quick');
  refuseIfLost(home);
}
