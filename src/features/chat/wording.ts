// A chat's messages as its model reads them.

import type { Agent } from '../../contract/agent.ts';
import type { Origin } from '../../contract/chat.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Mail } from '../../engine/sessions/inbox.ts';
import { sections, shorten } from '../../platform/models/prompt-text.ts';
import { findMentions, withoutPatterns } from '../agents/mentions.ts';

const OWNER = 'the owner';
const OVERHEARD_TOKENS = 4000;

export const WAS_STOPPED = 'A person stopped your last answer. Leave it, and answer only what follows.';
export const ANOTHER_ANSWER =
  'The person asks you to try again. Give a new answer to their latest message, and propose no work that has been started already.';

/** Neither a name nor a line of the text can pass for someone else's label. */
function labelled(role: 'Person' | 'Agent', name: string, text: string): string {
  const safeName = name.replaceAll(/[\s[\]]+/g, ' ').trim();
  return `[${role}: ${safeName}] ${text.replaceAll(/\[(?=\s*(agent|person)\s*:)/gi, '(')}`;
}

/** People choose their own names, so the channel's id goes with it. */
export const nameOf = ({ name, peer }: Origin) => (name && name !== peer ? `${name} (${peer})` : peer);

/** `from` is given where several people speak. Null is whoever has the web app. */
export function messageTo(
  agentId: string,
  text: string,
  from: string | null | undefined,
  agents: Unrendered<Agent>[],
): Mail {
  const mentions = findMentions(text, agents);
  const name = agents.find(({ id }) => id === agentId)?.name;
  const said = withoutPatterns(text, mentions, agentId);
  const forModel = sections(
    from === undefined ? said : labelled('Person', from ?? OWNER, said),
    mentions.some(({ agent }) => agent.id !== agentId) &&
      `[Muster] You are ${JSON.stringify(name)}. The other agents named here answer for themselves.`,
  );
  return { kind: 'chat', text, from: from ?? undefined, forModel: forModel === text ? undefined : forModel };
}

export function overheard(
  role: 'Person' | 'Agent',
  from: string | null,
  text: string,
  agents: Unrendered<Agent>[],
): Mail {
  const said = withoutPatterns(text, findMentions(text, agents), '');
  return {
    kind: 'overheard',
    text,
    from: from ?? undefined,
    forModel: labelled(role, from ?? OWNER, shorten(said, OVERHEARD_TOKENS)),
  };
}
