// What people send through Telegram. An update and the mark that it has been handled commit together.

import type { Api } from 'grammy';
import type { CallbackQuery, Message, Update, User } from 'grammy/types';
import { readDecision } from '../../contract/approval.ts';
import { ignoreRefusal, MusterError } from '../../contract/errors.ts';
import type { Notifications } from '../../contract/notices.ts';
import { render, type Text, type Unrendered } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { delayAfter } from '../../platform/backoff.ts';
import { sleep } from '../../platform/clock.ts';
import type { Tx } from '../../platform/db/database.ts';
import { fromJson, type Tables, toJson } from '../../platform/db/schema.ts';
import { sections } from '../../platform/models/prompt-text.ts';
import type { Agents } from '../agents/agents.ts';
import { findMentions } from '../agents/mentions.ts';
import type { Channels } from '../chat/channels.ts';
import { moveCursor, positionOf } from '../notices/cursors.ts';
import type { Outbox } from '../notices/outbox.ts';
import type { Proposals } from '../proposals/proposals.ts';
import { say } from './phrases.ts';
import { CHANNEL, failureOf, inParts, type TelegramSender } from './sender.ts';

const POLL_SECONDS = 50;
const RETRY_DELAYS = { firstMs: 1000, longestMs: 60_000 };
const MOST_STRANGERS = 5;
/** After a week with no update, Telegram may number the next one lower. */
const REPEATS_WITHIN = 100_000;

export class TelegramListener {
  bot: User | undefined;
  problem: Text | null = null;
  strangers: Unrendered<Notifications>['telegram']['strangers'] = [];

  constructor(
    private readonly engine: Engine,
    private readonly sender: TelegramSender,
    private readonly outbox: Outbox,
    private readonly channels: Channels,
    private readonly agents: Agents,
    private readonly proposals: Proposals,
  ) {}

  /** Polls with whatever the settings say, until the signal aborts. */
  async run(signal: AbortSignal): Promise<void> {
    const { db, events, onFault } = this.engine;
    let [session, connectedWith, polling] = [new AbortController(), '', Promise.resolve()];
    const follow = async () => {
      const wanted = this.sender.isOn ? `${this.sender.token} ${this.sender.settings?.api_root}` : '';
      if (wanted === connectedWith) return;
      session.abort();
      await polling;
      [session, connectedWith, this.bot, this.problem] = [new AbortController(), wanted, undefined, null];
      if (wanted) polling = this.#poll(AbortSignal.any([signal, session.signal])).catch(onFault);
    };
    const after = await events.lastId(db);
    await follow();
    for await (const _ of events.follow(after, signal, { kinds: ['SETTINGS_CHANGED'], pauseMs: 250 })) await follow();
    await polling;
  }

