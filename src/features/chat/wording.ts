// A chat's messages as its model reads them.

import type { Agent } from '../../contract/agent.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Mail } from '../../engine/sessions/inbox.ts';
import { sections } from '../../platform/models/prompt-text.ts';
import { findMentions, withoutPatterns } from '../agents/mentions.ts';

export const ANOTHER_ANSWER = 'The person asks you to try again. Give a new answer to their latest message.';

/** Neither a name nor a line of the text can pass for someone else's label. */
function labelled(role: 'Person' | 'Agent', name: string, text: string): string {
  const safeName = name.replaceAll(/[\s[\]]+/g, ' ').trim();
  return `[${role}: ${safeName}] ${text.replaceAll(/\[(?=\s*(agent|person)\s*:)/gi, '(')}`;
}

function handOver(names: string[]): string {
  const who = names.map((name) => JSON.stringify(name)).join(' and ');
  return (
    `[Muster] The person mentioned the agent ${who}, so this message is to be handed to ${names.length > 1 ? 'them' : 'it'}. ` +
    'Do not answer in its place: call `delegate` with that agent, with the message and what it needs of this conversation, and pass its answer on.'
  );
}

/** `from` is given where several people speak. */
export function messageTo(agentId: string, text: string, from: string | undefined, agents: Unrendered<Agent>[]): Mail {
  const mentions = findMentions(text, agents);
  const others = [...new Set(mentions.flatMap(({ agent }) => (agent.id === agentId ? [] : agent.name)))];
  const said = withoutPatterns(text, mentions, agentId);
  const forModel = sections(from ? labelled('Person', from, said) : said, others.length > 0 && handOver(others));
  return { kind: 'chat', text, from, forModel: forModel === text ? undefined : forModel };
}

export function overheard(role: 'Person' | 'Agent', from: string, text: string, agents: Unrendered<Agent>[]): Mail {
  return {
    kind: 'overheard',
    text,
    from,
    forModel: labelled(role, from, withoutPatterns(text, findMentions(text, agents), '')),
  };
}
