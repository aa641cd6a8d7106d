// Carries out the tool calls of a reply, and journals each one so that none that finished runs again.

import { MAX_ATTACHMENT_BYTES } from '../../contract/attachment.ts';
import { MusterError, messageOf } from '../../contract/errors.ts';
import { DatabaseAway, type Tx } from '../../platform/db/database.ts';
import { isDefect } from '../../platform/faults.ts';
import { storeAttachment, uploadOf } from '../attachments/attachments.ts';
import { LeaseLost, Park } from '../runs/lease.ts';
import { outageBehind } from '../runs/outage.ts';
import type { AssistantMessage, Call, Entry, ToolResult } from '../sessions/entry.ts';
import type { Session } from '../sessions/session.ts';
import { ToolError } from '../sessions/tool-error.ts';
import { type Request, readRequest } from '../tools/arguments.ts';
import { needsApproval, type ToolContext } from '../tools/tool.ts';
import { answerOf, askOf, decisionOn } from './asking.ts';
import type { AgentContext } from './context.ts';
import { saveWithRules } from './nested-rules.ts';
import type { StepContext } from './settings.ts';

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

export async function runToolCalls(reply: Entry<AssistantMessage>, shared: StepContext): Promise<void> {
  const { tools } = shared.settings;
  const pending = reply.calls
    .filter(({ state, detail }) => state !== 'done' && detail === undefined)
    .map((call) => ({ call, request: readRequest(tools, call, reply.message.cutOff && call === reply.calls.at(-1)) }));
  while (pending.length > 0) {
    let together = 0;
    while (together < PARALLEL_READS && pending[together]?.request.tool?.effect === 'read') together++;
    const batch = pending.splice(0, together || 1);
    // Every call of the batch has ended before a failure leaves the run.
    const settled = await Promise.allSettled(batch.map(({ call, request }) => runCall(request, call, shared)));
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

function contextOf(call: Call, { context, settings, maxOutputBytes }: StepContext): ToolContext {
  const { run, session, sandbox, signal } = context;

  async function keepPicture(name: string, bytes: Buffer) {
    const upload = bytes.length <= MAX_ATTACHMENT_BYTES ? await uploadOf(name, bytes) : undefined;
    return upload?.scaled ? context.lease.write((tx) => storeAttachment(tx, upload, session.id)) : undefined;
  }
  return { run, agent: settings.profile, call, entries: session.entries, sandbox, signal, keepPicture, maxOutputBytes };
}

/** Where commands are cited as credentials, each notes the files that it left. One whose files were changing cannot be cited. */
async function withTree({ run, workspace, record }: AgentContext, result: ToolResult): Promise<ToolResult> {
  if (!result.ran || !run.spec.gate?.isVerified || !record?.start) return result;
  return {
    ...result,
    ran: { ...result.ran, tree: await workspace.snapshots.preview(record.start).catch(() => undefined) },
  };
}

/** A file that is missing may be one that the set-up makes. */
async function withFiles({ readiness }: AgentContext, run: () => Promise<ToolResult>): Promise<ToolResult> {
  const wasSetUp = readiness.isSetUp;
  return readiness.useFiles(run).catch(async (error) => {
    if (error.code !== 'ENOENT' || wasSetUp) throw error;
    await readiness.waitFor(readiness.needSetUp());
    return run();
  });
}

async function runCall(request: Request, call: Call, step: StepContext): Promise<void> {
  const { settings, context } = step;
  const { lease, session } = context;
  const toolContext = contextOf(call, step);
  const detail = request.tool?.detail(request.input).slice(0, 300) ?? '';
  const activity = { action: call.name, detail };
  const end = (tx: Tx, result: ToolResult) => endCall(tx, context, call, result, detail);

  if (!request.tool) return lease.write((tx) => end(tx, { text: request.refusal, isError: true }));
  const { tool, input } = request;
  // A call that has been put to a person stays theirs to decide, even if the setting has changed since.
  const needsPerson = call.state === 'awaiting' || (call.state === 'planned' && needsApproval(settings, tool, input));
  if (tool.effect === 'question' || needsPerson) {
    const decision = await decisionOn(context, call, () => askOf(tool, input, toolContext));
    if (tool.effect === 'question' || decision.status === 'rejected')
      return lease.step((tx) => end(tx, answerOf(decision)));
  }
  if (tool.effect === 'database') {
    return lease.begin(activity, async (tx) => end(tx, await tool.run(input, toolContext, tx).catch(asToolResult)));
  }
  if (tool.effect === 'once' && call.state === 'started')
    return lease.write((tx) => end(tx, { text: INTERRUPTED, isError: true }));

  // A wait or a failure here must not leave the call's outcome unknown.
  const { readiness } = context;
  if (tool.needs === 'files') await readiness.needFiles();
  else if (tool.needs && !readiness.isSetUp) await readiness.waitFor(readiness.needSetUp());
  async function noteStart(tx: Tx): Promise<void> {
    if (call.state === 'started') return;
    await session.journal(tx, call, 'started');
    await lease.record(tx, 'TOOL_STARTED', { tool: call.name, detail });
  }
  const startsUnnoted = tool.effect === 'read' && tool.isQuick && !lease.isAskedToStop;
  if (!startsUnnoted) await lease.begin(activity, noteStart);
  if (tool.effect === 'waiting') {
    const commit = await tool
      .run(input, { ...toolContext, context, toolbox: settings })
      .catch((error) => () => Promise.reject(error));
    return lease.step(async (tx) => end(tx, await commit(tx).catch(asToolResult)));
  }
  const run = () => tool.run(input, toolContext);
  const result = await (tool.needs === 'files' ? withFiles(context, run) : run()).catch((error) => {
    lease.signal.throwIfAborted();
    const isTheRuns = [MusterError, LeaseLost, DatabaseAway, Park].some((kind) => error instanceof kind);
    if (isTheRuns || error.code === 'ENOSPC' || (!(error instanceof ToolError) && outageBehind(error))) throw error;
    if (isDefect(error)) context.engine.onFault(error);
    const problem = fileProblems[error.code];
    return { text: problem ? `${detail}: ${problem}` : messageOf(error), isError: true };
  });
  if (tool.effect !== 'read') await context.shareWork(`${call.name}: ${detail}`);
  const save = (result: ToolResult) =>
    lease.step(async (tx) => {
      if (startsUnnoted) await noteStart(tx);
      await end(tx, result);
    });
  await (tool.touches && !result.isError
    ? saveWithRules(step, tool.touches(input), result, save)
    : save(await withTree(context, result)));
}

function asToolResult(error: unknown): ToolResult {
  if (error instanceof ToolError) return { text: error.message, isError: true };
  throw error;
}

export async function endCall(
  tx: Tx,
  { session, lease }: AgentContext,
  call: Call,
  result: ToolResult,
  detail = call.detail?.slice(0, 300) ?? '',
): Promise<void> {
  await session.journal(tx, call, 'done', result);
  await lease.record(tx, 'TOOL_FINISHED', { tool: call.name, detail, is_error: result.isError ?? false });
}
