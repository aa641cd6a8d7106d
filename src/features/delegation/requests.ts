// What a model may ask of a sub-agent, and how that is read.

import { z } from 'zod';
import { Budget } from '../../contract/budget.ts';
import { addUnique } from '../../contract/graph.ts';
import { listOf, text } from '../../contract/input.ts';
import { CheckInput, checkGraph, line } from '../../contract/plan.ts';
import type { DelegationMode } from '../../contract/sub-agent.ts';
import { ToolError } from '../../engine/sessions/tool-error.ts';
import { LooseCheck, parsed, withoutNulls } from '../../engine/tools/loose-input.ts';
import type { WaitingContext } from '../../engine/tools/tool.ts';
import { shorten } from '../../platform/models/prompt-text.ts';
import type { Agents } from '../agents/agents.ts';
import type { Wanted } from './sub-agents.ts';

/** The bounds would only be noise in a tool's schema, and are checked afterwards. */
export const LooseBudget = z
  .looseObject({
    max_cost_usd: z.number().optional(),
    context_budget: z.number().optional().describe('Tokens for its own calls.'),
    max_agent_iterations: z.number().optional(),
  })
  .describe('It can only narrow your own.');

const Asked = z.object({
  prompt: z
    .string()
    .trim()
    .min(1)
    .max(200_000)
    .describe('All that it needs to know: it sees nothing of this conversation.'),
  key: text(z.string().trim().max(60)).optional().describe('A short name for it.'),
  agent: z.string().optional().describe("Another agent's name. Default: a fresh copy of you."),
  after: listOf(line(60)).optional().describe('In a dag: the keys of those whose results and files it needs.'),
  checks: listOf(LooseCheck).optional().describe('Muster runs them on its work, and sends failures back to it.'),
  budget: LooseBudget.optional(),
});
type Asked = z.output<typeof Asked>;

export const AskedList = withoutNulls(
  listOf(z.preprocess((value) => (typeof value === 'string' ? { prompt: value } : value), Asked)),
);

/** A check is a command that the model chose, like any call of bash. */
export const runsCommands = (tasks: Asked[]) =>
  tasks.some(({ checks }) => checks?.some(({ shell }) => shell)) ? 'bash' : undefined;

const Graph = z.object({
  tasks: z
    .array(z.object({ key: z.string(), after: z.array(z.string()), checks: z.array(CheckInput), budget: Budget }))
    .min(1)
    .superRefine(checkGraph),
});

/** Every mode is a graph: a chain has a link from each to the next, and all but a dag have no other. */
export function readWanted(
  mode: DelegationMode,
  asked: Asked[],
  { toolbox }: WaitingContext,
  agents: Agents,
): Wanted[] {
  if (mode !== 'dag' && mode !== 'chain' && asked.some(({ after }) => after?.length))
    throw new ToolError(
      `Nothing was started. In the mode "${mode}" no sub-agent waits for another. Use "dag", or leave "after" out.`,
    );
  if (runsCommands(asked) && !toolbox.tools.some(({ name }) => name === 'bash'))
    throw new ToolError('Nothing was started. You cannot run commands, so use "semantic" checks only.');
  const isLinked = mode === 'dag' || mode === 'chain';
  const keys = asked.map(({ key }, index) => (isLinked && key) || `step-${index + 1}`);
  const { tasks } = parsed(Graph, {
    tasks: asked.map(({ after = [], checks = [], budget = {} }, index) => ({
      key: keys[index],
      checks,
      budget,
      after: mode === 'chain' ? keys.slice(Math.max(0, index - 1), index) : after,
    })),
  });
  return tasks.map((task, index) => {
    const { key, prompt, agent } = asked[index] as Asked;
    const chosen = agent?.trim() ? agents.named(agent) : undefined;
    if (chosen?.error) throw new ToolError(`Nothing was started. The agent "${agent}" is broken, so choose another.`);
    return { ...task, key: isLinked ? task.key : key || undefined, prompt, agentId: chosen?.id };
  });
}

const essence = (prompt: string) =>
  prompt
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/\s+/g, ' ')
    .replace(/[\s.。!?]+$/, '');

/** For a swarm: what none of its members, and no earlier one in the list, has been asked. Members choose their keys apart, so a key says nothing. */
export function withoutRepeats(wanted: Wanted[], members: { key: string; prompt: string }[]) {
  const [asked, keys] = [new Set(members.map(({ prompt }) => essence(prompt))), new Set(members.map(({ key }) => key))];
  const [fresh, dropped] = [[] as Wanted[], [] as string[]];
  for (const each of wanted) {
    if (asked.has(essence(each.prompt))) dropped.push(each.key ?? shorten(each.prompt, 30));
    else fresh.push({ ...each, key: each.key && addUnique(keys, each.key) });
    asked.add(essence(each.prompt));
  }
  return { fresh, dropped };
}
