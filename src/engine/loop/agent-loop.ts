// The agent loop. It keeps no state of its own: what to do next is read from the end of the transcript,
// so starting, resuming after a crash and going on after a failed check are one path.
import { MusterError } from '../../contract/errors.ts';
import type { Tx } from '../../platform/db/database.ts';
import { MAX_OUTPUT_BYTES } from '../../platform/shell/output.ts';
import type { RunContext } from '../runs/context.ts';
import { Park } from '../runs/lease.ts';
import type { Claim, ModelWork } from '../runs/run.ts';
import { isOfKind, isReply, textOf } from '../sessions/entry.ts';
import type { Session } from '../sessions/session.ts';
import { VERDICT_REMINDER } from '../verify/verifier-prompt.ts';
import { compact, inputLimit } from './compaction.ts';
import { askModel, ContextOverflow } from './model-step.ts';
import { CUT_OFF_NOTICE, FINISH_REMINDER } from './prompt.ts';
import { buildRequest } from './request.ts';
import { type Setup, setupOf } from './setup.ts';
import { runToolCalls } from './tool-calls.ts';

export async function runAgent(context: RunContext, work: ModelWork): Promise<void> {
  const { lease, session } = context;
  for (;;) {
    const setup = setupOf(context, work);
    const reply = session.entries.findLast(isReply);
    // One result may fill about half of a small window, and no more.
    const maxOutputBytes = Math.min(MAX_OUTPUT_BYTES, Math.floor(inputLimit(setup.model) * 1.5));
    if (reply) await runToolCalls(reply, { context, setup, maxOutputBytes });

    const claim = await lease.write(async (tx) => {
      const count = await session.receiveMail(tx);
      if (count > 0) await lease.record(tx, 'MAIL_DELIVERED', { count });
      const claim = await claimOrNudge(session, work, tx);
      if (claim) await lease.handIn(tx, claim);
      return claim;
    });
    if (claim) return;

    assertIterationsLeft(session, work);
    await nextReply(context, work, setup);
  }
}

/** All of a task's, and a chat's since its latest message. */
function repliesSoFar({ entries }: Session) {
  return entries.slice(entries.findLastIndex(isOfKind('chat')) + 1).filter(isReply);
}

/** Decides what the model's last word means, unless something has been said to it since. */
async function claimOrNudge(session: Session, work: ModelWork, tx: Tx): Promise<Claim | undefined> {
  const last = session.entries.at(-1);
  if (!last || !isReply(last)) return undefined;
  if (last.calls.length > 0) return last.calls.findLast(({ result }) => result?.claim)?.result?.claim;

  const reminder = work.kind === 'agent' ? FINISH_REMINDER : work.kind === 'verifier' && VERDICT_REMINDER;
  if (last.message.cutOff) await session.append(tx, { role: 'user', kind: 'notice', text: CUT_OFF_NOTICE });
  else if (reminder && !session.entries.some(isOfKind('reminder')))
    await session.append(tx, { role: 'user', kind: 'reminder', text: reminder });
  else if (work.kind === 'verifier')
    throw new MusterError('inconclusive', `${last.message.model} answered without calling \`verdict\`.`);
  else {
    const replies = repliesSoFar(session);
    const summary = replies.map(({ message }) => textOf(message)).findLast(Boolean);
    if (summary || replies.some(({ calls }) => calls.length > 0)) return { summary: summary ?? '', metadata: {} };
    throw new MusterError(
      'model_refused',
      `${last.message.model} sent only empty replies. Choose a model that can call tools.`,
    );
  }
  return undefined;
}

function assertIterationsLeft(session: Session, { kind, maxIterations: allowed }: ModelWork): void {
  const used = repliesSoFar(session).length;
  if (used < allowed) return;
  if (kind === 'verifier') throw new MusterError('inconclusive', `It reached no verdict in ${allowed} steps.`);
  const remedy = kind === 'chat' ? 'send another message' : 'raise budget.max_agent_iterations';
  const message = `The agent has used all ${allowed} of its steps. Its work is kept: ${remedy} to let it go on.`;
  throw Park.until({
    reason: 'budget',
    message,
    error: { code: 'budget_exhausted', message, limit: 'max_agent_iterations', allowed, used },
  });
}

async function nextReply(context: RunContext, work: ModelWork, { model, tools, profile }: Setup): Promise<void> {
  const { session, lease } = context;
  let request = buildRequest(session, model, tools);
  const shrink = async (room: number) => {
    const shrunk = await compact(context, model, room);
    request = buildRequest(session, model, tools);
    return shrunk;
  };
  const ask = () =>
    askModel(context, request, 'thinking', async (tx, reply, usage) => {
      await session.append(tx, { role: 'assistant', model: model.name, usage, ...reply });
      const text = textOf(reply);
      const isAnswer = work.kind === 'chat' && text && reply.parts.every(({ type }) => type !== 'tool-call');
      if (isAnswer) await lease.record(tx, 'REPLIED', { agent_id: profile.id, name: profile.name, text });
    });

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
