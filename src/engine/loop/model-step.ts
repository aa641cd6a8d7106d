// The one path to a model: every call is checked against the provider's pause and the caps, and entered in the ledger.

import { sleep } from '../../platform/clock.ts';
import type { Tx } from '../../platform/db/database.ts';
import { callModel, type Reply } from '../../platform/models/call.ts';
import type { ModelFailure } from '../../platform/models/failure.ts';
import type { Usage } from '../../platform/models/usage.ts';
import { settleCall } from '../budgets/ledger.ts';
import type { BoundedRequest } from '../budgets/reserve.ts';
import { reserve } from '../budgets/reserve.ts';
import { assertProviderAwake, consequenceOfFailure, noteAnswer } from '../providers/waiting.ts';
import type { RunContext } from '../runs/context.ts';
import { Park } from '../runs/lease.ts';

const RETRY_DELAYS_MS = [250, 1000, 3000];

/** `onReply` commits together with the call's cost. */
export async function askModel(
  context: RunContext,
  request: BoundedRequest,
  action: 'thinking' | 'compacting',
  onReply: (tx: Tx, reply: Reply, usage: Usage) => Promise<void>,
): Promise<void> {
  for (let tries = 0; ; tries++) {
    const { failure, sentAt } = await callOnce(context, request, action, onReply);
    if (!failure) return;
    const delay = RETRY_DELAYS_MS[tries];
    if (delay === undefined || !['transient', 'unreachable', 'bad_reply'].includes(failure.kind))
      throw await consequenceOfFailure(context, request.model, failure, sentAt);
    await sleep(context.engine.clock, delay, context.lease.signal);
  }
}

async function callOnce(
  ...[context, request, action, onReply]: Parameters<typeof askModel>
): Promise<{ failure?: ModelFailure; sentAt: number }> {
  const { engine, lease, run } = context;
  const { model } = request;
  const config = engine.config.lastValid;
  const { callId, maxOutput, sentAt } = await lease.begin({ action, detail: model.name }, async (tx) => {
    if (run.stop) throw new Park();
    await assertProviderAwake(context, tx, model);
    const reserved = await reserve(engine, tx, run, request);
    await lease.record(tx, 'MODEL_CALL_STARTED', { model: model.name });
    return { ...reserved, sentAt: tx.now };
  });

  const { env, clock, drafts, runs } = engine;
  const options = { env, clock, stallTimeoutSeconds: config.stall_timeout_seconds, signal: lease.signal };
  const { usage, reply, failure } = await drafts.during(run.sessionId, (show) =>
    callModel(
      { ...request, model: { ...model, maxOutput } },
      { ...options, onDraft: action === 'thinking' ? show : undefined },
    ),
  );
  const settle = (tx: Tx) => settleCall(runs, tx, run, callId, model, usage);

  try {
    if (!reply && !failure) lease.signal.throwIfAborted();
    await lease[reply ? 'step' : 'write'](async (tx) => {
      await lease.record(tx, 'MODEL_CALL_ENDED', {
        model: model.name,
        input_tokens: usage.input,
        output_tokens: usage.output,
        cost_usd: await settle(tx),
        estimated: usage.estimated,
        error: failure?.message,
      });
      if (!reply) return;
      await noteAnswer(context, tx, model);
      await onReply(tx, reply, usage);
    });
  } catch (error) {
    // What a call used is true whoever holds the run by now, and the rest of what it held is free again.
    await engine.db.transact(settle);
    throw error;
  }
  return { failure, sentAt };
}
