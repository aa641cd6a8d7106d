// Gets the model's next reply into the transcript, shortening or repairing a conversation that the provider will not take.

import { type SummaryMessage, textOf } from '../sessions/entry.ts';
import { compact, inputLimit } from './compaction.ts';
import type { AgentContext } from './context.ts';
import { askModel } from './model-step.ts';
import { ContextOverflow, RefusedRequest } from './provider-failures.ts';
import { plainVersions } from './repair.ts';
import { buildRequest } from './request.ts';
import type { AgentSettings } from './settings.ts';

export async function nextReply(
  context: AgentContext,

  { model, tools, profile }: AgentSettings,
): Promise<void> {
  const { session, lease } = context;
  /** A repair is kept only if it helps, since a refusal may have nothing to do with the conversation. */
  const ask = (request = buildRequest(session, model, tools), repair?: SummaryMessage) =>
    askModel(context, request, 'thinking', async (tx, reply, usage) => {
      if (repair) {
        await session.append(tx, repair);
        await lease.record(tx, 'COMPACTED', { messages: repair.keepFrom });
      }
      await session.append(tx, { role: 'assistant', model: model.name, usage, ...reply });
      const text = textOf(reply);
      if (text && reply.parts.every(({ type }) => type !== 'tool-call'))
        await context.loop.onAnswer?.(tx, context.run, profile, text);
    });
  const askInPlainText = async (refusal: RefusedRequest) => {
    for (const message of await plainVersions(context, model)) {
      const entries = [...session.entries, { seq: session.entries.length, at: 0, message, calls: [] }];
      try {
        return await ask(buildRequest({ ...session, entries }, model, tools), message);
      } catch (error) {
        if (!(error instanceof RefusedRequest || error instanceof ContextOverflow)) throw error;
      }
    }
    throw refusal;
  };

  let request = buildRequest(session, model, tools);
  if (request.estimatedInput > inputLimit(model)) {
    await compact(context, model, inputLimit(model));
    request = buildRequest(session, model, tools);
  }
  try {
    await ask(request);
  } catch (error) {
    if (error instanceof RefusedRequest) return askInPlainText(error);
    // The window is smaller than it is said to be, and all that is known of it is that this request did not fit.
    const room = Math.min(inputLimit(model), request.estimatedInput / 2);
    if (!(error instanceof ContextOverflow) || !(await compact(context, model, room))) throw error;
    await ask();
  }
}
