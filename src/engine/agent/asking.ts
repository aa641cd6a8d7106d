// Holds a tool call until a person has answered it.

import type { Approval } from '../../contract/approval.ts';
import { type Unrendered, verbatim } from '../../contract/text.ts';
import { waitFor } from '../approvals/approvals.ts';
import type { Ask } from '../approvals/tables.ts';
import { Park } from '../runs/lease.ts';
import type { Call, ToolResult } from '../sessions/entry.ts';
import type { Tool, ToolContext } from '../tools/tool.ts';
import type { AgentContext } from './context.ts';

export async function askOf(tool: Tool, input: unknown, toolContext: ToolContext): Promise<Ask> {
  const isQuestion = tool.effect === 'question';
  return {
    kind: isQuestion ? 'question' : 'tool',
    agent_id: toolContext.agent.id,
    title: toolContext.run.spec.title,
    tool: tool.name,
    input: input as Ask['input'],
    text: verbatim(tool.detail(input)),
    // Where there is no diff to be had, the person is shown the arguments.
    diff: (await tool.diff?.(input, toolContext).catch(() => null)) ?? null,
    options: isQuestion ? tool.options(input) : [],
  };
}

/** Returns the decision, or parks the run until there is one. */
export async function decisionOn(
  context: AgentContext,
  call: Call,
  whatToAsk: () => Promise<Ask>,
): Promise<Unrendered<Approval>> {
  const { engine, session, run } = context;
  const asked = await engine.approvals.about(engine.db, session.id, call);
  if (asked && asked.status !== 'pending') return asked;
  const ask = asked ?? (await whatToAsk());
  throw new Park(async (tx) => {
    const approval =
      (await engine.approvals.about(tx, session.id, call)) ?? (await engine.approvals.put(tx, run, call, ask));
    if (approval.status !== 'pending') return undefined;
    await session.journal(tx, call, 'awaiting');
    return waitFor(approval);
  });
}

/** The result of a question, or of a call that was rejected. The note itself arrives as mail. */
export function answerOf({ kind, status, note }: Unrendered<Approval>): ToolResult {
  const follows = note ? ' Their note follows.' : '';
  if (kind !== 'question') {
    const text = `The person rejected this call, and it was not run.${follows} Do not try to get the same effect another way.`;
    return { text, isError: true, needsReading: true };
  }
  const accepted = note ? 'The person has answered.' : 'The person accepted, with no further words.';
  return { text: (status === 'approved' ? accepted : 'The person declined.') + follows, needsReading: true };
}
