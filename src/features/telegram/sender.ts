// What Muster sends through Telegram. All of it is plain text, so nothing that a model wrote becomes markup.

import type { Api } from 'grammy';
import { type Approval, approvalText } from '../../contract/approval.ts';
import type { Origin } from '../../contract/chat.ts';
import { ignoreRefusal, wordsOf } from '../../contract/errors.ts';
import type { MusterEvent } from '../../contract/events.ts';
import type { Language } from '../../contract/language.ts';
import { paragraphs, render, sentences, type Text, type Unrendered, verbatim } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { findRun } from '../../engine/runs/queries.ts';
import type { Tx } from '../../platform/db/database.ts';
import { toJson } from '../../platform/db/schema.ts';
import { proxiedFetch } from '../../platform/network/proxy.ts';
import { askerOf } from '../chat/members.ts';
import { headlineOf, newsOf } from '../notices/news.ts';
import { type ChannelSender, Undelivered } from '../notices/outbox.ts';
import { secretOf } from '../notices/secrets.ts';
import type { Proposals } from '../proposals/proposals.ts';
import { say } from './phrases.ts';
import { proposalText } from './proposal-text.ts';

export const CHANNEL = 'telegram';
const MAX_MESSAGE_LENGTH = 4096;
/** The Bot API allows one message a second in a chat, twenty a minute in a group, and thirty a second in all. */
const [PRIVATE_PAUSE_MS, GROUP_PAUSE_MS, MOST_A_SECOND] = [1000, 3000, 25];

/** A text, with the buttons of an approval or a proposal if it is the last part of one; or the end of those buttons. */
export type Outgoing = { text: string; approval?: Buttons } | { settles: number };
type Buttons = { id: string; kind: Approval['kind'] | 'proposal'; options: string[] };

/** Splits a long message at the end of a line where it can, and never inside a character. */
export function inParts(text: string): string[] {
  const parts: string[] = [];
  for (let rest = text.trim(); rest; ) {
    const most = rest.slice(0, MAX_MESSAGE_LENGTH).replace(/[\uD800-\uDBFF]$/, '');
    const lineEnd = rest.length > MAX_MESSAGE_LENGTH ? most.lastIndexOf('\n') + 1 : 0;
    parts.push(lineEnd > MAX_MESSAGE_LENGTH / 2 ? most.slice(0, lineEnd) : most || rest);
    rest = rest.slice(parts.at(-1)?.length);
  }
  return parts.filter((part) => part.trim());
}

function keyboardFor({ id, kind, options }: Buttons, language: Language) {
  const button = (text: string, choice: string | number) => ({
    text: text.slice(0, 100).toWellFormed(),
    callback_data: `${choice} ${id}`,
  });
  if (kind === 'proposal')
    return {
      inline_keyboard: [[button(`▶ ${say.start.in(language)}`, 'start'), button(say.discard.in(language), 'discard')]],
    };
  const decline = button(kind === 'question' ? say.decline.in(language) : `✗ ${say.reject.in(language)}`, 'no');
  return {
    inline_keyboard:
      // A question is answered by an option or by a reply, and never by a bare yes.
      kind === 'question'
        ? [...options.map((option, index) => [button(option, index)]), [decline]]
        : [[button(`✓ ${say.accept.in(language)}`, 'yes'), decline]],
  };
}

/** A recipient is a chat's id, followed by a topic's where the group has those. */
export class TelegramSender implements ChannelSender<Outgoing> {
  readonly name = CHANNEL;
  #recent: number[] = [];

  constructor(
    private readonly engine: Engine,
    private readonly proposals: Proposals,
  ) {}

  get settings() {
    return this.engine.config.lastValid.telegram;
  }

  get language(): Language {
    return this.engine.config.lastValid.language;
  }

  get token(): string | undefined {
    return this.settings && secretOf(this.engine, CHANNEL, this.settings.api_root, this.settings.token_env);
  }

  get isOn(): boolean {
    return !!this.token;
  }

  async api(timeoutSeconds = 30): Promise<Api> {
    const { Api } = await import('grammy');
    const request = await proxiedFetch(this.engine.env);
    // grammY's signals are of its own make, and undici takes only real ones.
    const fetch = (url: string, { method, headers, body, signal }: RequestInit) => {
      const real = new AbortController();
      if (signal?.aborted) real.abort();
      signal?.addEventListener('abort', () => real.abort());
      return request(url, { method, headers, body, signal: real.signal });
    };
    const client = { apiRoot: this.settings?.api_root.replace(/\/+$/, ''), fetch, timeoutSeconds };
    return new Api(this.token ?? '', client as ConstructorParameters<typeof Api>[1]);
  }

