// The `muster agent` commands.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../../contract/agent.ts';
import { MusterError } from '../../contract/errors.ts';
import { fields, ModelName, parseInput } from '../../contract/input.ts';
import { presets } from '../../contract/outside.ts';
import { verbatim } from '../../contract/text.ts';
import { readText } from '../../platform/config/document.ts';
import type { Env } from '../../platform/config/home.ts';
import { glob } from '../../platform/glob.ts';
import { idsOf } from '../../platform/ids.ts';
import { pad, widest } from './columns.ts';
import { withClient } from './connection.ts';
import { indent, oneLine, printable, printJson, Terminal } from './format.ts';
import { shown, t } from './language.ts';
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
    ? t(`runs ${[acp.command, ...(acp.args ?? [])].join(' ')}`, `运行 ${[acp.command, ...(acp.args ?? [])].join(' ')}`)
    : [model ? `${model.provider}/${model.id}` : t('the default model', '默认模型'), thinking_effort]
        .filter(Boolean)
        .join(', ');

function printAgents(agents: Agent[]): void {
  const terminal = new Terminal();
  const [idWidth, nameWidth] = [widest(idsOf(agents)), widest(agents.map(({ name }) => oneLine(name)))];
  for (const agent of agents) {
    const { id, name, is_default, cannot_start } = agent;
    terminal.say(
      `${pad(oneLine(id), idWidth)}  ${pad(oneLine(name), nameWidth)}  ${oneLine(modelText(agent))}${is_default ? t('  (default agent)', '  （默认智能体）') : ''}`,
    );
    if (cannot_start)
      terminal.say(
        terminal.paint(
          'yellow',
          indent(t(`Cannot start: ${printable(cannot_start)}`, `无法启动：${printable(cannot_start)}`), 2),
        ),
      );
  }
}

function report({ json }: Options, agent: Agent): number {
  if (json) printJson(agent);
  else printAgents([agent]);
  return 0;
}

export function listAgents({ json }: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    await client.call('checkModels', {});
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
    throw new MusterError(
      'invalid_input',
      t('--allow is for an outside agent. Add --preset.', '--allow 只用于外部智能体。请加上 --preset。'),
    );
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
  const filesIn = async (cwd: string) =>
    (await glob('**/*.md', { cwd, caseSensitiveMatch: false, ignore: '**/readme.md' }))
      .sort()
      .map((name) => join(cwd, name));
  const paths = (await Promise.all(given.map((path) => (isFolder(path) ? filesIn(path) : path)))).flat();
  if (paths.length === 0)
    throw new MusterError(
      'invalid_input',
      t(
        `There is no .md file in ${given.join(', ')}. Give a folder such as .claude/agents.`,
        `${given.join(', ')} 中没有 .md 文件。请给出 .claude/agents 这样的文件夹。`,
      ),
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
        const refusal = shown(error.words);
        refusals.push(refusal.includes(path) ? refusal : `${path}: ${refusal}`);
      }
    }
  });
  if (agents.length === 0) throw new MusterError('invalid_input', verbatim(refusals.join('\n')));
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
    await client.call('checkModels', {});
    const agent = await client.call('getAgent', { id });
    report(options, agent);
    if (options.json || agent.error) return 0;
    const { identity, session_idle_minutes: idle, session_daily_reset: daily } = agent;
    const files = (await client.call('listWorkspace', { id })).items;
    const facts = {
      [t('Description', '描述')]: agent.description,
      [t('Mentions', '提及方式')]: identity.mention_patterns.join(', '),
      [t('Answers as', '回答时的名字')]: identity.name,
      [t('Tools', '工具')]: agent.tools && (agent.tools.join(', ') || t('none', '无')),
      [t('Skills', '技能')]: agent.skills && (agent.skills.join(', ') || t('none', '无')),
      [t('Approval', '需要批准')]: agent.approve.join(', '),
      [t('Scope', '会话范围')]: agent.session_scope,
      [t('Resets', '重置')]:
        [
          idle > 0 && t(`after ${idle} idle minutes`, `空闲 ${idle} 分钟后`),
          daily && t(`daily at ${daily.time} ${daily.time_zone}`, `每天 ${daily.time} ${daily.time_zone}`),
        ]
          .filter(Boolean)
          .join(', ') || t('never', '从不'),
      [t('Sessions', '会话')]: String((await client.call('agentUsage', { id })).sessions),
      [t('File', '文件')]: agent.file,
      [t('Workspace', '工作区')]:
        `${agent.workspace} (${files.map(({ name, exists }) => (exists ? name : t(`${name} is missing`, `缺少 ${name}`))).join(', ')})`,
      [t('Prompt', '提示词')]: agent.system_prompt,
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
        ? t(
            ` Its unfinished tasks (${usage.unfinished_tasks}) are blocked until they get another agent.`,
            `它未完成的任务（${usage.unfinished_tasks} 个）会被阻塞，直到换用另一个智能体。`,
          )
        : '';
    const warning = t(
      `This deletes the agent "${id}", its workspace ${agent.workspace} and its sessions (${usage.sessions}). It cannot be undone.${tasks}`,
      `这会删除智能体 "${id}"、它的工作区 ${agent.workspace} 和它的会话（${usage.sessions} 个），且无法撤销。${tasks}`,
    );
    if (!canAsk(terminal))
      throw new MusterError(
        'invalid_input',
        t(`${warning} To go ahead, add --yes.`, `${warning}如要继续，请加上 --yes。`),
      );
    terminal.say(warning);
    if ((await ask(terminal, t('Type its id to go ahead: ', '输入它的 id 以继续：'))) !== id) {
      terminal.say(t('Nothing was deleted.', '没有删除任何内容。'));
      return 1;
    }
  }
  await withClient(env, (client) => client.call('deleteAgent', { id }));
  if (json) printJson({ deleted: id });
  else terminal.say(t(`Deleted "${id}".`, `已删除 "${id}"。`));
  return 0;
}
