// What a run does as its limits come near.

import { amountText, type Exhaustion } from '../../contract/budget.ts';
import { limitsOf, scopeOf, stopFor, waitForBudget } from '../budgets/limits.ts';
import { lowCap } from '../budgets/reserve.ts';
import type { Allowance } from '../runs/hooks.ts';
import { isAbout, isOfKind, isReply } from '../sessions/entry.ts';
import type { Session } from '../sessions/session.ts';
import { assertAnswerIsInReach } from './answering.ts';
import type { AgentContext } from './context.ts';

/** All of a task's, and a chat's since a person's latest message. */
export const entriesSoFar = ({ entries }: Session) => entries.slice(entries.findLastIndex(isOfKind('chat')) + 1);

export function assertStepsLeft({ engine, run, session, answerTool }: AgentContext, allowance: Allowance): void {
  if (answerTool) {
    assertAnswerIsInReach(session, answerTool);
    return;
  }
  const used = entriesSoFar(session).filter(isReply).length;
  const scope = scopeOf(run);
  const under = (allowance: Allowance): Exhaustion | undefined => {
    const allowed = limitsOf(run, allowance).max_agent_iterations;
    return used >= allowed ? { limit: 'max_agent_iterations', scope, allowed, used } : undefined;
  };
  const exhaustion = under(allowance);
  if (!exhaustion) return;
  throw stopFor(exhaustion, async (tx) => {
    const still = under(await engine.runs.allowanceOf(tx, run).catch(() => allowance));
    return still && waitForBudget(still, tx.now);
  });
}

/** Returns the model that the next step must use instead of the usual one.  */
export async function pace(context: AgentContext, isOutside: boolean): Promise<string | undefined> {
  const { engine, lease, run, session } = context;
  const allowance = await engine.runs.allowanceOf(engine.db, run);
  assertStepsLeft(context, allowance);
  const low = !context.loop.isIndependent && (await lowCap(engine, run, allowance));
  if (!low) return undefined;

  const model = isOutside ? undefined : limitsOf(run, allowance).downgrade_model;
  const text =
    `Most of the budget is spent (${low.limit}: ${amountText(low.limit, low.allowed)}). Start nothing new. ` +
    'Bring what you have to a working state and finish, saying what is left undone.';
  const topic = `budget ${low.limit} ${low.allowed}`;
  if (!entriesSoFar(session).some(isAbout(topic))) {
    await lease.write(async (tx) => {
      await session.append(tx, { role: 'user', kind: 'notice', topic, text });
      await lease.record(tx, 'BUDGET_LOW', { ...low, model: model ?? null });
    });
  }
  return model;
}
