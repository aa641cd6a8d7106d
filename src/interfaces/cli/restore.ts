// `muster restore`.

import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { openApp } from '../../app.ts';
import { MusterError } from '../../contract/errors.ts';
import { type Restored, restoreHome } from '../../features/backup/restore.ts';
import { isoTime } from '../../platform/clock.ts';
import { type Env, Home } from '../../platform/config/home.ts';
import { listCopies } from '../../platform/db/copies.ts';
import { takeHome } from './backup.ts';
import { pad } from './columns.ts';
import { oneLine, printable, printJson, shellWord, Terminal } from './format.ts';
import { t } from './language.ts';

const SHOWN_ITEMS = 20;

interface Options {
  list?: boolean;
  empty?: boolean;
  json?: boolean;
}

function list(home: Home, { json }: Options): number {
  const copies = listCopies(home).map(({ path, madeAt, reason }) => ({
    path,
    reason,
    made_at: isoTime(madeAt),
    bytes: statSync(path).size,
  }));
  const lines = copies.map(({ path, bytes }) => `  ${pad(basename(path), 30)} ${(bytes / 1e6).toFixed(1)} MB`);
  if (json) printJson({ copies });
  else
    new Terminal().say(
      [
        t(
          `${lines.length > 0 ? 'The copies' : 'There is no copy'} in ${home.backups}`,
          `${home.backups} 中${lines.length > 0 ? '的副本' : '没有副本'}`,
        ),
        ...lines,
      ].join('\n'),
    );
  return 0;
}

function section(heading: string, items: string[]): string[] {
  const more =
    items.length > SHOWN_ITEMS
      ? [t(`…and ${items.length - SHOWN_ITEMS} more.`, `…还有 ${items.length - SHOWN_ITEMS} 个。`)]
      : [];
  const lines = [...items.slice(0, SHOWN_ITEMS), ...more].map((item) => `  ${oneLine(item)}`);
  return items.length > 0 ? ['', heading, ...lines] : [];
}

function describe({ copy, kept_in, newer_branches, moved_folders, paused_boards }: Restored): string {
  return [
    copy ? t(`Restored ${copy}.`, `已恢复 ${copy}。`) : t('The home has an empty database.', '主目录现在是空数据库。'),
    t(`Whatever was in its place is kept in ${kept_in}.`, `原来的内容保存在 ${kept_in}。`),
    ...section(
      t('These branches are newer than the copy, and stay as they are:', '这些分支比副本新，保持原样：'),
      newer_branches.map(({ board, branch }) => `${branch} (${board})`),
    ),
    ...section(
      t('The files of work that it has no record of are now in:', '副本中没有记录的工作，其文件现在位于：'),
      moved_folders,
    ),
    ...section(
      t(
        'These boards are paused, since their tasks may have been done already. Cancel those, and then go on with:',
        '这些看板已暂停，因为其中的任务可能已经做过。请取消那些任务，然后继续：',
      ),
      paused_boards.map(({ id, name }) => `muster board set --no-paused --board ${shellWord(id)}  # ${name}`),
    ),
  ].join('\n');
}

export async function restore(file: string | undefined, options: Options, env: Env): Promise<number> {
  if (env.MUSTER_DATABASE_URL)
    throw new MusterError(
      'invalid_input',
      t(
        'MUSTER_DATABASE_URL is set, and Muster keeps no copies of PostgreSQL. Restore it with its own tools, or read an export with "muster import".',
        '已设置 MUSTER_DATABASE_URL，而 Muster 不为 PostgreSQL 保存副本。请用它自己的工具恢复，或用 "muster import" 读入导出文件。',
      ),
    );
  if (file && (options.list || options.empty))
    throw new MusterError(
      'invalid_input',
      t(
        `--${options.list ? 'list' : 'empty'} takes no file. Leave one of them out.`,
        `--${options.list ? 'list' : 'empty'} 不接受文件。请去掉其中一个。`,
      ),
    );
  const home = new Home(env);
  if (options.list) return list(home, options);
  const unlock = takeHome(home);
  const open = (home: Home) => openApp({ env, home });
  const restored = await restoreHome(env, { file, isEmpty: options.empty }, open).finally(unlock);
  const terminal = new Terminal(options.json);
  for (const note of restored.notes) terminal.warn(note);
  if (options.json) printJson(restored);
  else terminal.say(printable(describe(restored)));
  return 0;
}
