// A chat is a session that people write to. Each turn is a run, which mail to an idle chat starts.

import { rm } from 'node:fs/promises';
import type { Goal, Origin } from '../../contract/chat.ts';
import { MusterError } from '../../contract/errors.ts';
import { passesByItself } from '../../contract/task.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { getRun, helpersOf, sessionsOfChat } from '../../engine/runs/queries.ts';
import { CHAT_LANE, type Run, type Wait } from '../../engine/runs/run.ts';
import type { ModelWork, RunSpec } from '../../engine/runs/spec.ts';
import { standingOf, waitOfHelpers } from '../../engine/runs/standing.ts';
import { isReply } from '../../engine/sessions/entry.ts';
import { postMail, waitingMail } from '../../engine/sessions/inbox.ts';
import { Session } from '../../engine/sessions/session.ts';
import { deleteTranscript } from '../../engine/sessions/storage.ts';
import { tryAgain } from '../../engine/worker/control.ts';
import { folderWorkspace } from '../../engine/workspaces/scratch.ts';
import type { Tx } from '../../platform/db/database.ts';
import { fromJson, toFlag, toJson } from '../../platform/db/schema.ts';
import { newRowId } from '../../platform/ids.ts';
import { noUsage } from '../../platform/models/usage.ts';
import type { Agents } from '../agents/agents.ts';
import { findMentions, withoutPatterns } from '../agents/mentions.ts';
import { gateOf, goalForModel, readGoalCommand, refuseUnapprovedCommands } from './goals.ts';
import { say } from './phrases.ts';
import { getChat, standingOfChat, updateChat } from './records.ts';
import type { ChatRow } from './tables.ts';
import { ANOTHER_ANSWER, messageTo } from './wording.ts';

const TITLE_CHARACTERS = 80;

export class Chats {
  constructor(
    private readonly engine: Engine,
    private readonly agents: Agents,
  ) {}

  async begin(tx: Tx, agentId: string, firstText: string, from: Partial<ChatRow> = {}): Promise<ChatRow> {
    const title = [...firstText.slice(0, 1000).replaceAll(/\s+/g, ' ')].slice(0, TITLE_CHARACTERS).join('');
    const row: ChatRow = {
      id: newRowId('session'),
      agent_id: agentId,
      key: null,
      group_key: null,
      heard_up_to: 0,

      title: toJson(title),
      origin: toJson<Origin | null>(null),
      goal: toJson<Unrendered<Goal> | null>(null),
      run_id: null,
      needs_person: 0,
      created_at: tx.now,
      last_message_at: tx.now,
      last_active_at: tx.now,
      ...from,
    };
    await tx.rows('chats').insert(row);
    return row;
  }

  /** `origin` is given for a message from a channel. */
  async say(tx: Tx, chat: ChatRow, text: string, origin?: Origin): Promise<void> {
    const { events, approvals } = this.engine;
    // A message to an agent that is gone is refused, and not left waiting.
    this.agents.get(chat.agent_id);
    const from = origin?.group ? origin.peer : undefined;
    await events.append(tx, { sessionId: chat.id, chatId: chat.id }, 'MESSAGE_RECEIVED', {
      text,
      from: from ?? null,
      origin: origin ?? null,
    });
    await updateChat(tx, chat.id, { last_message_at: tx.now, last_active_at: tx.now });
    const agents = this.agents.list();
    const mail = messageTo(chat.agent_id, text, from, agents);

    const checks = readGoalCommand(
      withoutPatterns(
        text,
        findMentions(text, agents).filter(({ start }) => start === 0),
        chat.agent_id,
      ),
    );
    if (checks === 'clear') return this.#setGoal(tx, chat, null);
    if (checks) {
      if (origin) refuseUnapprovedCommands(checks, this.agents.get(chat.agent_id));
      await postMail(tx, chat.id, { ...mail, forModel: goalForModel(checks) });
      return this.#setGoal(tx, chat, { checks, met: false, verification: null });
    }
    // Someone who has only a channel answers a question by writing back.
    const question = (await approvals.pending(tx, chat.id)).find(({ kind }) => kind === 'question');
    if (question) return void (await approvals.decide(tx, question.id, { approve: true, note: text }, mail));

    const run = await this.#liveRun(tx, chat);
    const wait = run && (await standingOf(this.engine.runs, tx, run)).wait;
    await this.engine.runs.sendMail(tx, chat.id, mail);
    // A person's message is a new turn, with a budget of its own.
    if (run && wait?.reason === 'budget') await this.engine.runs.end(tx, run, { status: 'superseded' });
    if (!run || wait?.reason === 'budget') return this.#startTurn(tx, chat);
    if (wait?.reason === 'setup')
      for (const { id } of [run, ...(await helpersOf(tx, run))]) await this.engine.runs.wake(tx, await getRun(tx, id));
  }

