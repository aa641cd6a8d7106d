import { defineFeature } from '../../engine/feature.ts';
import { Agents } from './agents.ts';
import { listAgentsTool } from './list-agents-tool.ts';

export const agentsFeature = defineFeature({
  open({ home, models, env }) {
    const agents = new Agents(home, models, env);
    return { agents, provides: { profileOf: (id) => agents.profileOf(id) }, tools: [listAgentsTool(agents)] };
  },
});
