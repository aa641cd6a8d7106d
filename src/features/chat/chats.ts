// A chat is a session that people write to. Each turn is a run, which mail to an idle chat starts.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Origin } from '../../contract/chat.ts';
import { MusterError } from '../../contract/errors.ts';
import { defaults } from '../../contract/plan.ts';
import type { Engine } from '../../engine/engine.ts';
import { getRun } from '../../engine/runs/queries.ts';
import { CHAT_LANE, type Job, type Run } from '../../engine/runs/run.ts';
import { isReply } from '../../engine/sessions/entry.ts';
import { postMail, waitingMail } from '../../engine/sessions/inbox.ts';
import { Session } from '../../engine/sessions/session.ts';
import { deleteSession } from '../../engine/sessions/storage.ts';
import type { Tx } from '../../platform/db/database.ts';
import { fromJson, toFlag, toJson } from '../../platform/db/schema.ts';
import { newId } from '../../platform/ids.ts';
import { noUsage } from '../../platform/models/usage.ts';
import type { Agents } from '../agents/agents.ts';
import { getChat, updateChat } from './records.ts';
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
      ...{ id: newId('session'), agent_id: agentId, key: null, group_key: null, heard_up_to: 0 },
      ...{ title: toJson(title), origin: toJson<Origin | null>(null), run_id: null, needs_person: 0 },
      ...{ created_at: tx.now, last_message_at: tx.now, last_active_at: tx.now },
      ...from,
    };
    await tx.sql.insertInto('chats').values(row).execute();
    return row;
  }

  /** `from` names the speaker in a group. */
  async say(tx: Tx, chat: ChatRow, text: string, from?: string): Promise<void> {
    const { events, approvals, runs } = this.engine;
    await events.append(tx, { sessionId: chat.id }, 'MESSAGE_RECEIVED', { text, from: from ?? null });
    await updateChat(tx, chat.id, { last_message_at: tx.now, last_active_at: tx.now });
    const mail = messageTo(chat.agent_id, text, from, this.agents.list());
    // Someone who has only a channel answers a question by writing back.
    const question = (await approvals.pending(tx, chat.id)).find(({ kind }) => kind === 'question');
    if (question) return void (await approvals.decide(tx, question.id, { approve: true, note: text }, mail));

    await postMail(tx, chat.id, mail);
    const run = await this.#liveRun(tx, chat);
    if (!run) await this.#startTurn(tx, chat);
    else if (run.wait?.reason === 'budget' || run.wait?.reason === 'setup') await runs.wake(tx, run);
  }

  async stop(tx: Tx, chat: ChatRow): Promise<void> {
    const run = await this.#liveRun(tx, chat);
    if (!run) return;
    const draft = this.engine.drafts.of(chat.id);
    await this.engine.runs.end(tx, run, { status: 'cancelled' });
    if (draft?.kind !== 'reply' || run.activity?.action !== 'thinking') return;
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
    const { runs, pauses } = this.engine;
    const run = await this.#liveRun(tx, chat);
    if (run?.wait?.reason === 'setup' || run?.wait?.reason === 'rate_limit') {
      await runs.wake(tx, run);
      return pauses.resumeBehind(tx, run.wait);
    }
    if (run) throw new MusterError('illegal_move', 'This chat is in the middle of a turn. Answer it or stop it first.');
    const last = (await Session.load(tx, chat.id)).entries.at(-1);
    const isAnswered =
      last && isReply(last) && last.calls.length === 0 && (await waitingMail(tx, chat.id)).length === 0;
    if (isAnswered) await postMail(tx, chat.id, { kind: 'notice', text: ANOTHER_ANSWER });
    await this.#startTurn(tx, chat);
  }

  /** The caller then removes its files. */
  async forget(tx: Tx, id: string): Promise<void> {
    await this.stop(tx, await getChat(tx, id));
    await tx.sql.deleteFrom('chats').where('id', '=', id).execute();
    await deleteSession(this.engine, tx, id);
    await this.engine.events.append(tx, { sessionId: id }, 'CHAT_DELETED', {});
  }

  /** Those that are the chat's alone, such as its commands' logs. The agent's folder stays. */
  removeFiles(id: string): Promise<void> {
    const { home, runs } = this.engine;
    const remove = () => rm(home.workspace(id), { recursive: true, force: true });
    return runs.dispatcher?.whenOutOf(id, remove) ?? remove();
  }

  /** The engine calls this in the transaction of every change to the status of a chat's run. */
  onRunChanged(tx: Tx, { sessionId, wait, outcome }: Run): Promise<void> {
    // An approval is listed as itself.
    const needsPerson = outcome?.status === 'failed' || wait?.reason === 'setup' || wait?.reason === 'budget';
    return updateChat(tx, sessionId, { needs_person: toFlag(needsPerson), ...(outcome && { last_active_at: tx.now }) });
  }

  async #liveRun(tx: Tx, { run_id }: ChatRow): Promise<Run | undefined> {
    const run = run_id ? await getRun(tx, run_id) : undefined;
    return run?.status === 'ended' ? undefined : run;
  }

  async #startTurn(tx: Tx, { id, agent_id, title }: ChatRow): Promise<void> {
    const job: Job = {
      title: fromJson(title),
      work: { kind: 'chat', agentId: agent_id, model: null, approve: [], maxIterations: defaults.max_agent_iterations },
      checks: [],
      maxRounds: 1,
      workspace: {
        ...{ id, folder: this.agents.get(agent_id).workspace, inPlace: true },
        ...{
          gitDir: join(this.engine.home.workspace(id), 'repository.git'),
          isPrivate: true,
          target: 'main',
          branch: '',
        },
        ...{ parents: [], setup: null, copy: [] },
      },
    };
    const order = { lane: CHAT_LANE, priority: 0, age: tx.now, ordinal: 0, suspended: false };
    const run = await this.engine.runs.create(tx, { sessionId: id, boardId: null, taskId: null, job, ...order });
    await updateChat(tx, id, { run_id: run.id, needs_person: 0 });
  }
}
