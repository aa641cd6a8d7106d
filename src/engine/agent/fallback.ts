// Which model a run asks while its own is down.

import { isInDollars } from '../../contract/budget.ts';
import { wordsOf } from '../../contract/errors.ts';
import { isSameText, lines, type Text } from '../../contract/text.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { Model } from '../../platform/models/catalog.ts';
import { hasPrice } from '../../platform/models/usage.ts';
import { capsOn } from '../budgets/limits.ts';
import { canAfford, unpricedProblem } from '../budgets/reserve.ts';
import type { AskedModel } from '../providers/pauses.ts';
import type { Wait } from '../runs/run.ts';
import { isAbout, isReply } from '../sessions/entry.ts';
import type { AgentContext } from './context.ts';
import { say } from './phrases.ts';
import { buildRequest } from './request.ts';
import { settingsOf } from './settings.ts';

const FALLBACK_AFTER_MS = 120_000;

/** The task's, or else the agent's, or else those of config.json. An outside agent chooses its own models. */
export function fallbackNames({ engine, run }: AgentContext): string[] {
  const work = run.spec.work;
  const { acp, fallbackModels } = engine.profileOf(work.agentId);
  return acp ? [] : (work.fallbackModels ?? fallbackModels ?? engine.config.lastValid.fallback_models);
}

/** The model to ask now, or else what to wait for. */
export async function choose(context: AgentContext, tx: Tx, usual: Model): Promise<{ model: AskedModel; wait?: Wait }> {
  const { engine, run } = context;
  const wait = await engine.pauses.waitFor(tx, run.id, usual);
  if (!wait?.since || !wait.until) return { model: usual, wait };
  const names = fallbackNames(context).filter((name) => name !== usual.name);
  const takesOverAt = wait.since + FALLBACK_AFTER_MS;
  if (names.length === 0 || tx.now < takesOverAt)
    return { model: usual, wait: names.length > 0 ? { ...wait, until: Math.min(wait.until, takesOverAt) } : wait };

  const needsPrice = capsOn(run, await engine.runs.allowanceOf(tx, run), tx.now).some(({ limit }) =>
    isInDollars(limit),
  );
  const isAffordable = async (model: Model) =>
    !needsPrice ||
    (hasPrice(model) && canAfford(engine, tx, run, buildRequest(context.session, model, context.offered)));
  const usualIsAffordable = await isAffordable(usual);
  async function obstacleTo(model: AskedModel): Promise<Pick<Wait, 'message' | 'until'> | undefined> {
    if (needsPrice && !hasPrice(model)) return { message: unpricedProblem(model) };
    // If the run's own model is too dear as well, the cap is what a person must hear of.
    if (usualIsAffordable && !(await isAffordable(model))) return { message: say.fallbackTooDear };
    return engine.pauses.waitFor(tx, run.id, model);
  }
  let { message, until } = wait;
  for (const name of names) {
    const model = resolved(context, name, usual);
    const obstacle: Pick<Wait, 'message' | 'until'> | undefined = 'message' in model ? model : await obstacleTo(model);
    if (!obstacle) return { model: model as AskedModel };
    if (!isSameText(obstacle.message, wait.message))
      message = lines(message, say.fallbackUnusable({ name, cause: obstacle.message }));
    until = Math.min(until, obstacle.until || until);
  }
  return { model: usual, wait: { ...wait, message, until } };
}

/** The model, or why it cannot be used. */
function resolved(context: AgentContext, name: string, insteadOf: Model): AskedModel | { message: Text } {
  try {
    return { ...settingsOf(context, name).model, insteadOf };
  } catch (error) {
    return { message: wordsOf(error) };
  }
}

/** The model for the next step. The transcript says when another takes over. */
export async function modelForStep(context: AgentContext, usual: Model): Promise<AskedModel> {
  const { engine, lease, session } = context;
  const names = fallbackNames(context);
  if (names.length === 0) return usual;
  await engine.models.learn(...names);
  return lease.write(async (tx) => {
    const { model } = await choose(context, tx, usual);
    if (!model.insteadOf) return model;
    const text = `${usual.name} has not been available for two minutes, so ${model.name} takes over until it is. Go on with the work.`;
    const topic = `fallback ${model.name}`;
    const last = session.entries.findLast((entry) => isReply(entry) || isAbout(topic)(entry))?.message;
    if (!last || (last.role === 'assistant' && last.model !== model.name)) {
      await session.append(tx, { role: 'user', kind: 'notice', topic, text });
      await lease.record(tx, 'FELL_BACK', { model: model.name, instead_of: usual.name });
    }
    return model;
  });
}
