// Takes a message from a channel to its agent and its session.

import type { Agent } from '../../contract/agent.ts';
import type { ChannelMessage, Origin } from '../../contract/chat.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { postMail } from '../../engine/sessions/inbox.ts';
import type { Tx } from '../../platform/db/database.ts';
import { toJson } from '../../platform/db/schema.ts';
import { idsOf } from '../../platform/ids.ts';
import type { Agents } from '../agents/agents.ts';
import { route } from '../agents/mentions.ts';
import type { Chats } from './chats.ts';
import { findChats, updateChat } from './records.ts';
import { groupKey, isBeforeReset, sessionKey } from './scopes.ts';
import type { ChatRow } from './tables.ts';
import { overheard } from './wording.ts';

const MOST_OVERHEARD = 50;

export class Channels {
  constructor(
    private readonly engine: Engine,
    private readonly agents: Agents,
    private readonly chats: Chats,
  ) {}

  async receive(tx: Tx, { text, group = null, ...sender }: ChannelMessage): Promise<ChatRow> {
    const origin = { ...sender, group };
    const all = this.agents.list();
    const { agent } = route(text, all);
    const chat = await this.#sessionFor(tx, agent, origin, text);
    if (chat.group_key) await this.#catchUp(tx, chat, agent, all);
    await this.chats.say(tx, chat, text, origin);
    return chat;
  }

  async #sessionFor(tx: Tx, agent: Unrendered<Agent>, origin: Origin, text: string): Promise<ChatRow> {
    const key = sessionKey(agent, origin);
    const latest = { origin: toJson<Origin | null>(origin) };
    const [current] = await findChats(tx, { key });
    const goesOn = current && !isBeforeReset(agent, current, tx.now);
    if (current) await updateChat(tx, current.id, goesOn ? latest : { key: null });
    if (goesOn) return current;
    return this.chats.begin(tx, agent.id, text, {
      ...latest,
      key,
      group_key: groupKey(origin),
      heard_up_to: current?.heard_up_to ?? 0,
    });
  }

  /** Each agent has its own session in a group, and is told what was said in the others when it is next addressed. */
  async #catchUp(tx: Tx, chat: ChatRow, agent: Unrendered<Agent>, all: Unrendered<Agent>[]): Promise<void> {
    const others = (await findChats(tx, { group_key: chat.group_key }, { limit: 100 })).filter(
      ({ agent_id }) => agent_id !== agent.id,
    );
    if (others.length === 0) return;
    const filter = {
      sessionIds: idsOf(others),
      kinds: ['MESSAGE_RECEIVED', 'REPLIED'],
      newestFirst: true,
      limit: MOST_OVERHEARD,
    };
    for (const event of (await this.engine.events.list(tx, filter)).reverse()) {
      const at = Date.parse(event.at);
      if (event.id <= chat.heard_up_to || isBeforeReset(agent, { last_message_at: at, last_active_at: at }, tx.now))
        continue;
      if (event.kind === 'REPLIED') {
        const name = all.find(({ id }) => id === event.data.agent_id)?.name ?? event.data.name;
        await postMail(tx, chat.id, overheard('Agent', name, event.data.text, all));
      } else if (event.kind === 'MESSAGE_RECEIVED') {
        await postMail(tx, chat.id, overheard('Person', event.data.from ?? 'the owner', event.data.text, all));
      }
      await updateChat(tx, chat.id, { heard_up_to: event.id });
    }
  }
}
