// An agent is told what was said without it: to the chat's other members, and in other agents' chats in the same channel.

import type { Agent } from '../../contract/agent.ts';
import type { Origin } from '../../contract/chat.ts';
import type { Unrendered } from '../../contract/text.ts';
import { postMail } from '../../engine/sessions/inbox.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { EventLog } from '../../platform/events/event-log.ts';
import { idsOf } from '../../platform/ids.ts';
import { chatIdOf, findChats, membersOf, updateChat } from './members.ts';
import { groupKey, isBeforeReset, isSamePlace, sessionKey } from './scopes.ts';
import type { ChatRow } from './tables.ts';
import { overheard } from './wording.ts';

const MOST_OVERHEARD = 50;

/** The other agents' chats in a group, or with one person. */
async function neighboursOf(tx: Tx, agentId: string, place: Origin, agents: Unrendered<Agent>[]): Promise<ChatRow[]> {
  const group_key = groupKey(place);
  const chats = await (group_key
    ? findChats(tx, { group_key }, { limit: 100 })
    : tx.rows('chats', { key: agents.map((agent) => sessionKey(agent, place)) }).all());
  return chats.filter(({ agent_id }) => agent_id !== agentId);
}

/** Leaves it as mail. `place` is where the member is about to answer. */
export async function overhear(
  events: EventLog,
  tx: Tx,
  member: ChatRow,
  place: Origin | null,
  agents: Unrendered<Agent>[],
): Promise<void> {
  const agent = agents.find(({ id }) => id === member.agent_id);
  const own = await membersOf(tx, chatIdOf(member));
  const neighbours = place ? await neighboursOf(tx, member.agent_id, place, agents) : [];
  if (!agent || own.length + neighbours.length === 1) return;
  const chats = [own[0] as ChatRow, ...neighbours];
  const filter = {
    sessionIds: idsOf(chats),
    kinds: ['MESSAGE_RECEIVED', 'REPLIED'],
    newestFirst: true,
    limit: MOST_OVERHEARD,
  };
  const found = (await events.list(tx, filter)).filter(({ id }) => id > member.heard_up_to).reverse();

  for (const { kind, data, session_id, at } of found) {
    if (kind !== 'REPLIED' && kind !== 'MESSAGE_RECEIVED') continue;
    const chat = chats.find(({ id }) => id === session_id) as ChatRow;
    const parties = kind === 'REPLIED' ? [data.agent_id] : (data.agents ?? [chat.agent_id]);
    if (parties.includes(agent.id)) continue;
    const isHere = chat === own[0];
    if (!isHere) {
      const time = Date.parse(at);
      // A neighbour may also talk with other people, and a message to several is in the chat of each.
      const isOurs = !!place?.group || isSamePlace((kind === 'REPLIED' ? data.to : data.origin) ?? null, place);
      const isRepeat = kind === 'MESSAGE_RECEIVED' && !!data.origin && parties[0] !== chat.agent_id;
      if (!isOurs || isRepeat || isBeforeReset(agent, { last_message_at: time, last_active_at: time }, tx.now))
        continue;
    }
    const name = kind === 'REPLIED' ? (agents.find(({ id }) => id === data.agent_id)?.name ?? data.name) : data.from;
    const copyOf = isHere ? own.find(({ agent_id }) => agent_id === parties[0])?.id : undefined;
    await postMail(tx, member.id, {
      ...overheard(kind === 'REPLIED' ? 'Agent' : 'Person', name, data.text, agents),
      copyOf,
    });
  }
  await updateChat(tx, member, { heard_up_to: found.at(-1)?.id ?? member.heard_up_to });
}
