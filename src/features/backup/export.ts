import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { lstat, readdir, readlink, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { isDeepStrictEqual } from 'node:util';
import { createGzip } from 'node:zlib';
import { type Kysely, sql } from 'kysely';
import stripJsonComments from 'strip-json-comments';
import { z } from 'zod';
import { MusterError, WordedError, wordsOf } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { runningRuns } from '../../engine/runs/queries.ts';
import { Project } from '../../engine/workspaces/project.ts';
import { findWorkspace } from '../../engine/workspaces/records.ts';
import { lastPointOf } from '../../engine/workspaces/start.ts';
import { Workspace } from '../../engine/workspaces/workspace.ts';
import { parseText, readText } from '../../platform/config/document.ts';
import type { Home } from '../../platform/config/home.ts';
import type { Reader } from '../../platform/db/database.ts';
import { newId } from '../../platform/ids.ts';
import { version } from '../../platform/package-info.ts';
import { withoutLogins } from '../../platform/shell/environment.ts';
import { boardsFeature } from '../boards/feature.ts';
import { findMembers } from '../delegation/members.ts';
import { workspaceFor } from '../tasks/run-spec.ts';
import { listTasks } from '../tasks/tasks.ts';
import { FORMAT, type Header, type Item, lastingTables, rowsAtOnce } from './archive.ts';
import { say } from './phrases.ts';

/** Of the tables that have no id. */
const KEYS: Record<string, string[]> = {
  messages: ['session_id', 'seq'],
  tool_calls: ['session_id', 'seq', 'position'],

  task_parents: ['task_id', 'parent_id'],
  unsent_comments: ['task_id', 'comment_id'],
  seen_files: ['task_id', 'user_id', 'path'],
  targets: ['board_id', 'branch'],
  provider_pauses: ['provider'],
  cursors: ['name'],
  approval_messages: ['message'],
};
/** Workspaces, caches and mirrors can be made again. */
const KEPT = /^(agents|skills|examples)(\/|$)|^boards(\/board_\w+(\/(repository\.git|folder)(\/.*)?)?)?$/s;

export interface Exported {
  rows: number;
  files: number;
  notes: Text[];
}

/** Puts each unfinished task's files under a ref in its repository, from where they are restored. */
async function saveUnfinishedWork(engine: Engine, notes: Text[]): Promise<void> {
  const { db, hosts, home, env } = engine;
  const { boards } = engine.features.use(boardsFeature);
  const busy = new Set((await runningRuns(db)).map(({ spec }) => spec.workspace.id));
  for (const board of await boards.list(db)) {
    if (!hosts.isHere(board.host)) {
      notes.push(say.repositoryElsewhere({ name: board.name }));
      continue;
    }
    for (const task of await listTasks(db, { boardId: board.id, withCandidates: true })) {
      if (task.status === 'completed' || !task.spec.worktree) continue;
      const members = await findMembers(db, { task_id: task.id });
      for (const spec of [workspaceFor(task, board), ...members.map(({ run }) => run.spec.workspace)]) {
        const { start, saved, host, result = null } = (await findWorkspace(db, spec.id)) ?? {};
        const workspace = new Workspace(home.workspace(spec.id), spec, env);
        try {
          if (host !== hosts.ownId)
            await new Project(engine, spec, { signal: AbortSignal.timeout(300_000) }).need([
              saved?.commit,
              start?.commit,
              start?.upstream,
            ]);
          else if (busy.has(spec.id)) throw new WordedError(say.isRunning);
          else if (start && !start.pending && workspace.exists)
            await workspace.snapshots.takeAside(lastPointOf(start, result));
        } catch (error) {
          notes.push(say.filesMayLack({ number: task.number, title: task.spec.title, cause: wordsOf(error) }));
        }
      }
    }
  }
}

async function* rowsOf(reader: Reader): AsyncGenerator<Item> {
  const anyTables = reader.sql as unknown as Kysely<Record<string, Record<string, unknown>>>;
  for (const { name: table } of await lastingTables(reader)) {
    const order = KEYS[table] ?? ['id'];
    const most = rowsAtOnce(table);
    for (let last: Record<string, unknown> | undefined; ; ) {
      let query = order.reduce((query, key) => query.orderBy(key), anyTables.selectFrom(table).selectAll());
      const after = last;
      if (after)
        query = query.where(
          sql<boolean>`(${sql.join(order.map((key) => sql.ref(key)))}) > (${sql.join(order.map((key) => after[key]))})`,
        );
      const rows = await query.limit(most).execute();
      for (const row of rows) yield { table, row };
      last = rows[most - 1];
      if (!last) break;
    }
  }
}

/** A link is kept as a link, since an agent may have made it. */
async function* filesIn(root: string, folder: string): AsyncGenerator<Item> {
  for (const name of (await readdir(join(root, folder))).sort()) {
    const path = join(folder, name);
    const entry =
      KEPT.test(path) && !/^\.env(\.|$)/.test(name) && (await lstat(join(root, path)).catch(() => undefined));
    if (!entry) continue;
    const mode = entry.mode & 0o777;
    if (entry.isSymbolicLink()) yield { path, mode, link: await readlink(join(root, path)) };
    else if (entry.isDirectory()) {
      yield { path, mode, isFolder: true };
      yield* filesIn(root, path);
    } else if (entry.isFile()) {
      yield { path, mode };
      for await (const piece of createReadStream(join(root, path))) yield { piece: piece.toString('base64') };
    }
  }
}

/** An address loses its login and its query, and a list of arguments the value of any that is named like a key. */
function withoutKeys(key: string, value: unknown): unknown {
  if (key === 'url' && !String(value).includes('${')) return withoutLogins(String(value)).replace(/\?.*/s, '');
  if (key !== 'args' || !Array.isArray(value)) return value;
  const isNamed = (word: unknown) => /^-.*(key|token|secret|password)$/i.test(String(word));
  return value.map(String).map((word, index) => {
    const [name = ''] = word.split('=');
    if (word.includes('${')) return word;
    // As in `-e GITHUB_TOKEN=…` and `--header "Authorization: …"`.
    const [label] = /^(\w*(key|token|secret|password)=|(authorization|[\w-]*(key|token)):(?!\/\/))/i.exec(word) ?? [];
    if (label && !isNamed(value[index - 1])) return label;
    return isNamed(value[index - 1])
      ? ''
      : word.includes('=') && isNamed(name)
        ? `${name}=`
        : /^\w+:\/\//.test(word)
          ? withoutKeys('url', word)
          : word;
  });
}

/** Values that may be keys are left out. One that names a variable stays. */
function* settingsOf({ configFile, mcpFile }: Home, notes: Text[]): Generator<Item> {
  for (const [path, file] of [
    ['config.json', configFile],
    ['.mcp.json', mcpFile],
  ] as const) {
    if (!existsSync(file)) continue;
    const content = JSON.stringify(
      parseText(file, stripJsonComments(readText(file)), z.unknown()),
      (key, value) => {
        const isList = key === 'env' || key === 'headers';
        const kept = isList
          ? Object.fromEntries(Object.entries(value).filter(([, text]) => String(text).includes('${')))
          : withoutKeys(key, value);
        const lost = isList
          ? Object.keys(value).filter((name) => !Object.hasOwn(Object(kept), name))
          : isDeepStrictEqual(kept, value)
            ? []
            : [say.partOf({ key })];
        for (const name of lost) notes.push(say.leftOut({ path, name }));
        return kept;
      },
      2,
    );
    yield { path, mode: 0o600 };
    yield { piece: Buffer.from(`${content}\n`).toString('base64') };
  }
}

export async function exportHome(engine: Engine, path: string): Promise<Exported> {
  const { db, home, hosts } = engine;
  if (existsSync(path)) throw new MusterError('invalid_input', say.alreadyThere({ path }));
  const exported: Exported = { rows: 0, files: 0, notes: [] };
  await saveUnfinishedWork(engine, exported.notes);

  async function* lines(reader: Reader) {
    const applied = await reader.rows('migrations').all();
    const header: Header = {
      muster_export: FORMAT,
      version,
      home: home.root,
      host: hosts.ownId,
      migrations: applied.map(({ name }) => name),
    };
    // The files come after the rows, so they hold every commit that a row names.
    for (const part of [
      [header],
      rowsOf(reader),
      settingsOf(home, exported.notes),
      filesIn(home.root, ''),
      [{ end: true }],
    ]) {
      for await (const item of part) {
        exported.rows += Number('row' in item);
        exported.files += Number('path' in item && !item.isFolder);
        yield `${JSON.stringify(item)}\n`;
      }
    }
  }
  const draft = `${path}.${newId('part')}`;
  try {
    await db.readAtOneInstant((reader) =>
      pipeline(lines(reader), createGzip(), createWriteStream(draft, { mode: 0o600, flush: true })),
    );
    await rename(draft, path);
  } catch (error) {
    throw error instanceof MusterError
      ? error
      : new MusterError('not_writable', say.notWritten({ path, cause: wordsOf(error) }));
  } finally {
    await rm(draft, { force: true });
  }
  return exported;
}
