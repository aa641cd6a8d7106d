// The agent loop. It keeps no state of its own: what to do next is read from the end of the transcript,
// so starting, resuming after a crash and going on after a failed check are one path.
import { MusterError } from '../../contract/errors.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { Model } from '../../platform/models/catalog.ts';
import { MAX_OUTPUT_BYTES } from '../../platform/shell/output.ts';
import type { RunContext } from '../runs/context.ts';
import { Park } from '../runs/lease.ts';
import type { AgentWork, Claim } from '../runs/run.ts';
import { isOfKind, isReply, textOf } from '../sessions/entry.ts';
import type { Session } from '../sessions/session.ts';
import { compact, inputLimit } from './compaction.ts';
import { askModel, ContextOverflow, modelFor } from './model-step.ts';
import { CUT_OFF_NOTICE, FINISH_REMINDER } from './prompt.ts';
import { buildRequest } from './request.ts';
import { runToolCalls } from './tool-calls.ts';

export async function runAgent(context: RunContext, work: AgentWork): Promise<void> {
  const { lease, session } = context;
  for (;;) {
    const model = modelFor(context, work);
    const reply = session.entries.findLast(isReply);
    // One result may fill about half of a small window, and no more.
    if (reply)
      await runToolCalls(reply, {
        context,
        maxOutputBytes: Math.min(MAX_OUTPUT_BYTES, Math.floor(inputLimit(model) * 1.5)),
      });

    const claim = await lease.write(async (tx) => {
      await session.receiveMail(tx);
      const claim = await claimOrNudge(session, tx);
      if (claim) await lease.advance(tx, 'verify', { claim, snapshot: undefined });
      return claim;
    });
    if (claim) return;

    assertIterationsLeft(session, work.maxIterations);
    await nextReply(context, model);
  }
}

/** Decides what the model's last word means, unless something has been said to it since. */
async function claimOrNudge(session: Session, tx: Tx): Promise<Claim | undefined> {
  const last = session.entries.at(-1);
  if (!last || !isReply(last)) return undefined;
  if (last.calls.length > 0) return last.calls.findLast(({ result }) => result?.claim)?.result?.claim;

  if (last.message.cutOff) await session.append(tx, { role: 'user', kind: 'notice', text: CUT_OFF_NOTICE });
  else if (!session.entries.some(isOfKind('reminder')))
    await session.append(tx, { role: 'user', kind: 'reminder', text: FINISH_REMINDER });
  else {
    const replies = session.entries.filter(isReply);
    const summary = replies.map(({ message }) => textOf(message)).findLast(Boolean);
    if (summary || replies.some(({ calls }) => calls.length > 0)) return { summary: summary ?? '', metadata: {} };
    throw new MusterError(
      'model_refused',
      `${last.message.model} sent only empty replies. Choose a model that can call tools.`,
    );
  }
  return undefined;
}

function assertIterationsLeft(session: Session, allowed: number): void {
  const used = session.entries.filter(isReply).length;
  if (used < allowed) return;
  const message = `The agent has used all ${allowed} of its steps. Its work is kept: raise budget.max_agent_iterations to let it go on.`;
  throw Park.until({
    reason: 'budget',
    message,
    error: { code: 'budget_exhausted', message, limit: 'max_agent_iterations', allowed, used },
  });
}

async function nextReply(context: RunContext, model: Model): Promise<void> {
  const { session, engine } = context;
  let request = buildRequest(session, model, engine.tools);
  const shrink = async (room: number) => {
    const shrunk = await compact(context, model, room);
    request = buildRequest(session, model, engine.tools);
    return shrunk;
  };
  const ask = () =>
    askModel(context, request, 'thinking', (tx, reply, usage) =>
      session.append(tx, { role: 'assistant', model: model.name, usage, ...reply }),
    );

  if (request.estimatedInput > inputLimit(model)) await shrink(inputLimit(model));
  try {
    await ask();
  } catch (error) {
    // The window is smaller than it is said to be, and all that is known of it is that this request did not fit.
    if (!(error instanceof ContextOverflow) || !(await shrink(Math.min(inputLimit(model), request.estimatedInput / 2))))
      throw error;
    await ask();
  }
}