  /** A turn that is under way goes on under the new terms. */
  async #setGoal(tx: Tx, chat: ChatRow, goal: Unrendered<Goal> | null): Promise<void> {
    if (!goal && !fromJson(chat.goal)) throw new MusterError('illegal_move', say.noGoal);
    const run = await this.#liveRun(tx, chat);
    if (run) await this.engine.runs.end(tx, run, { status: 'superseded' });
    await updateChat(tx, chat.id, { goal: toJson(goal) });
    await this.engine.events.append(tx, { sessionId: chat.id, chatId: chat.id }, 'GOAL_CHANGED', {
      state: goal ? 'set' : 'cleared',
    });
    if (goal || run) await this.#startTurn(tx, { ...chat, goal: toJson(goal) });
  }

  async stop(tx: Tx, chat: ChatRow): Promise<void> {
    const { runs, drafts } = this.engine;
    const [run, draft] = [await this.#liveRun(tx, chat), drafts.of(chat.id)];
    if (run) await runs.end(tx, run, { status: 'cancelled' });
    await runs.endAll(tx, await helpersOf(tx, { taskId: null, chatId: chat.id }));
    if (draft?.kind !== 'reply' || run?.activity?.action !== 'thinking') return;
    // What the person has already read stays. The run has ended, so nobody else writes the transcript.
    const said = { parts: [{ type: 'text' as const, text: draft.text }], cutOff: false };
    await (await Session.load(tx, chat.id)).append(tx, {
      role: 'assistant',
      model: run.activity.detail,
      usage: noUsage,
      ...said,
    });
  }

  async retry(tx: Tx, chat: ChatRow): Promise<void> {
    const run = await this.#liveRun(tx, chat);
    const wait = run && (await standingOf(this.engine.runs, tx, run)).wait;
    const mayPass = (wait?: Wait | null) => wait?.reason === 'setup' || passesByItself(wait?.reason);
    if (run && mayPass(wait)) return tryAgain(this.engine, tx, run);
    const helpers = await helpersOf(tx, { taskId: null, chatId: chat.id });
    if (!run && mayPass(waitOfHelpers(this.engine.runs, helpers))) return tryAgain(this.engine, tx, helpers[0] as Run);
    if (run) throw new MusterError('illegal_move', say.midTurn);
    const last = (await Session.load(tx, chat.id)).entries.at(-1);
    const isAnswered =
      last && isReply(last) && last.calls.length === 0 && (await waitingMail(tx, chat.id)).length === 0;
    if (isAnswered) await postMail(tx, chat.id, { kind: 'notice', text: ANOTHER_ANSWER });
    await this.#startTurn(tx, chat);
  }

  /** Returns its sessions, whose files the caller then removes. */
  async forget(tx: Tx, id: string): Promise<string[]> {
    await this.stop(tx, await getChat(tx, id));
    await tx.rows('chats', { id }).delete();
    const sessionIds = await sessionsOfChat(tx, id);
    const { runs, approvals, events, features } = this.engine;
    // What the chat's turns cost stays in the ledger.
    for (const sessionId of sessionIds) {
      await deleteTranscript(tx, sessionId);
      for (const owner of [runs, approvals, events]) await owner.forgetSession(tx, sessionId);
      for (const forget of features.all('forgetSession')) await forget(tx, sessionId);
    }
    await this.engine.events.append(tx, { sessionId: id, chatId: id }, 'CHAT_DELETED', {});
    return sessionIds;
  }

  /** Removes the files that are the chat's alone, such as its commands' logs. The agent's folder stays. */
  removeFiles(id: string): Promise<void> {
    const { home, workspaceLocks } = this.engine;
    return workspaceLocks.with(id, () => rm(home.workspace(id), { recursive: true, force: true }));
  }

  /** For a turn, or for one of its helpers. */
  async onRunChanged(tx: Tx, changed: Run): Promise<void> {
    const chatId = changed.chatId ?? '';
    const chat = await getChat(tx, chatId);
    const run = changed.parentId ? await getRun(tx, chat.run_id ?? '') : changed;
    const { wait } = await standingOfChat(this.engine.runs, tx, run);
    // An approval is listed as itself.
    const needsPerson =
      run.outcome?.status === 'failed' || (!wait?.until && (wait?.reason === 'setup' || wait?.reason === 'budget'));
    const { outcome } = changed;
    await updateChat(tx, chatId, { needs_person: toFlag(needsPerson), ...(outcome && { last_active_at: tx.now }) });
    if (outcome && !changed.parentId) await this.#noteVerdict(tx, chat, run);

    const bringsNews = changed.parentId
      ? outcome && !(outcome.status === 'cancelled' && outcome.cause === 'parent')
      : outcome?.status === 'completed';
    // The turn that started them pays for reading their results, so its limits end any exchange between agents.
    if (bringsNews && run.outcome && (await this.engine.delegation().outstanding(tx, chatId)) === 'unread')
      await this.#startTurn(tx, await getChat(tx, chatId), changed.accountId);
  }

  async #noteVerdict(tx: Tx, chat: ChatRow, run: Run): Promise<void> {
    const [goal, { verification }] = [fromJson(chat.goal), run.progress];
    if (!goal || !verification) return;
    const met = run.outcome?.status === 'completed' && verification.passed;
    await updateChat(tx, chat.id, { goal: toJson<Unrendered<Goal> | null>({ ...goal, met, verification }) });
    if (met) await this.engine.runs.record(tx, run, 'GOAL_CHANGED', { state: 'met' });
  }

  async #liveRun(tx: Tx, { run_id }: ChatRow): Promise<Run | undefined> {
    const run = run_id ? await getRun(tx, run_id) : undefined;
    return run?.status === 'ended' ? undefined : run;
  }

  async #startTurn(tx: Tx, { id, agent_id, title, goal }: ChatRow, accountId?: string): Promise<void> {
    const spec: RunSpec<ModelWork> = {
      title: fromJson(title),
      work: { kind: 'chat', agentId: agent_id, model: null, approve: [] },
      gate: gateOf(fromJson(goal), agent_id),
      workspace: { ...folderWorkspace(id, '', ''), chat: { id, agentId: agent_id } },
    };
    const order = { lane: CHAT_LANE, priority: 0, age: tx.now, ordinal: 0, suspended: false };
    const run = await this.engine.runs.create(tx, {
      sessionId: id,
      chatId: id,
      boardId: null,
      taskId: null,
      accountId,
      spec,
      ...order,
    });
    await updateChat(tx, id, { run_id: run.id, needs_person: 0 });
  }
}