  async #poll(signal: AbortSignal): Promise<void> {
    const { db, clock } = this.engine;
    const api = await this.sender.api(POLL_SECONDS + 15);
    for (let failures = 0; !signal.aborted; ) {
      try {
        this.bot ??= await api.getMe(signal as never);
        const cursor = `telegram ${this.bot.id}`;
        const offset = await positionOf(db, cursor);
        const updates = await api.getUpdates(
          { offset, timeout: POLL_SECONDS, allowed_updates: ['message', 'callback_query'] },
          signal as never,
        );
        [failures, this.problem] = [0, null];
        for (const update of updates) await this.#handleOnce(update, cursor, api);
      } catch (error) {
        if (signal.aborted) return;
        const { words, advice } = failureOf(error);
        this.problem = words;
        await sleep(clock, advice.retryAfterMs ?? delayAfter(failures++, RETRY_DELAYS), signal).catch(() => {});
      }
    }
  }

  async #handleOnce(
    { update_id: id, message, callback_query: press }: Update,
    cursor: string,
    api: Api,
  ): Promise<void> {
    const once = (work: (tx: Tx) => Promise<Text | undefined>) =>
      this.engine.db.transact(async (tx) => {
        const next = (await positionOf(tx, cursor)) ?? 0;
        if (id < next && id > next - REPEATS_WITHIN) return undefined;
        await moveCursor(tx, cursor, id + 1);
        const answer = render(await work(tx), this.sender.language);
        for (const text of message && answer ? inParts(answer) : [])
          await this.outbox.post(tx, CHANNEL, recipientOf(message as Message), { text });
        return answer;
      });
    // Starting a plan takes transactions of its own, and happens once however often it is asked for.
    const [choice, subject = ''] = press?.data?.split(' ') ?? [];
    const start = async () =>
      choice === 'start' &&
      this.#isAllowed(press?.from) &&
      this.proposals.start(subject, 'person', undefined, this.sender.language);
    // What is refused is undone, and then answered with the reason.
    const text = await start()
      .then(() => once(async (tx) => (press ? this.#pressed(tx, press) : message && this.#written(tx, message))))
      .catch((error) => (error instanceof MusterError ? once(async () => error.words) : Promise.reject(error)));
    if (press) await api.answerCallbackQuery(press.id, { text: text?.slice(0, 200) }).catch(() => {});
  }

  #isAllowed(user: User | undefined): boolean {
    return !!user && !user.is_bot && !!this.sender.settings?.allowed_senders.includes(String(user.id));
  }

  async #pressed(tx: Tx, { from, data = '' }: CallbackQuery): Promise<Text> {
    if (!this.#isAllowed(from)) return say.notAllowed;
    const [choice, id = ''] = data.split(' ');
    if (choice === 'start') return say.started;
    if (choice === 'discard') {
      await this.proposals.dismiss(tx, id);
      return (await this.proposals.get(tx, id)).plan_id ? say.started : say.discarded;
    }
    const { options } = await this.engine.approvals.get(tx, id);
    const shown = await tx.rows('approval_messages', { approval_id: id }).all();
    const note = sections(options[Number(choice)], ...shown.map(({ note }) => fromJson(note)));
    await this.engine.approvals.decide(tx, id, { approve: choice !== 'no', note });
    return choice === 'no' ? say.rejected : say.accepted;
  }

  /** Returns what to answer at once, if anything. */
  async #written(tx: Tx, message: Message): Promise<Text | undefined> {
    const { from, chat, reply_to_message: repliedTo } = message;
    const isPrivate = chat.type === 'private';
    if (!from || !this.#isAllowed(from)) {
      const stranger = from && { id: String(from.id), name: from.username ? `@${from.username}` : from.first_name };
      if (stranger && isPrivate)
        this.strangers = [stranger, ...this.strangers.filter(({ id }) => id !== stranger.id)].slice(0, MOST_STRANGERS);
      return undefined;
    }
    const written = message.text ?? message.caption ?? '';
    const text = written
      .replaceAll(new RegExp(`(?:(?<![\\w.])|(?<=^/\\w+))@${this.bot?.username}(?!\\w)[,:，：]?`, 'gi'), '')
      .trim();
    const isAddressed =
      isPrivate ||
      text !== written.trim() ||
      repliedTo?.from?.id === this.bot?.id ||
      findMentions(text, this.agents.list()).length > 0;
    if (!isAddressed) return undefined;
    if (!text) return written ? say.sayWhat : say.onlyText;
    if (text === '/start') return say.connected;

    const key = `${chat.id} ${repliedTo?.message_id}`;
    const shown = await tx.rows('approval_messages', { message: key }).first();
    // A reply to a proposal is for the agent that made it.
    const author = shown && (await this.proposals.get(tx, shown.approval_id).catch(ignoreRefusal))?.agent_id;
    if (shown && !shown.approval_id.startsWith('proposal_')) return this.#repliedToApproval(tx, shown, text);
    await this.channels.receive(
      tx,
      {
        channel: CHANNEL,
        account: String(this.bot?.id),
        peer: String(from.id),
        name: [from.first_name, from.last_name].filter(Boolean).join(' ').slice(0, 200) || undefined,
        group: isPrivate ? null : recipientOf(message),
        text,
      },
      author,
    );
    return undefined;
  }

  async #repliedToApproval(
    tx: Tx,
    { message, approval_id, note }: Tables['approval_messages'],
    text: string,
  ): Promise<Text> {
    const approval = await this.engine.approvals.get(tx, approval_id);
    if (approval.status !== 'pending') return say.noLongerAsked({ status: approval.status });
    const decision = readDecision(approval, text);
    const whole = sections(fromJson(note), decision ? decision.note : text);
    if (!decision) {
      await tx.rows('approval_messages', { message }).update({ note: toJson<string | null>(whole) });
      return say.noted;
    }
    await this.engine.approvals.decide(tx, approval_id, { ...decision, note: whole });
    return decision.approve ? say.accepted : say.rejected;
  }
}

const recipientOf = ({ chat, is_topic_message, message_thread_id }: Message) =>
  is_topic_message ? `${chat.id}:${message_thread_id}` : String(chat.id);
