// Enters what a turn uses in the ledger as it goes, so that a cap stops it and a crash loses none of it.

import type { UsageUpdate } from '@agentclientprotocol/sdk';
import type { Acp } from '../../../contract/outside.ts';
import type { Text } from '../../../contract/text.ts';
import type { Tx } from '../../../platform/db/database.ts';
import { addOutsideCost, assertBelowCaps, countOutsideTurn } from '../../budgets/reported.ts';
import type { AgentEngine } from '../engine.ts';
import { noteAnswer } from '../provider-failures.ts';
import type { StepContext } from '../settings.ts';
import { type ClaudeMessage, Meter } from './meter.ts';
import { habitsOf } from './programs/habits.ts';

export class TurnLedger {
  readonly meter = new Meter();
  /** What has been entered at list prices, ahead of the program's own report. */
  #listedMicros = 0;
  #isAnswered = false;
  /** The few words with which it then ends its turn do not hold the work up. */
  hasHandedIn = false;

  constructor(private readonly ledgerId: string) {}

  /** Tokens and calls show that its model is there. Text does not, since errors come as text too. */
  async noteAnswer({ context, settings }: StepContext): Promise<void> {
    if (!this.#isAnswered) await context.lease.write((tx) => noteAnswer(context, tx, settings.model));
    this.#isAnswered = true;
  }

  async hearClaude(message: ClaudeMessage, shared: StepContext): Promise<void> {
    if (this.meter.hearClaude(message)) await this.#enterUsage(shared);
  }

  async hearUsage({ used, cost }: UsageUpdate, shared: StepContext): Promise<void> {
    if (habitsOf(shared.settings.acp as Acp).contextIsUsage && this.meter.hearContext(used))
      await this.#enterUsage(shared);
    if (cost?.currency.toUpperCase() === 'USD') await this.#enterCost(cost.amount, shared);
  }

  async #enterUsage(shared: StepContext): Promise<void> {
    const { lease, session } = shared.context;
    const listed = this.meter.listedMicros;
    const more = listed - this.#listedMicros;
    await lease.write(async (tx) => {
      await countOutsideTurn(tx, this.ledgerId, this.meter.usage);
      if (more > 0)
        await addOutsideCost(tx, session, this.ledgerId, more, (session.outside?.reportedMicros ?? 0) + more);
    });
    this.#listedMicros = listed;
    await this.noteAnswer(shared);
    await this.#assertBelowCaps(shared);
  }

  /** `dollars` is the session's total. Some programs start that again from nothing with each process. */
  async #enterCost(dollars: number, shared: StepContext): Promise<void> {
    const { lease, session } = shared.context;
    const [total, before] = [Math.max(0, Math.round(dollars * 1e6)), session.outside?.reportedMicros ?? 0];
    if (total < before && this.#listedMicros > 0) return;
    const more = total < before ? total : total - before;
    await lease.write((tx) => addOutsideCost(tx, session, this.ledgerId, more, total));
    await this.#assertBelowCaps(shared);
  }

  async #assertBelowCaps({ context: { engine, run } }: StepContext): Promise<void> {
    if (!this.hasHandedIn) await assertBelowCaps(engine, engine.db, run);
  }

  async close(tx: Tx, { context, settings }: StepContext, error?: Text): Promise<void> {
    const { usage } = this.meter;
    await context.lease.record(tx, 'MODEL_CALL_ENDED', {
      model: settings.model.name,
      input_tokens: usage.input,
      output_tokens: usage.output,
      cost_usd: await countOutsideTurn(tx, this.ledgerId, usage, error !== undefined),
      estimated: usage.estimated,
      error,
    });
  }

  /** For a turn that was broken off. What it used is true whoever holds the run by now. */
  async closeLate(response: unknown, { db }: AgentEngine): Promise<void> {
    this.meter.hearEnd(response);
    const { usage } = this.meter;
    if (usage.input > 0) await db.transact((tx) => countOutsideTurn(tx, this.ledgerId, usage)).catch(() => {});
  }
}
