// One row for each model call. It is written before the request with an estimate, so a call that a crash cuts
// off is still counted, and is settled afterwards with what the provider reported.
import type { Spent } from '../../contract/task.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { inBatches, toFlag } from '../../platform/db/schema.ts';
import { newId } from '../../platform/ids.ts';
import type { Model } from '../../platform/models/catalog.ts';
import { costOf, noUsage, type Usage } from '../../platform/models/usage.ts';
import type { Run } from '../runs/run.ts';

function usageColumns(model: Model, usage: Usage) {
  return {
    input_tokens: Math.round(usage.input),
    output_tokens: Math.round(usage.output),
    cache_read_tokens: Math.round(usage.cacheRead),
    cache_write_tokens: Math.round(usage.cacheWrite),
    cost_micros: costOf(model, usage),
    estimated: toFlag(usage.estimated),
  };
}

const toDollars = (micros: number | null) => (micros === null ? null : micros / 1e6);

export async function openCall(tx: Tx, run: Run, model: Model, estimatedInput: number): Promise<string> {
  const id = newId('call');
  const estimate = usageColumns(model, { ...noUsage, input: estimatedInput, estimated: true });
  await tx.sql
    .insertInto('model_calls')
    .values({
      id,
      account_id: run.accountId,
      session_id: run.sessionId,
      run_id: run.id,
      chat_id: run.chatId,
      model: model.name,
      started_at: tx.now,
      ...estimate,
    })
    .execute();
  return id;
}

/** Returns the cost in dollars. */
export async function settleCall(tx: Tx, id: string, model: Model, usage: Usage): Promise<number | null> {
  const settled = usageColumns(model, usage);
  await tx.sql
    .updateTable('model_calls')
    .set({ ...settled, ended_at: tx.now })
    .where('id', '=', id)
    .execute();
  return toDollars(settled.cost_micros);
}

export const nothingSpent: Spent = { tokens: 0, cost_usd: 0 };

/** One call with an unknown price makes the cost of its whole group unknown. */
export async function spentBy(
  { sql }: Reader,
  group: 'account_id' | 'chat_id' | 'run_id',
  ids: string[],
): Promise<Map<string, Spent>> {
  const spent = new Map<string, Spent>();
  for (const batch of inBatches(ids)) {
    const rows = await sql
      .selectFrom('model_calls')
      .select((select) => [
        select.ref(group).$notNull().as('id'),
        select.fn.sum<number>(select('input_tokens', '+', select.ref('output_tokens'))).as('tokens'),
        select.fn.sum<number>('cost_micros').as('micros'),
        select.fn.countAll<number>().as('calls'),
        select.fn.count<number>('cost_micros').as('priced'),
      ])
      .where(group, 'in', batch)
      .groupBy(group)
      .execute();
    for (const { id, tokens, micros, calls, priced } of rows) {
      spent.set(id, { tokens, cost_usd: toDollars(calls === priced ? micros : null) });
    }
  }
  return spent;
}
