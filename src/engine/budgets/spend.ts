import { sql as raw } from 'kysely';
import type { SpendRow } from '../../contract/budget.ts';
import type { Reader } from '../../platform/db/database.ts';

const MOST_ROWS = 100;

/** By day it is in order of time, and otherwise the dearest first. */
export async function spendBy(
  { sql }: Reader,
  column: 'day' | 'task_id' | 'agent_id' | 'model',
  since: string,
  boardId?: string,
): Promise<SpendRow[]> {
  const rows = await sql
    .selectFrom('model_calls')
    .select((select) => [
      select.ref(column).as('name'),
      raw<number>`sum(input_tokens + output_tokens)`.as('tokens'),
      raw<number>`coalesce(sum(cost_micros), 0)`.as('micros'),
      select.fn.countAll<number>().as('calls'),
      select.fn.count<number>('cost_micros').as('priced'),
    ])
    .where('day', '>=', since)
    .where('ended_at', 'is not', null)
    .$if(!!boardId, (query) => query.where('board_id', '=', boardId ?? ''))
    .groupBy(column)
    .$call((query) =>
      column === 'day'
        ? query.orderBy('day')
        : query.orderBy('micros', 'desc').orderBy('tokens', 'desc').limit(MOST_ROWS),
    )
    .execute();
  return rows.map(({ name, tokens, micros, calls, priced }) => ({
    id: name ?? '',
    label: name ?? '',
    board_id: null,
    tokens,
    cost_usd: micros / 1e6,
    calls,
    unpriced_calls: calls - priced,
  }));
}
