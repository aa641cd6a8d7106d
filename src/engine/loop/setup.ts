import type { Model } from '../../platform/models/catalog.ts';
import type { Profile } from '../engine.ts';
import type { RunContext } from '../runs/context.ts';
import type { ModelWork } from '../runs/run.ts';
import type { Tool } from '../tools/tool.ts';

/** They come with the kind of work, whatever the agent. */
const ALWAYS_OFFERED = ['finish', 'block', 'verdict', 'split', 'propose_task', 'propose_plan'];

/** What an agent works with. It is read anew for each step, so that mending it takes effect at once. */
export interface Setup {
  profile: Profile;
  model: Model;
  tools: Tool[];
  approve: string[];
}

export function setupOf({ engine }: RunContext, work: ModelWork, otherModel?: string): Setup {
  const profile = engine.profileOf(work.agentId);
  const model = engine.models.resolve(otherModel ?? work.model ?? profile.model);
  const isOffered = ({ name, partOf = name, offeredTo = ['agent', 'chat', 'sub_agent'] }: Tool) =>
    (Array.isArray(offeredTo) ? offeredTo.includes(work.kind) : offeredTo(work)) &&
    (!profile.tools || [...profile.tools, ...ALWAYS_OFFERED].includes(partOf));
  return {
    profile,
    model: { ...model, effort: model.efforts.find((effort) => effort === profile.effort) },
    tools: engine.tools.filter(isOffered),
    approve: [...new Set([...profile.approve, ...work.approve])],
  };
}

export const needsApproval = ({ approve }: Setup, tool: Tool, input: unknown) =>
  approve.some((name) => [tool.name, tool.standsFor?.(input)].includes(name));
