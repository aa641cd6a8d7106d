// `muster restore`.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { openApp } from '../../app.ts';
import { MusterError } from '../../contract/errors.ts';
import { type Restored, restoreHome } from '../../features/backup/restore.ts';
import { isoTime } from '../../platform/clock.ts';
import { type Env, Home } from '../../platform/config/home.ts';
import { listCopies } from '../../platform/db/copies.ts';
import { tryFileLock } from '../../platform/db/sqlite.ts';
import { oneLine, pad, printable, printJson, shellWord, Terminal } from './format.ts';

const SHOWN_ITEMS = 20;

interface Options {
  list?: boolean;
  empty?: boolean;
  json?: boolean;
}

function list(home: Home, { json }: Options): number {
  const copies = listCopies(home).map(({ path, madeAt, reason }) => ({
    ...{ path, reason },
    ...{ made_at: isoTime(madeAt), bytes: statSync(path).size },
  }));
  const lines = copies.map(({ path, bytes }) => `  ${pad(basename(path), 30)} ${(bytes / 1e6).toFixed(1)} MB`);
  if (json) printJson({ copies });
  else
    new Terminal().say(
      [`${lines.length > 0 ? 'The copies' : 'There is no copy'} in ${home.backups}`, ...lines].join('\n'),
    );
  return 0;
}

function section(heading: string, items: string[]): string[] {
  const more = items.length > SHOWN_ITEMS ? [`…and ${items.length - SHOWN_ITEMS} more.`] : [];
  const lines = [...items.slice(0, SHOWN_ITEMS), ...more].map((item) => `  ${oneLine(item)}`);
  return items.length > 0 ? ['', heading, ...lines] : [];
}

function describe({ copy, kept_in, newer_branches, moved_folders, paused_boards }: Restored): string {
  return [
    copy ? `Restored ${copy}.` : 'The home has an empty database.',
    `Whatever was in its place is kept in ${kept_in}.`,
    ...section(
      'These branches are newer than the copy, and stay as they are:',
      newer_branches.map(({ board, branch }) => `${branch} (${board})`),
    ),
    ...section('The files of work that it has no record of are now in:', moved_folders),
    ...section(
      'These boards are paused, since their tasks may have been done already. Cancel those, and then go on with:',
      paused_boards.map(({ id, name }) => `muster board set --no-paused --board ${shellWord(id)}  # ${name}`),
    ),
  ].join('\n');
}

export async function restore(file: string | undefined, options: Options, env: Env): Promise<number> {
  if (env.MUSTER_DATABASE_URL)
    throw new MusterError(
      'invalid_input',
      'MUSTER_DATABASE_URL is set, and Muster keeps no copies of PostgreSQL. Restore it with its own tools, or read an export with "muster import".',
    );
  if (file && (options.list || options.empty))
    throw new MusterError(
      'invalid_input',
      `--${options.list ? 'list' : 'empty'} takes no file. Leave one of them out.`,
    );
  const home = new Home(env);
  if (options.list) return list(home, options);
  const unlock = tryFileLock(home.ownerLock);
  if (!unlock) throw new MusterError('home_in_use', `Muster is running in ${home.root}. Stop it, and then restore.`);
  const open = (home: Home) => openApp({ env, home });
  const restored = await restoreHome(env, { file, isEmpty: options.empty }, open).finally(unlock);
  const terminal = new Terminal(options.json);
  for (const note of restored.notes) terminal.warn(note);
  if (options.json) printJson(restored);
  else terminal.say(printable(describe(restored)));
  return 0;
}
