// `muster export` and `muster import`. They open the database themselves, since the API has no way to it as a whole.
import { migrations, openApp } from '../../app.ts';
import { MusterError } from '../../contract/errors.ts';
import type { Exported } from '../../features/backup/export.ts';
import { exportHome } from '../../features/backup/export.ts';
import { importHome } from '../../features/backup/import.ts';
import type { Env } from '../../platform/config/home.ts';
import { Home } from '../../platform/config/home.ts';
import { openDatabase } from '../../platform/db/open.ts';
import { tryFileLock } from '../../platform/db/sqlite.ts';
import { printable, printJson, Terminal } from './format.ts';

interface Options {
  json?: boolean;
}

function report({ json }: Options, result: Exported, text: string): number {
  const terminal = new Terminal(json);
  for (const note of result.notes) terminal.warn(note);
  if (json) printJson(result);
  else terminal.say(printable(text));
  return 0;
}

export async function exportTo(file: string, options: Options, env: Env): Promise<number> {
  const app = await openApp({ env });
  const result = await exportHome(app.engine, file).finally(app.close);
  return report(
    options,
    result,
    `Wrote ${result.rows} rows and ${result.files} files to ${file}. Saved keys, the token and your projects are not in it. Transcripts are, so keep it private.`,
  );
}

export async function importFrom(file: string, options: Options, env: Env): Promise<number> {
  const home = new Home(env);
  const unlock = tryFileLock(home.ownerLock);
  if (!unlock) throw new MusterError('home_in_use', `Muster is running in ${home.root}. Stop it, and then import.`);
  try {
    const db = await openDatabase(home, env);
    const result = await importHome(home, db, migrations, file).finally(() => db.close());
    return report(
      options,
      result,
      `Read ${result.rows} rows and ${result.files} files. Keys are not in an export: give this home its own.`,
    );
  } finally {
    unlock();
  }
}
