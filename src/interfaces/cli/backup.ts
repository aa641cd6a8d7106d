// `muster export` and `muster import`. They open the database themselves, since the API has no way to it as a whole.

import { migrations, openApp } from '../../app.ts';
import { MusterError } from '../../contract/errors.ts';
import { type Exported, exportHome } from '../../features/backup/export.ts';
import { importHome } from '../../features/backup/import.ts';
import { type Env, Home } from '../../platform/config/home.ts';
import { openDatabase } from '../../platform/db/open.ts';
import { tryFileLock } from '../../platform/db/sqlite.ts';
import { printable, printJson, Terminal } from './format.ts';
import { t } from './language.ts';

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
    t(
      `Wrote ${result.rows} rows and ${result.files} files to ${file}. Saved keys, the token and your projects are not in it. Transcripts are, so keep it private.`,
      `已将 ${result.rows} 行数据和 ${result.files} 个文件写入 ${file}。其中没有已保存的密钥、令牌和你的项目，但有对话记录，请妥善保管。`,
    ),
  );
}

export async function importFrom(file: string, options: Options, env: Env): Promise<number> {
  const home = new Home(env);
  const unlock = takeHome(home);
  try {
    const db = await openDatabase(home, env);
    const result = await importHome(home, db, migrations, file).finally(() => db.close());
    return report(
      options,
      result,
      t(
        `Read ${result.rows} rows and ${result.files} files. Keys are not in an export: give this home its own.`,
        `已读入 ${result.rows} 行数据和 ${result.files} 个文件。导出文件不含密钥：请为这个主目录另行设置。`,
      ),
    );
  } finally {
    unlock();
  }
}

/** For a command that replaces the home's data. Returns the function that lets go of it. */
export function takeHome({ ownerLock, root }: Home): () => void {
  const unlock = tryFileLock(ownerLock);
  if (unlock) return unlock;
  throw new MusterError(
    'home_in_use',
    t(`Muster is running in ${root}. Stop it first.`, `Muster 正在 ${root} 中运行。请先停止它。`),
  );
}
