// Puts a copy in the place of a home's SQLite database. The copy is made ready in a folder of its own and moved in
// last, so a restore that is cut off can be repeated.

import { existsSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { MusterError } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { isoTime, systemClock } from '../../platform/clock.ts';
import { type Env, Home } from '../../platform/config/home.ts';
import { listCopies, timeInName, writeCopy } from '../../platform/db/copies.ts';
import { assertSound } from '../../platform/db/damage.ts';
import { DatabaseDamaged } from '../../platform/db/database.ts';
import { findDamage, NO_TABLES } from '../../platform/db/examination.ts';
import { openSqlite } from '../../platform/db/sqlite.ts';
import { type NewerWork, settleNewerWork } from './newer-work.ts';
import { say } from './phrases.ts';

export interface Restored extends NewerWork {
  /** Null for an empty database. */
  copy: string | null;
  /** Null for a file that Muster did not make. */
  made_at: string | null;
  /** The folder with what was replaced or set aside. */
  kept_in: string;
  notes: Text[];
}

/** The home as it will be. */
class Staged extends Home {
  constructor(
    env: Env,
    private readonly folder: string,
  ) {
    super(env);
  }
  override get databaseFile() {
    return join(this.folder, 'muster.db');
  }
  override get backups() {
    return join(this.folder, 'backups');
  }
}

async function problemWith(path: string): Promise<Text | undefined> {
  const cause = await findDamage(path, 'full');
  return cause === NO_TABLES ? say.noDatabase({ path }) : cause && say.damaged({ path, cause });
}

async function namedCopy(home: Home, name: string): Promise<string> {
  const path = [resolve(name), join(home.backups, name)].find((path) =>
    statSync(path, { throwIfNoEntry: false })?.isFile(),
  );
  const problem = path ? await problemWith(path) : say.noFile({ name });
  if (path && !problem) return path;
  throw new MusterError('invalid_input', say.seeCopies({ problem }));
}

async function newestSoundCopy(home: Home, notes: Text[]): Promise<string> {
  for (const { path } of listCopies(home)) {
    const problem = await problemWith(path);
    if (!problem) return path;
    notes.push(say.passedOver({ problem }));
  }
  throw new MusterError('invalid_input', say.noSoundCopy({ backups: home.backups }));
}

async function refuseIfSound(home: Home): Promise<void> {
  try {
    await assertSound(home, 'full');
  } catch (error) {
    if (error instanceof DatabaseDamaged) return;
    throw error;
  }
  throw new MusterError('invalid_input', say.nothingWrong({ databaseFile: home.databaseFile }));
}

/** The caller owns the home. With neither `file` nor `isEmpty`, a damaged database gets the newest copy that is sound. */
export async function restoreHome(
  env: Env,
  { file, isEmpty }: { file?: string; isEmpty?: boolean },
  open: (home: Home) => Promise<{ engine: Engine; close(): Promise<void> }>,
): Promise<Restored> {
  const home = new Home(env);
  const notes: Text[] = [];
  if (!file && !isEmpty) await refuseIfSound(home);
  const copy = isEmpty ? null : await (file ? namedCopy(home, file) : newestSoundCopy(home, notes));
  const madeAt = listCopies(home).find(({ path }) => path === copy)?.madeAt ?? null;

  const folder = join(home.root, '.restoring');
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { mode: 0o700 });
  try {
    const [staged, ready] = [new Staged(env, folder), join(folder, 'ready.db')];
    await (copy ? writeCopy(copy, staged.databaseFile) : openSqlite(staged.databaseFile, systemClock).close());
    const app = await open(staged);
    await mkdir(home.backups, { recursive: true, mode: 0o700 });
    const keptIn = await mkdtemp(join(home.backups, `replaced-${timeInName(Date.now())}-`));
    const newer = await settleNewerWork(app.engine, keptIn, notes).finally(app.close);
    await writeCopy(staged.databaseFile, ready);
    // A log that stayed would be written into the copy.
    for (const path of ['', '-wal', '-shm'].map((ending) => home.databaseFile + ending))
      if (existsSync(path)) await rename(path, join(keptIn, basename(path)));
    await rename(ready, home.databaseFile);
    await rm(home.damageMark, { force: true });
    return { copy, made_at: isoTime(madeAt), kept_in: keptIn, ...newer, notes };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
