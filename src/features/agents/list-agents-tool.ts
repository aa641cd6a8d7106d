import { z } from 'zod';
import { defineTool } from '../../engine/tools/tool.ts';
import type { Agents } from './agents.ts';

export const listAgentsTool = (agents: Agents) =>
  defineTool({
    name: 'list_agents',
    effect: 'read',
    group: 'working',
    description: 'List the other agents that a task can be given to, with what each is for.',
    input: z.object({}),
    detail: () => '',
    async run(_, { agent }) {
      const others = agents.discoverableBy(agent.id);
      return { text: others.length > 0 ? JSON.stringify(others) : 'No other agent is listed.' };
    },
  });
