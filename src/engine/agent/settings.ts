import { MusterError } from '../../contract/errors.ts';
import type { Acp } from '../../contract/outside.ts';
import type { Env } from '../../platform/config/home.ts';
import type { Model } from '../../platform/models/catalog.ts';
import type { Profile } from '../engine.ts';
import type { RunContext } from '../runs/context.ts';
import type { ModelWork } from '../runs/run.ts';
import type { Tool } from '../tools/tool.ts';
import { programProblem } from './acp/installed.ts';
import { programName } from './acp/programs/habits.ts';

/** They come with the kind of work, whatever the agent. */
const ALWAYS_OFFERED = ['finish', 'block', 'verdict', 'split', 'propose_task', 'propose_plan'];

/** What an agent works with. It is read anew for each step, so that mending it takes effect at once. */
export interface AgentSettings {
  profile: Profile;
  model: Model;
  /** The program that does the work. `model` then only names it. */
  acp: Acp | null;
  tools: Tool[];
  approve: string[];
}

function standInFor(acp: Acp, env: Env): Model {
  const problem = programProblem(acp, env);
  if (problem) throw new MusterError('needs_setup', problem);
  const name = programName(acp);
  const provider = {
    name: `acp/${name}`,
    type: 'openai-compatible',
    baseUrl: '',
    apiKey: undefined,
    keyVariable: undefined,
  } as const;
  return { name, id: name, provider, context: 128_000, maxOutput: 8192, price: undefined, efforts: [] };
}

export function settingsOf({ engine }: RunContext, work: ModelWork, otherModel?: string): AgentSettings {
  const profile = engine.profileOf(work.agentId);
  // A verifier that is given a model of its own is meant to be that model.
  const acp = work.kind === 'verifier' && work.model ? null : profile.acp;
  const model = acp ? standInFor(acp, engine.env) : engine.models.resolve(otherModel ?? work.model ?? profile.model);
  const isOffered = ({ name, partOf = name, offeredTo = ['agent', 'chat', 'sub_agent'] }: Tool) =>
    (Array.isArray(offeredTo) ? offeredTo.includes(work.kind) : offeredTo(work)) &&
    (!profile.tools || [...profile.tools, ...ALWAYS_OFFERED].includes(partOf));
  return {
    profile,
    acp,
    model: { ...model, effort: model.efforts.find((effort) => effort === profile.effort) },
    tools: engine.tools.filter(isOffered),
    approve: [...new Set([...profile.approve, ...work.approve])],
  };
}

/** Has the provider say what it knows of the model, which may be newer than the price list. */
export async function learnModel({ engine }: RunContext, work: ModelWork): Promise<void> {
  const profile = engine.profileOf(work.agentId);
  if (!profile.acp || (work.kind === 'verifier' && work.model)) await engine.models.learn(work.model ?? profile.model);
}

export const needsApproval = ({ approve }: AgentSettings, tool: Tool, input: unknown) =>
  approve.some((name) => [tool.name, tool.standsFor?.(input)].includes(name));
