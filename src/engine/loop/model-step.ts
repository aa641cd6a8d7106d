// The one path to a model: every call is checked against the provider's pause and the caps, and entered in the ledger.

import { MusterError } from '../../contract/errors.ts';
import { sleep } from '../../platform/clock.ts';
import type { Tx } from '../../platform/db/database.ts';
import { callModel, type Reply } from '../../platform/models/call.ts';
import type { Model } from '../../platform/models/catalog.ts';
import type { ModelFailure } from '../../platform/models/failure.ts';
import type { Usage } from '../../platform/models/usage.ts';
import { settleCall } from '../budgets/ledger.ts';
import type { BoundedRequest } from '../budgets/reserve.ts';
import { reserve } from '../budgets/reserve.ts';
import type { RunContext } from '../runs/context.ts';
import { Park } from '../runs/lease.ts';

const RETRY_DELAYS_MS = [250, 1000, 3000];

export class ContextOverflow extends MusterError {
  constructor(message: string) {
    super('model_refused', message);
  }
}

function parkForProvider({ engine }: RunContext, model: Model): Park {
  return new Park((tx) => engine.pauses.waitFor(tx, model.provider.name));
}

export async function assertProviderAwake(context: RunContext, tx: Tx, model: Model): Promise<void> {
  if (await context.engine.pauses.waitFor(tx, model.provider.name)) throw parkForProvider(context, model);
}

/** `onReply` commits together with the call's cost. */
export async function askModel(
  context: RunContext,
  request: BoundedRequest,
  action: 'thinking' | 'compacting',
  onReply: (tx: Tx, reply: Reply, usage: Usage) => Promise<void>,
): Promise<void> {
  for (let tries = 0; ; tries++) {
    const failure = await callOnce(context, request, action, onReply);
    if (!failure) return;
    const delay = RETRY_DELAYS_MS[tries];
    if (delay === undefined || (failure.kind !== 'transient' && failure.kind !== 'unreachable')) {
      throw consequenceOf(context, request.model, failure);
    }
    await sleep(context.engine.clock, delay, context.lease.signal);
  }
}

async function callOnce(
  ...[context, request, action, onReply]: Parameters<typeof askModel>
): Promise<ModelFailure | undefined> {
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
      const provider = model.provider.name;
      if (reply) {
        await engine.pauses.noteSuccess(tx, provider);
        await onReply(tx, reply, usage);
      } else if (failure?.kind === 'rate_limit' || failure?.kind === 'account') {
        const refusal = { provider, failure, sentAt, longPauseMs: config.rate_limit_pause_seconds * 1000 };
        await engine.pauses.noteRefusal(tx, { runId: run.id }, refusal);
      }
    });
  } catch (error) {
    // What a call used is true whoever holds the run by now, and the rest of what it held is free again.
    await engine.db.transact(settle);
    throw error;
  }
  return failure;
}

function consequenceOf(context: RunContext, model: Model, { kind, message }: ModelFailure): Error {
  switch (kind) {
    case 'rate_limit':
    case 'account':
      return parkForProvider(context, model);
    case 'no_such_model':
    case 'unreachable':
      return new MusterError('needs_setup', message);
    case 'context_overflow':
      return new ContextOverflow(message);
    case 'stalled':
      return new MusterError('model_stalled', message);
    case 'transient':
      return new MusterError('model_unavailable', message);
    case 'refused':
      return new MusterError('model_refused', message);
  }
}
