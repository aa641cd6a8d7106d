import type { Model } from '../../platform/models/catalog.ts';
import type { Profile } from '../engine.ts';
import type { RunContext } from '../runs/context.ts';
import type { ModelWork } from '../runs/run.ts';
import type { Tool } from '../tools/tool.ts';

/** Work could not end without them. */
const ALWAYS_OFFERED = ['finish', 'block', 'verdict'];

/** What an agent works with. It is read anew for each step, so that mending it takes effect at once. */
export interface Setup {
  profile: Profile;
  model: Model;
  tools: Tool[];
  approve: string[];
}

export function setupOf({ engine }: RunContext, work: ModelWork): Setup {
  const profile = engine.profileOf(work.agentId);
  const model = engine.models.resolve(work.model ?? profile.model);
  const isOffered = ({ name, offeredTo = ['agent', 'chat'] }: Tool) =>
    offeredTo.includes(work.kind) && (!profile.tools || [...profile.tools, ...ALWAYS_OFFERED].includes(name));
  return {
    profile,
    model: { ...model, effort: model.efforts.find((effort) => effort === profile.effort) },
    tools: engine.tools.filter(isOffered),
    approve: [...profile.approve, ...work.approve],
  };
}
