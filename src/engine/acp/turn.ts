// One turn of an outside agent, written into the transcript as it happens. It outlasts a lease when its process does.

import type {
  RequestPermissionOutcome,
  RequestPermissionRequest,
  SessionUpdate,
  ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import { MusterError } from '../../contract/errors.ts';
import type { Draft } from '../../contract/events.ts';
import type { Acp } from '../../contract/outside.ts';
import type { Activity } from '../../contract/task.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { ReplyPart } from '../../platform/models/call.ts';
import { noUsage } from '../../platform/models/usage.ts';
import type { Ask } from '../approvals/tables.ts';
import { noteReportedCost, settleOutsideTurn } from '../budgets/reported.ts';
import { decisionOn } from '../loop/asking.ts';
import { assertStepsLeft } from '../loop/pacing.ts';
import { runToolCalls } from '../loop/tool-calls.ts';
import type { RunContext } from '../runs/context.ts';
import { Park } from '../runs/lease.ts';
import type { ModelWork } from '../runs/run.ts';
import type { AssistantMessage, Call, Entry, ToolResult } from '../sessions/entry.ts';
import type { Mail } from '../sessions/inbox.ts';
import { postMail, waitingMail } from '../sessions/inbox.ts';
import type { Session } from '../sessions/session.ts';
import type { ToolContext } from '../tools/tool.ts';
import { consequenceOfRefusal } from './launch.ts';
import type { OutsideAgent, Said } from './outside-agent.ts';
import { detailOf, diffOf, isCallToMuster, nameOfCall, resultOf, standingAnswer } from './own-calls.ts';

type Shared = Omit<ToolContext, 'call'>;

export const lateResult = ({ name, result }: Call): Mail => ({
  kind: 'notice',
  text: `Your call of \`${name}\` has returned:\n\n${result?.text}`,
});

/** By this a call that was answered while its agent was gone is known when it is made again. */
export const fingerprintOf = ({ tool, text, diff }: Pick<Ask, 'tool' | 'text' | 'diff'>) =>
  JSON.stringify([tool, text, diff]);

export class Turn {
  #text = '';
  #reasoning = '';
  /** The agent's own, by its ids. `seq` is the place in the transcript, once it has one. */
  readonly #calls = new Map<string, ToolCallUpdate & { seq?: number; isMusters?: boolean }>();
  #isCancelled = false;
  workedMs = 0;
  /** It has put something to Muster that must wait. */
  isAsking = false;

  constructor(
    private readonly agent: OutsideAgent,
    private readonly ledgerId: string,
    private readonly answers: Map<string, boolean>,
  ) {}

  get hasCallInFlight(): boolean {
    return [...this.#calls.values()].some(({ status }) => status !== 'completed' && status !== 'failed');
  }

  get draft(): [Draft['kind'], string] {
    return this.#text ? ['reply', this.#text] : ['reasoning', this.#reasoning];
  }

  /** Returns whether the turn is over. */
  async hear(said: Said, shared: Shared): Promise<boolean> {
    this.isAsking = false;
    switch (said.type) {
      case 'update':
        await this.#update(said.update, shared);
        return false;
      case 'permission':
        said.answer(this.#isCancelled ? { outcome: 'cancelled' } : await this.#permit(said.request, shared));
        return false;
      case 'call':
        await this.#runOurs(said, shared);
        return false;
      case 'end':
        await this.#end(said.response, shared);
        return true;
      case 'refusal':
        throw consequenceOfRefusal(said.error, shared.setup.acp as Acp, shared.context.engine);
      case 'exit':
        throw new MusterError(
          'model_unavailable',
          `${shared.setup.model.name} ended in the middle of its turn. ${said.how}`,
        );
    }
  }

  /** What was said so far becomes a message, with the call that follows it. */
  async #append(
    tx: Tx,
    { context, setup }: Shared,
    call?: { name: string; input: string; detail?: string },
    cutOff = false,
  ): Promise<number> {
    const parts: ReplyPart[] = [
      ...(this.#reasoning ? [{ type: 'reasoning', text: this.#reasoning } as const] : []),
      ...(this.#text ? [{ type: 'text', text: this.#text } as const] : []),
      ...(call ? [{ type: 'tool-call', id: '', ...call } as const] : []),
    ];
    this.#text = this.#reasoning = '';
    await context.session.append(tx, { role: 'assistant', model: setup.model.name, usage: noUsage, parts, cutOff });
    return context.session.entries.length - 1;
  }

  async #beginStep(shared: Shared, activity: Activity, work: (tx: Tx) => Promise<number>): Promise<number> {
    const { engine, lease, run } = shared.context;
    assertStepsLeft(shared.context, run.job.work as ModelWork, await engine.allowanceOf(engine.db, run));
    return lease.begin(activity, (tx) => (run.stop ? Promise.reject(new Park()) : work(tx)));
  }

  #merge({ toolCallId, ...changes }: ToolCallUpdate) {
    const call = this.#calls.get(toolCallId) ?? { toolCallId };
    this.#calls.set(
      toolCallId,
      Object.assign(call, Object.fromEntries(Object.entries(changes).filter(([, value]) => value != null))),
    );
    // Such a call is entered when it arrives at the endpoint.
    call.isMusters ||= isCallToMuster(call);
    return call;
  }

  async #enter(own: ToolCallUpdate & { seq?: number }, shared: Shared): Promise<Call> {
    const { session, lease, workspace } = shared.context;
    const [name, detail] = [nameOfCall(own), detailOf(own, workspace.files)];
    own.seq ??= await this.#beginStep(shared, { action: name, detail: detail.slice(0, 300) }, async (tx) => {
      const seq = await this.#append(tx, shared, {
        name,
        detail,
        input: JSON.stringify(own.rawInput ?? { title: own.title }),
      });
      await session.journal(tx, callAt(session, seq), 'started');
      await lease.record(tx, 'TOOL_STARTED', { tool: name, detail: detail.slice(0, 300) });
      return seq;
    });
    return callAt(session, own.seq);
  }

  async #update(update: SessionUpdate, shared: Shared): Promise<void> {
    const { context } = shared;
    const { lease, session, run } = context;
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text')
      this.#text += update.content.text;
    if (update.sessionUpdate === 'agent_thought_chunk' && update.content.type === 'text')
      this.#reasoning += update.content.text;
    if (update.sessionUpdate === 'usage_update' && update.cost?.currency.toUpperCase() === 'USD')
      await noteReportedCost(context, this.ledgerId, update.cost.amount);
    if (update.sessionUpdate !== 'tool_call' && update.sessionUpdate !== 'tool_call_update') return;

    const own = this.#merge(update);
    const isOver = own.status === 'completed' || own.status === 'failed';
    // The arguments of a pending call may still be coming.
    if (own.isMusters || (!isOver && own.status !== 'in_progress')) return;
    const call = await this.#enter(own, shared);
    if (!isOver || call.state === 'done') return;
    if (!['read', 'grep', 'web_fetch'].includes(call.name))
      await context.shareWork(`${call.name}: ${call.detail?.slice(0, 300)}`);
    const hasNote = await lease.step(async (tx) => {
      await endCall(tx, context, call, resultOf(own));
      return (await waitingMail(tx, session.id)).some(({ kind }) => kind === 'person');
    });
    if (this.hasCallInFlight) return;
    await lease.begin({ action: 'thinking', detail: shared.setup.model.name }, async () =>
      run.stop ? Promise.reject(new Park()) : undefined,
    );
    // A turn takes no message once it has begun, so it is broken off between two steps.
    if (hasNote && !this.#isCancelled) this.agent.cancelTurn();
    this.#isCancelled ||= hasNote;
  }

  async #permit({ toolCall, options }: RequestPermissionRequest, shared: Shared): Promise<RequestPermissionOutcome> {
    const { context, setup } = shared;
    const own = this.#merge(toolCall);
    let isAllowed: boolean | undefined = own.isMusters || undefined;
    if (!isAllowed) {
      const call = await this.#enter(own, shared);
      const ask: Ask = {
        ...{ kind: 'tool', agent_id: setup.profile.id, title: context.run.job.title, tool: call.name, options: [] },
        ...{
          input: { title: own.title, ...Object(own.rawInput) },
          text: detailOf(own, context.workspace.files),
          diff: diffOf(own),
        },
      };
      isAllowed =
        call.state === 'awaiting' ? undefined : (this.answers.get(fingerprintOf(ask)) ?? standingAnswer(own, setup));
      this.answers.delete(fingerprintOf(ask));
      this.isAsking = true;
      isAllowed ??= (await decisionOn(context, call, async () => ask)).status === 'approved';
      this.isAsking = false;
      await context.lease.begin({ action: call.name, detail: ask.text.slice(0, 300) }, (tx) =>
        context.session.journal(tx, call, 'started'),
      );
    }
    const kinds = isAllowed ? ['allow_once', 'allow_always'] : ['reject_once', 'reject_always'];
    const [option] = kinds.flatMap((kind) => options.filter((option) => option.kind === kind));
    return option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' };
  }

  async #runOurs(said: Extract<Said, { type: 'call' }>, shared: Shared): Promise<void> {
    const { session, lease, run } = shared.context;
    said.seq ??= await this.#beginStep(shared, { action: said.name, detail: '' }, (tx) =>
      this.#append(tx, shared, { name: said.name, input: said.input }),
    );
    const call = callAt(session, said.seq);
    this.isAsking = true;
    await runToolCalls(session.entries[said.seq] as Entry<AssistantMessage>, shared);
    this.isAsking = false;
    await lease.write(async (tx) => {
      // The result of `block` is meant for when the wait is over.
      if (run.hold || !said.answer(call.result as ToolResult)) await postMail(tx, session.id, lateResult(call));
    });
    if (run.hold) throw new Park();
  }

  async #end({ stopReason, usage }: Extract<Said, { type: 'end' }>['response'], shared: Shared): Promise<void> {
    const { context, setup } = shared;
    const { lease, run, session } = context;
    const text = this.#text.trim();
    await lease.step(async (tx) => {
      for (const { seq } of this.#calls.values())
        if (seq !== undefined && callAt(session, seq).state !== 'done')
          await endCall(tx, context, callAt(session, seq), { text: 'The turn ended first.', isError: true });
      await this.#append(tx, shared, undefined, ['max_tokens', 'max_turn_requests', 'cancelled'].includes(stopReason));
      const { model, profile } = setup;
      const reported = await settleOutsideTurn(tx, this.ledgerId, usage?.inputTokens, usage?.outputTokens);
      await lease.record(tx, 'MODEL_CALL_ENDED', { model: model.name, ...reported, estimated: false });
      if (run.job.work.kind === 'chat' && text && stopReason === 'end_turn')
        await lease.record(tx, 'REPLIED', { agent_id: profile.id, name: profile.name, text });
      if (stopReason === 'cancelled' && !this.#isCancelled)
        await postMail(tx, session.id, { kind: 'notice', text: 'Your turn was cut off. Go on from where you were.' });
    });
    if (stopReason === 'refusal')
      throw new MusterError(
        'model_refused',
        `${setup.model.name} declined to go on. Reword the task, or choose another agent.`,
      );
  }
}

const callAt = (session: Session, seq: number) => session.entries[seq]?.calls[0] as Call;

export async function endCall(tx: Tx, { session, lease }: RunContext, call: Call, result: ToolResult): Promise<void> {
  await session.journal(tx, call, 'done', result);
  await lease.record(tx, 'TOOL_FINISHED', {
    tool: call.name,
    detail: call.detail?.slice(0, 300) ?? '',
    is_error: result.isError ?? false,
  });
}
