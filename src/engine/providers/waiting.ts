// What a provider's answers and failures mean for a run. Muster's own loop and outside agents share it.
import { MusterError } from '../../contract/errors.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { Model } from '../../platform/models/catalog.ts';
import type { ModelFailure } from '../../platform/models/failure.ts';
import type { RunContext } from '../runs/context.ts';
import { Park } from '../runs/lease.ts';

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

export function noteAnswer({ engine }: RunContext, tx: Tx, model: Model): Promise<void> {
  return engine.pauses.noteSuccess(tx, model.provider.name);
}

/** Notes the failure of a request that was sent at `sentAt`, and returns what to throw: a wait, or the attempt's error. */
export async function consequenceOfFailure(
  context: RunContext,
  model: Model,
  failure: ModelFailure,
  sentAt: number,
): Promise<Error> {
  const { engine, lease, run } = context;
  const { kind, message } = failure;
  switch (kind) {
    case 'rate_limit':
    case 'account': {
      const longPauseMs = engine.config.lastValid.rate_limit_pause_seconds * 1000;
      const refusal = { provider: model.provider.name, failure, sentAt, longPauseMs };
      await lease.write((tx) => engine.pauses.noteRefusal(tx, { runId: run.id }, refusal));
      return parkForProvider(context, model);
    }
    case 'no_such_model':
    case 'unreachable':
      return new MusterError('needs_setup', message);
    case 'context_overflow':
      return new ContextOverflow(message);
    case 'stalled':
      return new MusterError('model_stalled', message);
    case 'transient':
    case 'bad_reply':
      return new MusterError('model_unavailable', message);
    case 'refused':
    case 'declined':
      return new MusterError('model_refused', message);
  }
}
