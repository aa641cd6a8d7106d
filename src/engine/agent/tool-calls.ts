// Carries out the tool calls of a reply, and journals each one so that none that finished runs again.

import { MusterError, messageOf } from '../../contract/errors.ts';
import type { Tx } from '../../platform/db/database.ts';
import { DatabaseAway } from '../../platform/db/database.ts';
import { LeaseLost, Park } from '../runs/lease.ts';
import { outageBehind } from '../runs/outage.ts';
import type { AssistantMessage, Entry, ToolResult } from '../sessions/entry.ts';
import type { Session } from '../sessions/session.ts';
import { type Request, readRequest } from '../tools/arguments.ts';
import type { ToolContext } from '../tools/tool.ts';
import { ToolError } from '../tools/tool-error.ts';
import { answerOf, askOf, decisionOn } from './asking.ts';
import { saveWithRules } from './nested-rules.ts';
import { needsApproval } from './settings.ts';

const PARALLEL_READS = 8;

const INTERRUPTED =
  'This call was interrupted before it returned, and its outcome is unknown: it may have done all, part or none of its work. ' +
  'Look at the current state before you repeat it.';

const fileProblems: Record<string, string> = {
  ENOENT: 'There is no such file or folder. Use find to see what exists.',
  ENOTDIR: 'A part of the path is a file, not a folder.',
  EEXIST: 'A part of the path is a file, not a folder.',
  EACCES: 'Permission denied.',
  ELOOP: 'The path is a loop of links.',
};

export async function runToolCalls(reply: Entry<AssistantMessage>, shared: Omit<ToolContext, 'call'>): Promise<void> {
  const { tools } = shared.settings;
  const pending = reply.calls
    .filter(({ state, detail }) => state !== 'done' && detail === undefined)
    .map((call) => ({ call, request: readRequest(tools, call, reply.message.cutOff && call === reply.calls.at(-1)) }));
  while (pending.length > 0) {
    let together = 0;
    while (together < PARALLEL_READS && pending[together]?.request.tool?.effect === 'read') together++;
    const batch = pending.splice(0, together || 1);
    // Every call of the batch has ended before a failure leaves the run.
    const settled = await Promise.allSettled(batch.map(({ call, request }) => runCall(request, { ...shared, call })));
    for (const outcome of settled) if (outcome.status === 'rejected') throw outcome.reason;
  }
}

/** Calls that a stopped turn left behind must not run in the next. */
export async function dropUnfinishedCalls(tx: Tx, session: Session): Promise<void> {
  for (const call of session.entries.flatMap(({ calls }) => calls)) {
    const text = call.state === 'started' ? INTERRUPTED : 'This call was not run, because the turn ended first.';
    if (call.state !== 'done') await session.journal(tx, call, 'done', { text, isError: true });
  }
}

async function runCall(request: Request, toolContext: ToolContext): Promise<void> {
  const { call, settings, context } = toolContext;
  const { lease, session } = context;
  const detail = request.tool?.detail(request.input).slice(0, 300) ?? '';
  const activity = { action: call.name, detail };
  const end = async (tx: Tx, result: ToolResult) => {
    await session.journal(tx, call, 'done', result);
    await lease.record(tx, 'TOOL_FINISHED', { tool: call.name, detail, is_error: result.isError ?? false });
  };

  if (!request.tool) return lease.write((tx) => end(tx, { text: request.refusal, isError: true }));
  const { tool, input } = request;
  // One that has been put to a person stays theirs to decide, even if the setting has changed since.
  const needsPerson = call.state === 'awaiting' || (call.state === 'planned' && needsApproval(settings, tool, input));
  if (tool.effect === 'question' || needsPerson) {
    const decision = await decisionOn(context, call, () => askOf(tool, input, toolContext));
    if (tool.effect === 'question' || decision.status === 'rejected')
      return lease.step((tx) => end(tx, answerOf(decision)));
  }
  if (tool.effect === 'database') {
    return lease.proceed(activity, async (tx) => end(tx, await tool.run(input, toolContext, tx).catch(asToolResult)));
  }
  if (tool.effect === 'once' && call.state === 'started')
    return lease.write((tx) => end(tx, { text: INTERRUPTED, isError: true }));

  await lease[tool.effect === 'read' ? 'proceed' : 'begin'](activity, async (tx) => {
    if (call.state === 'started') return;
    await session.journal(tx, call, 'started');
    await lease.record(tx, 'TOOL_STARTED', { tool: call.name, detail });
  });
  if (tool.effect === 'waiting') {
    const commit = await tool.run(input, toolContext).catch((error) => () => Promise.reject(error));
    return lease.step(async (tx) => end(tx, await commit(tx).catch(asToolResult)));
  }
  const result = await tool.run(input, toolContext).catch((error) => {
    lease.signal.throwIfAborted();
    const isTheRuns = [MusterError, LeaseLost, DatabaseAway, Park].some((kind) => error instanceof kind);
    if (isTheRuns || error.code === 'ENOSPC' || (!(error instanceof ToolError) && outageBehind(error))) throw error;
    const problem = fileProblems[error.code];
    return { text: problem ? `${detail}: ${problem}` : messageOf(error), isError: true };
  });
  if (tool.effect !== 'read') await context.shareWork(`${call.name}: ${detail}`);
  const save = (result: ToolResult) => lease.step((tx) => end(tx, result));
  await (tool.touches && !result.isError
    ? saveWithRules(toolContext, tool.touches(input), result, save)
    : save(result));
}

function asToolResult(error: unknown): ToolResult {
  if (error instanceof ToolError) return { text: error.message, isError: true };
  throw error;
}
