import type { Agent } from '../../contract/agent.ts';
import { agentIdFrom } from '../../contract/agent.ts';
import type { Role } from '../../contract/pipeline.ts';
import { foldedName } from '../../contract/skill.ts';

// Which agent fits a template's role.

/** Enough of each word that "reviewer" meets "review". Chinese has no spaces, so there it is every two characters. */
function stemsOf(text: string): Set<string> {
  const folded = foldedName(text);
  const words = folded.match(/[a-z]{3,}/g)?.map((word) => word.slice(0, 6)) ?? [];
  return new Set([...words, ...[...folded.matchAll(/(?=(\p{sc=Han}{2}))/gu)].map(([, pair = '']) => pair)]);
}

const shared = (a: Set<string>, b: Set<string>) => [...a].filter((stem) => b.has(stem)).length;

function fit(role: Pick<Role, 'id' | 'description' | 'skills'>, { id, name, description, skills }: Agent): number {
  if (agentIdFrom(role.id).replaceAll('_', '-') === id.replaceAll('_', '-') || foldedName(role.id) === foldedName(name))
    return Infinity;
  const [title, called] = [stemsOf(role.id), stemsOf(`${id} ${name}`)];
  return (
    3 * shared(title, called) +
    2 * shared(new Set(role.skills.map(foldedName)), new Set(skills?.map(foldedName))) +
    2 * shared(stemsOf(role.description), called) +
    Math.min(1, shared(title, stemsOf(description)))
  );
}

/** A description alone only breaks a tie, since a long one mentions everything. */
export function proposeAgent(role: Pick<Role, 'id' | 'description' | 'skills'>, agents: Agent[]): Agent {
  let [best, bestFit] = [agents.find(({ is_default }) => is_default) as Agent, 1];
  for (const agent of agents.filter(({ error }) => !error)) {
    const found = fit(role, agent);
    if (found > bestFit) [best, bestFit] = [agent, found];
  }
  return best;
}