  /** Whom the chat is answering, if that is someone on Telegram. */
  async #askerOf(tx: Tx, { kind, data, chat_id, run_id }: Unrendered<MusterEvent>): Promise<Origin | undefined> {
    const isAddressed =
      kind === 'MESSAGE_HELD' || kind === 'ANSWER_STOPPED' || kind === 'PROPOSED' || kind === 'PROPOSAL_STARTED';
    const run = chat_id && run_id && !isAddressed ? await findRun(tx, run_id) : undefined;
    const origin = isAddressed ? data.to : run && (await askerOf(tx, run));
    const isOurs = origin?.channel === CHANNEL && origin.account === this.token?.split(':')[0];
    return isOurs && this.settings?.allowed_senders.includes(origin.peer) ? origin : undefined;
  }

  /** Takes the buttons off the messages that asked. */
  async #settle(tx: Tx, approval_id: string): Promise<[string, Outgoing][]> {
    const shown = await tx.rows('approval_messages', { approval_id }).all();
    return shown.map(({ message }) => message.split(' ')).map(([chat = '', id]) => [chat, { settles: Number(id) }]);
  }

  async deliveriesFor(tx: Tx, event: Unrendered<MusterEvent>): Promise<[string, Outgoing][]> {
    const { kind, data, actor } = event;
    if (kind === 'APPROVAL_DECIDED' || kind === 'APPROVAL_WITHDRAWN') return this.#settle(tx, data.approval_id);
    // A button must not start another plan than its message shows.
    if (kind === 'PROPOSAL_DISMISSED' || (kind === 'PROPOSAL_EDITED' && data.is_first))
      return this.#settle(tx, data.proposal_id ?? '');
    const [asker, news] = [await this.#askerOf(tx, event), await newsOf(tx, event, this.language)];
    const isWanted = news && this.settings?.events.includes(news.kind);
    const recipients = asker ? [asker.group ?? asker.peer] : isWanted ? (this.settings?.allowed_senders ?? []) : [];
    const approval = news?.approval_id
      ? await this.engine.approvals.get(tx, news.approval_id).catch(() => undefined)
      : undefined;
    const proposal =
      kind === 'PROPOSED' || kind === 'PROPOSAL_STARTED'
        ? await this.proposals.get(tx, data.proposal_id).catch(ignoreRefusal)
        : undefined;
    let text: Text | string | undefined = news && paragraphs(headlineOf(news), verbatim(news.text));
    if (kind === 'REPLIED' || (kind === 'MESSAGE_SENT' && asker))
      text = `${data.name}${asker?.group && asker.name ? ` → ${asker.name}` : ''}:\n${data.text}`;
    else if (kind === 'MESSAGE_HELD') text = say.held;
    else if (kind === 'ANSWER_STOPPED') text = say.stopped;
    else if (proposal?.plan) text = proposalText(proposal, proposal.plan, kind === 'PROPOSED');
    else if (kind === 'RUN_ENDED' && data.error && !actor) text = say.noAnswer({ cause: data.error.message });
    else if (kind === 'RUN_PARKED' && ['setup', 'budget'].includes(data.reason))
      text = say.answerWaits({ cause: data.message });
    else if (approval) {
      const { head, body } = approvalText(approval, this.language);
      const howToReply = approval.kind === 'question' ? say.replyToAnswer : say.replyToNote;
      text = approval.status === 'pending' ? paragraphs(verbatim(head), verbatim(body), howToReply) : '';
    }
    const parts = inParts(render(text, this.language));
    const isOpen = proposal && !proposal.plan_id && !proposal.is_dismissed;
    const buttons: Buttons | undefined = isOpen
      ? { id: proposal.id, kind: 'proposal', options: [] }
      : approval && { id: approval.id, kind: approval.kind, options: approval.options };
    const messages = recipients.flatMap((recipient) =>
      parts.map((text, index): [string, Outgoing] => [
        recipient,
        { text, approval: index === parts.length - 1 ? buttons : undefined },
      ]),
    );
    return kind === 'PROPOSAL_STARTED' ? [...(await this.#settle(tx, data.proposal_id)), ...messages] : messages;
  }

  async send(recipient: string, outgoing: Outgoing, signal: AbortSignal): Promise<number> {
    const { db, clock } = this.engine;
    this.#recent = this.#recent.filter((at) => at > clock.now() - 1000);
    if (this.#recent.length >= MOST_A_SECOND) throw new Undelivered(say.manyWaiting, { retryAfterMs: 1000 });
    this.#recent.push(clock.now());
    const [chat = '', topic] = recipient.split(':');
    const api = await this.api();
    try {
      if ('settles' in outgoing) await api.editMessageReplyMarkup(chat, outgoing.settles, {}, signal as never);
      else {
        const { text, approval } = outgoing;
        const more = {
          message_thread_id: topic ? Number(topic) : undefined,
          link_preview_options: { is_disabled: true },
          reply_markup: approval && keyboardFor(approval, this.language),
        };
        const { message_id } = await api.sendMessage(chat, text, more, signal as never);
        const row = approval && {
          message: `${chat} ${message_id}`,
          approval_id: approval.id,
          note: toJson<string | null>(null),
          created_at: clock.now(),
        };
        if (row) await db.transact((tx) => tx.rows('approval_messages').upsert(row));
      }
    } catch (error) {
      // A group that has become a supergroup has a new id.
      const moved = (error as { parameters?: { migrate_to_chat_id?: number } }).parameters?.migrate_to_chat_id;
      if (moved && String(moved) !== chat && 'text' in outgoing) return this.send(String(moved), outgoing, signal);
      throw failureOf(error);
    }
    return chat.startsWith('-') ? GROUP_PAUSE_MS : PRIVATE_PAUSE_MS;
  }
}

/** grammY's own message holds no token, unlike that of the error behind it. */
export function failureOf(error: unknown): Undelivered {
  const { error_code: code, parameters } = error as { error_code?: number; parameters?: { retry_after?: number } };
  const advice = {
    401: say.checkToken,
    404: say.checkToken,
    403: say.writeFirst,
    409: say.botInUse,
  }[code ?? 0];
  return new Undelivered(sentences(wordsOf(error), advice), {
    isFinal: code === 400 || code === 403,
    retryAfterMs: parameters?.retry_after && parameters.retry_after * 1000,
  });
}
