import { basename } from 'node:path';
import { ReadableStream } from 'node:stream/web';
import type { App } from '../../../app.ts';
import { MusterError } from '../../../contract/errors.ts';
import type { workRoutes } from '../../../contract/routes/work.ts';
import { waitingMail } from '../../../engine/sessions/inbox.ts';
import { readEntries } from '../../../engine/sessions/session.ts';
import { viewCall, viewEntry } from '../../../engine/sessions/views.ts';
import { attemptsOf } from '../../../features/board/attempts.ts';
import { getTask } from '../../../features/board/tasks.ts';
import type { Wanted } from '../../../features/landing/changes.ts';
import { changesOf } from '../../../features/landing/changes.ts';
import { projectOf } from '../../../features/landing/preview.ts';
import { type Handlers, onlyPage, page } from './handler.ts';

const TRANSFER_TIMEOUT_MS = 300_000;

export function workHandlers({ engine, boards, targets }: App): Handlers<typeof workRoutes> {
  const { db, tools } = engine;

  async function compare(taskId: string, wanted: Wanted) {
    const board = await boards.inPlace((await getTask(db, taskId)).boardId);
    await targets.follow(board.id);
    const task = await getTask(db, taskId);
    return changesOf(
      engine,
      await projectOf(engine, board, task, AbortSignal.timeout(TRANSFER_TIMEOUT_MS)),
      task,
      wanted,
    );
  }

  async function mustCompare(taskId: string, wanted: Wanted) {
    const changes = await compare(taskId, wanted);
    if (!changes) throw new MusterError('not_found', 'The task has no files yet. It gets them when it starts.');
    return changes.comparison;
  }

  return {
    listAttempts: async ({ id }) => onlyPage(await attemptsOf(db, (await getTask(db, id)).id)),
    async listChanges({ id, query: { cursor = '0', limit, ...wanted } }) {
      const {
        comparison,
        commit = null,
        edited = false,
        includes = [],
        conflicts = [],
      } = (await compare(id, wanted)) ?? {};
      const files = (await comparison?.files()) ?? [];
      const total = (count: 'additions' | 'deletions') => files.reduce((sum, file) => sum + file[count], 0);
      return {
        ...page(files.slice(Number(cursor)), limit, () => Number(cursor) + limit),
        tree: comparison?.tree ?? null,
        base: comparison?.base ?? null,
        commit,
        edited,
        includes: includes.map(({ id, number, spec }) => ({ id, number, title: spec.title })),
        conflicts,
        files: files.length,
        additions: total('additions'),
        deletions: total('deletions'),
      };
    },
    getDiff: async ({ id, query: { path, old_path, ...wanted } }) =>
      (await mustCompare(id, wanted)).diffOf(old_path ? [old_path, path] : [path]),
    async downloadFile({ id, query: { path, tree }, http }) {
      const { size, content } = await (await mustCompare(id, { tree, base: tree })).read(path);
      const name = encodeURIComponent(basename(path).toWellFormed()).replaceAll(/['()*]/g, '_');
      return http.body(ReadableStream.from(content) as globalThis.ReadableStream, 200, {
        'content-type': 'application/octet-stream',
        'content-length': String(size),
        'content-disposition': `attachment; filename*=UTF-8''${name}`,
      });
    },

    async getTranscript({ id, query: { cursor = '0', limit } }) {
      const entries = await readEntries(db, id, Math.min(Number(cursor), 1e9), limit + 1);
      const { items, next_cursor } = page(entries, limit, ({ seq }) => seq + 1);
      const queued = (await waitingMail(db, id)).flatMap(({ kind, text, from = null }) =>
        kind === 'person' || kind === 'chat' ? { kind, text, from } : [],
      );
      return { items: items.map((entry) => viewEntry(entry, tools)), next_cursor, queued };
    },
    async getToolCall({ id, seq, position }) {
      const [entry] = /^\d{1,9}$/.test(seq) ? await readEntries(db, id, Number(seq), 1) : [];
      const call = entry?.calls[Number(position)];
      if (!call) throw new MusterError('not_found', `Message ${seq} of "${id}" has no call ${position}.`);
      return { ...viewCall(call, tools), input: call.input, output: call.result?.text ?? null };
    },
  };
}
