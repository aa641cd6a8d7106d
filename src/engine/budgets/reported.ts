import type { Exhaustion } from '../../contract/budget.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import type { Model } from '../../platform/models/catalog.ts';
import { noUsage } from '../../platform/models/usage.ts';
import type { Engine } from '../engine.ts';
import type { RunContext } from '../runs/context.ts';
import type { Run } from '../runs/run.ts';
import type { OutsideSession } from '../sessions/entry.ts';
import { openCall } from './ledger.ts';
import { capsOn, stopFor, waitForBudget } from './limits.ts';
import { readingOf } from './reserve.ts';
// An outside agent makes its own model calls, so nothing can be reserved. Muster counts what it reports, and stops it at a cap.

/** Its cost is unknown until the agent reports one. */
export async function openOutsideTurn(tx: Tx, run: Run, model: Model, reportsCost: boolean): Promise<string> {
  const id = await openCall(tx, run, model, noUsage);
  await tx.sql
    .updateTable('model_calls')
    .set({ ended_at: tx.now, cost_micros: reportsCost ? 0 : null })
    .where('id', '=', id)
    .execute();
  return id;
}

export async function settleOutsideTurn(tx: Tx, id: string, input = 0, output = 0) {
  const count = (tokens: number) => Math.max(0, Math.round(Number(tokens) || 0));
  const tokens = { input_tokens: count(input), output_tokens: count(output) };
  const { cost_micros } = await tx.sql
    .updateTable('model_calls')
    .set(tokens)
    .where('id', '=', id)
    .returning('cost_micros')
    .executeTakeFirstOrThrow();
  return { ...tokens, cost_usd: cost_micros === null ? null : cost_micros / 1e6 };
}

/** `dollars` is the session's total. Some agents start that again from nothing with each process. */
export async function noteReportedCost(context: RunContext, id: string, dollars: number): Promise<void> {
  const { engine, lease, run, session } = context;
  const [total, before] = [Math.max(0, Math.round(dollars * 1e6)), session.outside?.reportedMicros ?? 0];
  await lease.write(async (tx) => {
    await tx.sql
      .updateTable('model_calls')
      .set((row) => ({
        cost_micros: row(row.fn.coalesce('cost_micros', row.lit(0)), '+', total < before ? total : total - before),
      }))
      .where('id', '=', id)
      .execute();
    await session.setOutside(tx, { ...(session.outside as OutsideSession), reportedMicros: total });
  });
  await assertBelowCaps(engine, engine.db, run);
}

export async function assertBelowCaps(engine: Engine, reader: Reader, run: Run): Promise<void> {
  async function reached(reader: Reader): Promise<Exhaustion | undefined> {
    for (const cap of capsOn(run, await engine.allowanceOf(reader, run), engine.clock.now())) {
      const use = await readingOf(reader, cap);
      if (use.used >= use.allowed) return use;
    }
    return undefined;
  }
  const exhaustion = await reached(reader);
  if (exhaustion)
    throw stopFor(exhaustion, async (tx) => {
      const still = await reached(tx).catch(() => exhaustion);
      return still && waitForBudget(still, tx.now);
    });
}
