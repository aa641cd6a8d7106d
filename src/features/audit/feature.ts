import { ReadableStream } from 'node:stream/web';
import type { QueryOf } from '../../contract/api.ts';
import { page } from '../../contract/handlers.ts';
import type { Language } from '../../contract/language.ts';
import { render } from '../../contract/text.ts';
import type { Caller } from '../../contract/user.ts';
import type { Engine } from '../../engine/engine.ts';
import { defineFeature } from '../../engine/feature.ts';
import { auditEntries } from './entries.ts';

const ROWS_AT_ONCE = 500;
const COLUMNS = ['id', 'time', 'user_id', 'user', 'kind', 'action', 'board', 'task', 'detail'];

/** A spreadsheet would run a cell that begins like a formula, even in quotes. */
const cell = (value: string | number = '') =>
  `"${String(value)
    .replace(/^(?=\s*[=+\-@＝＋－＠])/, "'")
    .replaceAll('"', '""')}"`;
const csvLine = (values: (string | number | undefined)[]) => `${values.map(cell).join()}\r\n`;

async function* csvOf(engine: Engine, caller: Caller, filter: QueryOf<'exportAudit'>, language: Language) {
  // Without the mark, Excel does not read it as UTF-8.
  yield Buffer.from(`\uFEFF${csvLine(COLUMNS)}`);
  for (let after: number | undefined = 0; after !== undefined; ) {
    const entries = await auditEntries(engine, caller, filter, { after, limit: ROWS_AT_ONCE });
    const lines = entries.map(({ id, at, user, kind, action, board, task, detail }) =>
      csvLine([
        id,
        at,
        user?.id,
        user?.name,
        kind,
        render(action, language),
        board?.name,
        task ? `#${task.number} ${task.title}` : '',
        render(detail, language),
      ]),
    );
    yield Buffer.from(lines.join(''));
    after = entries[ROWS_AT_ONCE - 1]?.id;
  }
}

export const auditFeature = defineFeature({
  open: (engine) => ({
    routes: {
      listAudit: async ({ caller, query: { cursor = '0', limit, ...filter } }) =>
        page(
          await auditEntries(engine, caller, filter, { after: Number(cursor), limit: limit + 1 }),
          limit,
          ({ id }) => id,
        ),
      exportAudit: async ({ caller, query, language }) =>
        new Response(ReadableStream.from(csvOf(engine, caller, query, language)) as globalThis.ReadableStream, {
          headers: {
            'content-type': 'text/csv; charset=utf-8',
            'content-disposition': 'attachment; filename="muster-audit.csv"',
          },
        }),
    },
  }),
});
