// The unsaved edits to an agent. They outlast a failed save, a change of tab and a reload.

import { useMutation } from '@tanstack/react-query';
import type { Agent, AgentChanges } from '../../src/contract/agent.ts';
import { MusterError } from '../../src/contract/errors.ts';
import { api } from '../data/api.ts';
import { reread } from '../data/queries.ts';
import { useEdits } from '../settings/edits.ts';
import { budgetLabel, toBudget, toNumber, typedBudget } from '../spend/budget-fields.tsx';
import { toLines } from '../ui/form.tsx';
import { t } from '../ui/preferences.ts';
import { fieldProblem } from '../ui/problem.tsx';
import { useKept } from '../ui/store.ts';
import { approvalLabel, fallbackLabel } from './pickers.tsx';

export function fieldsOf(agent: Agent) {
  return {
    name: agent.name,
    identityName: agent.identity.name ?? '',
    patterns: agent.identity.mention_patterns.join('\n'),
    description: agent.description,
    allowDiscovery: agent.allow_discovery,
    provider: agent.model?.provider ?? '',
    modelId: agent.model?.id ?? '',
    fallbacks: agent.fallback_models?.join('\n') ?? '',
    effort: agent.thinking_effort ?? '',
    systemPrompt: agent.system_prompt,
    tools: agent.tools,
    skills: agent.skills,
    mcp: agent.mcp,
    command: agent.acp?.command ?? '',
    args: agent.acp?.args?.join('\n') ?? '',
    variables: agent.acp?.env?.join('\n') ?? '',
    allow: (agent.acp?.allow ?? []) as string[],
    turnSeconds: String(agent.acp?.timeout_seconds ?? ''),
    isOutside: !!agent.acp,
    approve: agent.approve,
    budget: typedBudget(agent.budget),
    scope: agent.session_scope as string,
    idleMinutes: String(agent.session_idle_minutes),
    resetTime: agent.session_daily_reset?.time ?? '',
    resetZone: agent.session_daily_reset?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}

export type Fields = ReturnType<typeof fieldsOf>;
export type FieldName = keyof Fields;
export type Tab = 'overview' | 'model' | 'sessions' | 'capabilities';

/** `path` is the field's place in agent.json, by which the server names it. */
export const about: Record<FieldName, { label: string; path: string; tab: Tab }> = {
  name: { label: t('Display name', '显示名称'), path: 'name', tab: 'overview' },
  identityName: { label: t('Channel identity', '渠道身份'), path: 'identity.name', tab: 'overview' },
  patterns: { label: t('Mention patterns', '提及方式'), path: 'identity.mention_patterns', tab: 'overview' },
  description: { label: t('Description', '描述'), path: 'description', tab: 'overview' },
  allowDiscovery: {
    label: t('Let other agents discover it', '允许其他智能体发现它'),
    path: 'allow_discovery',
    tab: 'overview',
  },
  provider: { label: t('Provider', '模型服务'), path: 'model.provider', tab: 'model' },
  modelId: { label: t('Model', '模型'), path: 'model.id', tab: 'model' },
  fallbacks: { label: fallbackLabel, path: 'fallback_models', tab: 'model' },
  effort: { label: t('Effort', '思考强度'), path: 'thinking_effort', tab: 'model' },
  systemPrompt: { label: t('System prompt', '系统提示词'), path: 'system_prompt', tab: 'model' },
  tools: { label: t('Tools', '工具'), path: 'tools', tab: 'capabilities' },
  skills: { label: t('Skills', '技能'), path: 'skills', tab: 'capabilities' },
  mcp: { label: t('MCP servers', 'MCP 服务器'), path: 'mcp', tab: 'capabilities' },
  isOutside: { label: t('Who does the work', '由谁来工作'), path: 'acp.kind', tab: 'model' },
  command: { label: t('Command', '命令'), path: 'acp.command', tab: 'model' },
  args: { label: t('Arguments', '参数'), path: 'acp.args', tab: 'model' },
  variables: { label: t('Variables to pass on', '要传递的环境变量'), path: 'acp.env', tab: 'model' },
  allow: { label: t('Without asking me, it may', '无需询问即可'), path: 'acp.allow', tab: 'model' },
  turnSeconds: { label: t('Seconds for one turn', '单轮时限（秒）'), path: 'acp.timeout_seconds', tab: 'model' },
  approve: { label: approvalLabel, path: 'approve', tab: 'model' },
  budget: { label: budgetLabel, path: 'budget', tab: 'model' },
  scope: { label: t('Scope', '会话范围'), path: 'session_scope', tab: 'sessions' },
  idleMinutes: { label: t('Idle reset', '空闲重置'), path: 'session_idle_minutes', tab: 'sessions' },
  resetTime: { label: t('Daily reset', '每日重置'), path: 'session_daily_reset.time', tab: 'sessions' },
  resetZone: { label: t('Time zone', '时区'), path: 'session_daily_reset.time_zone', tab: 'sessions' },
};

export const fieldNames = Object.keys(about) as FieldName[];

/** One a line, or with commas between those that start with @. */
export const toPatterns = (text: string) => toLines(text.replaceAll(/[,，、]\s*(?=[@＠])/g, '\n'));

/** Only what was edited, so that the rest of the file is left alone. */
function changesOf(edits: Partial<Fields>, all: Fields) {
  const ifEdited = <Value>(value: Value, ...names: FieldName[]) =>
    names.some((name) => name in edits) ? value : undefined;
  const identity = {
    name: ifEdited(all.identityName.trim() || null, 'identityName'),
    mention_patterns: ifEdited(toPatterns(all.patterns), 'patterns'),
  };
  const acp = {
    command: all.command,
    args: toLines(all.args),
    env: toLines(all.variables),
    allow: all.allow,
    timeout_seconds: toNumber(all.turnSeconds),
  };
  return {
    name: edits.name,
    description: edits.description,
    allow_discovery: edits.allowDiscovery,
    system_prompt: edits.systemPrompt,
    tools: edits.tools,
    skills: edits.skills,
    mcp: edits.mcp,
    acp: ifEdited(all.isOutside ? acp : null, 'isOutside', 'command', 'args', 'variables', 'allow', 'turnSeconds'),
    approve: edits.approve,
    budget: edits.budget && toBudget(edits.budget),
    session_scope: edits.scope,
    identity: ifEdited(identity, 'identityName', 'patterns'),
    model: ifEdited(all.provider ? { provider: all.provider, id: all.modelId } : null, 'provider', 'modelId'),
    fallback_models: ifEdited(all.fallbacks.trim() ? toLines(all.fallbacks) : null, 'fallbacks'),
    thinking_effort: ifEdited(all.effort || null, 'effort'),
    session_idle_minutes: ifEdited(all.idleMinutes.trim() ? Number(all.idleMinutes) : null, 'idleMinutes'),
    session_daily_reset: ifEdited(
      all.resetTime ? { time: all.resetTime, time_zone: all.resetZone } : null,
      'resetTime',
      'resetZone',
    ),
  } satisfies Partial<Record<keyof AgentChanges, unknown>>;
}

const together: FieldName[][] = [
  ['provider', 'modelId'],
  ['isOutside', 'command', 'args', 'variables'],
  ['resetTime', 'resetZone'],
];

/** A new agent may have the id of a deleted one, and gets none of its drafts. */
export const draftKey = ({ id, created_at }: Agent) => `agent.${id}.${created_at}`;

export function useAgentDraft(agent: Agent) {
  const form = useEdits(`${draftKey(agent)}.edits`, fieldsOf(agent), { together });
  const { values, edits, isDirty } = form;
  /** The agent as it was at the first edit. */
  const [first, setBase] = useKept<Agent | null>(`base.${draftKey(agent)}`, null);
  const base = (isDirty && first) || agent;
  const saving = useMutation({
    async mutationFn({ version, sent }: { version: number; sent: Partial<Fields> }) {
      const saved = api.call('changeAgent', { id: agent.id, body: { ...changesOf(sent, values), version } });
      return saved.finally(() => reread('listAgents'));
    },
    onSuccess(saved, { sent }) {
      setBase(saved);
      form.settle(sent);
    },
  });
  function edit(changes: Partial<Fields>): void {
    // How the last draft failed says nothing of this one.
    if (!isDirty && saving.isError) saving.reset();
    setBase(base);
    form.edit(changes);
  }
  const problemOf = (name: FieldName) => (isDirty ? fieldProblem(saving.error, about[name].path) : undefined);
  return {
    agent,
    base,
    values,
    edits,
    saving,
    edit,
    problemOf,
    isDirty,
    hasConflict: isDirty && saving.error instanceof MusterError && saving.error.code === 'stale_version',
    save: () => isDirty && !saving.isPending && saving.mutate({ version: base.version, sent: edits }),
    /** For a person who has been shown the server's version. */
    saveOverTheirs() {
      setBase(agent);
      saving.mutate({ version: agent.version, sent: edits });
    },
    discard: form.discard,
    field: (name: FieldName) => ({ label: about[name].label, problem: problemOf(name) }),
    control: <Name extends FieldName>(name: Name) => ({
      value: values[name],
      onChange: (value: Fields[Name]) => edit({ [name]: value }),
    }),
  };
}

export type AgentDraft = ReturnType<typeof useAgentDraft>;
