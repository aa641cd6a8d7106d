// The `muster agent` commands.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import type { Agent } from '../../contract/agent.ts';
import { MusterError } from '../../contract/errors.ts';
import { fields, ModelName, parseInput } from '../../contract/input.ts';
import { presets } from '../../contract/outside.ts';
import { readText } from '../../platform/config/document.ts';
import type { Env } from '../../platform/config/home.ts';
import { withClient } from './connection.ts';
import { indent, oneLine, pad, printable, printJson, Terminal, widest } from './format.ts';
import { ask, canAsk } from './prompt.ts';

interface Options {
  json?: boolean;
}

export interface AddOptions extends Options {
  name?: string;
  description?: string;
  model?: string;
  fallbackModels?: string[];
  effort?: string;
  prompt?: string;
  mention?: string[];
  preset?: string;
  allow?: string[];
  default?: boolean;
}

const modelText = ({ model, thinking_effort, acp }: Agent) =>
  acp
    ? `runs ${[acp.command, ...(acp.args ?? [])].join(' ')}`
    : [model ? `${model.provider}/${model.id}` : 'the default model', thinking_effort].filter(Boolean).join(', ');

function printAgents(agents: Agent[]): void {
  const terminal = new Terminal();
  const [idWidth, nameWidth] = [widest(agents.map(({ id }) => id)), widest(agents.map(({ name }) => oneLine(name)))];
  for (const agent of agents) {
    const { id, name, is_default, cannot_start } = agent;
    terminal.say(
      `${pad(oneLine(id), idWidth)}  ${pad(oneLine(name), nameWidth)}  ${oneLine(modelText(agent))}${is_default ? '  (default agent)' : ''}`,
    );
    if (cannot_start) terminal.say(terminal.paint('yellow', indent(`Cannot start: ${printable(cannot_start)}`, 2)));
  }
}

function report({ json }: Options, agent: Agent): number {
  if (json) printJson(agent);
  else printAgents([agent]);
  return 0;
}

export function listAgents({ json }: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const { items } = await client.call('listAgents', {});
    if (json) printJson({ agents: items });
    else printAgents(items);
    return 0;
  });
}

export function addAgent(id: string, options: AddOptions, env: Env): Promise<number> {
  const { name, description, effort, prompt, mention } = options;
  const [provider, ...rest] =
    parseInput(fields({ '--model': ModelName.optional() }), { '--model': options.model })['--model']?.split('/') ?? [];
  const model = provider ? { provider, id: rest.join('/') } : undefined;
  const preset = presets.find(({ id }) => id === options.preset);
  if (options.allow && !preset)
    throw new MusterError('invalid_input', '--allow is for an outside agent. Add --preset.');
  const body = {
    id,
    name: name ?? preset?.name,
    acp: preset && { ...preset.acp, allow: options.allow },
    description,
    model,
    fallback_models: options.fallbackModels,
    thinking_effort: effort,
    system_prompt: prompt,
    identity: { mention_patterns: mention },
  };
  return withClient(env, async (client) => {
    const agent = await client.call('createAgent', { body });
    return report(options, options.default ? await client.call('setDefaultAgent', { id }) : agent);
  });
}

/** A file that is refused holds up no other. */
export async function importAgents(given: string[], { json }: Options, env: Env): Promise<number> {
  const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const filesIn = (cwd: string) =>
    globSync('**/*.md', { cwd, caseSensitiveMatch: false, ignore: '**/readme.md' })
      .sort()
      .map((name) => join(cwd, name));
  const paths = given.flatMap((path) => (isFolder(path) ? filesIn(path) : path));
  if (paths.length === 0)
    throw new MusterError(
      'invalid_input',
      `There is no .md file in ${given.join(', ')}. Give a folder such as .claude/agents.`,
    );
  const [agents, refusals, terminal] = [[] as Agent[], [] as string[], new Terminal()];
  await withClient(env, async (client) => {
    for (const path of paths) {
      try {
        const { agent, notes } = await client.call('importAgent', { body: { path, content: readText(path) } });
        agents.push(agent);
        for (const note of notes) terminal.warn(`${path}: ${note}`);
      } catch (error) {
        if (!(error instanceof MusterError)) throw error;
        refusals.push(error.message.includes(path) ? error.message : `${path}: ${error.message}`);
      }
    }
  });
  if (agents.length === 0) throw new MusterError('invalid_input', refusals.join('\n'));
  if (json) printJson(given.length === 1 && given[0] === paths[0] ? agents[0] : { agents });
  else printAgents(agents);
  for (const refusal of refusals) console.error(printable(refusal));
  return refusals.length > 0 ? 1 : 0;
}

export function setDefaultAgent(id: string, options: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => report(options, await client.call('setDefaultAgent', { id })));
}

export function showAgent(id: string, options: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const agent = await client.call('getAgent', { id });
    report(options, agent);
    if (options.json || agent.error) return 0;
    const { identity, session_idle_minutes: idle, session_daily_reset: daily } = agent;
    const files = (await client.call('listWorkspace', { id })).items;
    const facts = {
      Description: agent.description,
      Mentions: identity.mention_patterns.join(', '),
      'Answers as': identity.name,
      Tools: agent.tools && (agent.tools.join(', ') || 'none'),
      Skills: agent.skills && (agent.skills.join(', ') || 'none'),
      Approval: agent.approve.join(', '),
      Scope: agent.session_scope,
      Resets:
        [idle > 0 && `after ${idle} idle minutes`, daily && `daily at ${daily.time} ${daily.time_zone}`]
          .filter(Boolean)
          .join(', ') || 'never',
      Sessions: String((await client.call('agentUsage', { id })).sessions),
      File: agent.file,
      Workspace: `${agent.workspace} (${files.map(({ name, exists }) => (exists ? name : `${name} is missing`)).join(', ')})`,
      Prompt: agent.system_prompt,
    };
    const terminal = new Terminal();
    for (const [name, value] of Object.entries(facts))
      if (value) terminal.say(`${terminal.paint('dim', pad(name, 12))} ${indent(printable(value), 13).trim()}`);
    return 0;
  });
}

export async function deleteAgent(id: string, { json, yes }: Options & { yes?: boolean }, env: Env): Promise<number> {
  const terminal = new Terminal(json);
  // The home is not held while the person thinks.
  const [agent, usage] = await withClient(env, (client) =>
    Promise.all([client.call('getAgent', { id }), client.call('agentUsage', { id })]),
  );
  if (!yes && !agent.is_default && !usage.is_running) {
    const tasks =
      usage.unfinished_tasks > 0
        ? ` Its unfinished tasks (${usage.unfinished_tasks}) are blocked until they get another agent.`
        : '';
    const warning = `This deletes the agent "${id}", its workspace ${agent.workspace} and its sessions (${usage.sessions}). It cannot be undone.${tasks}`;
    if (!canAsk(terminal)) throw new MusterError('invalid_input', `${warning} To go ahead, add --yes.`);
    terminal.say(warning);
    if ((await ask(terminal, 'Type its id to go ahead: ')) !== id) {
      terminal.say('Nothing was deleted.');
      return 1;
    }
  }
  await withClient(env, (client) => client.call('deleteAgent', { id }));
  if (json) printJson({ deleted: id });
  else terminal.say(`Deleted "${id}".`);
  return 0;
}
