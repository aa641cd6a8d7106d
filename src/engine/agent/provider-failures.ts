// What a provider's answers and failures mean for a run. Muster's own loop and outside agents share it.

import { MusterError } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { Model } from '../../platform/models/catalog.ts';
import type { ModelFailure } from '../../platform/models/failure.ts';
import { addressOf, modelAddressOf } from '../providers/addresses.ts';
import { type AskedModel, behindProbe, type Refusal } from '../providers/pauses.ts';
import { Park } from '../runs/lease.ts';
import type { AgentContext } from './context.ts';
import { choose, fallbackNames } from './fallback.ts';
import { say } from './phrases.ts';

/** A request that fails this often while the model answers others is not meeting an outage. */
const MOST_FAILURES_ALONE = 6;

export class ContextOverflow extends MusterError {
  constructor(message: Text) {
    super('model_refused', message);
  }
}

/** The provider will not take this request, though it may take the same in other words. */
export class RefusedRequest extends MusterError {
  constructor(message: Text) {
    super('model_refused', message);
  }
}

/** There is no wait if another model can take over. */
export class ProviderWait extends Park {
  constructor(context: AgentContext, model: AskedModel, { hasFailed = false } = {}) {
    super(async (tx) => {
      const { wait } = await choose(context, tx, model.insteadOf ?? model);
      return wait && !hasFailed && fallbackNames(context).length === 0 ? behindProbe(wait) : wait;
    });
  }
}

/** Before work that is of no use without a model. */
export async function assertModelAvailable(context: AgentContext, tx: Tx, model: Model): Promise<void> {
  if ((await choose(context, tx, model)).wait) throw new ProviderWait(context, model);
}

/** Before a request to this very model. */
export async function assertProviderAwake(context: AgentContext, tx: Tx, model: AskedModel): Promise<void> {
  const { engine, run } = context;
  if (!(await engine.pauses.admit(tx, run.id, model))) throw new ProviderWait(context, model);
}

/** The answer to a probe that is not the run's own request says only that the model is there. */
export async function noteAnswer(context: AgentContext, tx: Tx, model: AskedModel, isOwnRequest = true): Promise<void> {
  const { engine, lease, run } = context;
  engine.models.listed.noteAnswer(model);
  await engine.addresses.noteModel(tx, model);
  await engine.pauses.noteSuccess(tx, run.id, model);
  if (isOwnRequest && run.progress.unanswered?.model === model.name)
    await lease.advance(tx, run.phase, { unanswered: undefined });
}

/** Notes the failure of a request that was sent at `sentAt`, and returns what to throw: a wait, or the attempt's error. */
export async function consequenceOfFailure(
  context: AgentContext,
  model: AskedModel,
  { kind, message, retryAfterMs }: ModelFailure,
  sentAt: number,
): Promise<Error> {
  const { engine, lease, run } = context;
  const pause = async (tx: Tx, reason: Refusal['reason']) => {
    const longPauseMs = engine.config.lastValid.rate_limit_pause_seconds * 1000;
    await engine.pauses.noteRefusal(tx, run.id, { model, reason, message, retryAfterMs, sentAt, longPauseMs });
    return new ProviderWait(context, model, { hasFailed: true });
  };
  switch (kind) {
    case 'rate_limit':
      return lease.write((tx) => pause(tx, 'rate_limit'));
    case 'account':
      return lease.write((tx) => pause(tx, 'setup'));
    case 'no_such_model':
    case 'unreachable': {
      // A login page, a dropped VPN or a gateway's bad minute looks like a wrong setting, until that has been seen to work.
      const known = kind === 'unreachable' ? addressOf(model) : modelAddressOf(model);
      // A fallback that is set up wrongly must not call a person while the run's own model may come back.
      const mayPass = model.insteadOf || (await engine.addresses.hasAnswered(engine.db, known));
      return mayPass
        ? lease.write((tx) => pause(tx, 'outage'))
        : new MusterError('needs_setup', fallbackNames(context).length > 0 ? say.neverAnswered({ message }) : message);
    }
    case 'stalled':
    case 'transient':
      return lease.write(async (tx) =>
        (await countUnanswered(context, tx, model)) < MOST_FAILURES_ALONE
          ? pause(tx, 'outage')
          : new RefusedRequest(say.failsThisRequest({ message })),
      );
    case 'context_overflow':
      return new ContextOverflow(message);
    case 'bad_reply':
      return new MusterError('model_unavailable', message);
    case 'refused':
      return new RefusedRequest(message);
    case 'declined':
      return new MusterError('model_refused', message);
  }
}

/** Returns how often the request has failed although the model had answered another since its last try. */
async function countUnanswered({ engine, lease, run }: AgentContext, tx: Tx, model: Model): Promise<number> {
  const before = run.progress.unanswered?.model === model.name ? run.progress.unanswered : undefined;
  const isAlone = !!before && !(await engine.pauses.isFailingSince(tx, model, before.at));
  const [times, alone] = [(before?.times ?? 0) + 1, (before?.alone ?? 0) + Number(isAlone)];
  await lease.advance(tx, run.phase, { unanswered: { model: model.name, times, alone, at: tx.now } });
  return alone;
}
