// Coding agents that do the work themselves, and speak the Agent Client Protocol.

import { z } from 'zod';
import { choice, HostPath, listOf, text, VariableName } from './input.ts';
import { line } from './plan.ts';

/** As the protocol sorts an agent's tools. */
const toolKinds = ['read', 'search', 'edit', 'delete', 'move', 'execute', 'fetch', 'think', 'other'] as const;

export const DEFAULT_TURN_SECONDS = 3600;

export const acpFields = {
  command: line(2000),
  args: listOf(text()).nullish(),
  env: z.preprocess((value, context) => {
    if (typeof value === 'object' && value && !Array.isArray(value))
      context.addIssue('List the names of the variables to pass on, never their values.');
    return value;
  }, listOf(VariableName).nullish()),
  login: listOf(HostPath).nullish().describe("Folders and files that it may read and write. Default: its preset's."),
  mode: line(200).nullish().describe('Its own mode to work in. Default: the one that asks.'),
  allow: listOf(choice([...toolKinds, 'all']))
    .nullish()
    .describe('The kinds of call that are allowed without asking a person.'),
  timeout_seconds: z
    .number()
    .positive()
    .max(7 * 24 * 3600)
    .nullish()
    .describe('For one turn, without its waits.'),
};
export const Acp = z.object(acpFields);
export type Acp = z.output<typeof Acp>;

export interface Preset {
  id: string;
  name: string;
  acp: { command: string; args: string[]; env: string[] };
  /** The program that people know, where `command` is an adapter for it. */
  program: string;
  install: string;
  signIn: string;
  login: string[];
  /** What in its login folder it would run later, outside the sandbox. These are read-only. */
  guarded: string[];
  variables?: Record<string, string>;
  /** The variable with a key, and what tells the program to use that. */
  key?: { variable: string; choice?: Record<string, string> };
  mode?: string;
  /** It drops all of a turn that was broken off, with the prompt. */
  forgetsCutTurns?: boolean;
}

export const presets: Preset[] = [
  {
    ...{
      id: 'claude',
      name: 'Claude Code',
      program: 'claude',
      signIn: 'claude',
      install: 'npm install -g @agentclientprotocol/claude-agent-acp',
    },
    acp: { command: 'claude-agent-acp', args: [], env: ['CLAUDE_CODE_OAUTH_TOKEN'] },
    login: ['~/.claude', '~/.claude.json'],
    guarded: [
      '~/.claude.json',
      ...['settings.json', 'CLAUDE.md', 'hooks', 'plugins', 'commands', 'agents', 'skills', 'local'].map(
        (name) => `~/.claude/${name}`,
      ),
    ],
  },
  {
    ...{
      id: 'codex',
      name: 'Codex',
      program: 'codex',
      signIn: 'codex login',
      install: 'npm install -g @agentclientprotocol/codex-acp',
    },
    acp: { command: 'codex-acp', args: [], env: ['CODEX_API_KEY'] },
    login: ['~/.codex'],
    guarded: ['config.toml', 'AGENTS.md', 'hooks.json', 'rules', 'skills'].map((name) => `~/.codex/${name}`),
    mode: 'workspace-write',
    key: { variable: 'CODEX_API_KEY', choice: { DEFAULT_AUTH_REQUEST: '{"methodId":"api-key"}' } },
  },
  {
    ...{
      id: 'gemini',
      name: 'Gemini CLI',
      program: 'gemini',
      signIn: 'gemini',
      install: 'npm install -g @google/gemini-cli',
    },
    acp: {
      command: 'gemini',
      args: ['--acp'],
      env: ['GEMINI_API_KEY', 'GOOGLE_GEMINI_BASE_URL', 'GOOGLE_CLOUD_PROJECT'],
    },
    login: ['~/.gemini'],
    guarded: ['settings.json', 'GEMINI.md', '.env', 'extensions', 'commands', 'policies', 'skills'].map(
      (name) => `~/.gemini/${name}`,
    ),
    // In a folder that it does not trust, it starts no MCP server.
    variables: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    key: { variable: 'GEMINI_API_KEY' },
    forgetsCutTurns: true,
  },
  {
    ...{
      id: 'opencode',
      name: 'opencode',
      program: 'opencode',
      signIn: 'opencode auth login',
      install: 'npm install -g opencode-ai',
    },
    acp: { command: 'opencode', args: ['acp'], env: [] },
    login: ['~/.local/share/opencode', '~/.config/opencode'],
    guarded: [
      'opencode.json',
      'opencode.jsonc',
      'AGENTS.md',
      'plugin',
      'plugins',
      'tool',
      'tools',
      'command',
      'commands',
    ].map((name) => `~/.config/opencode/${name}`),
    // By itself it asks for nothing.
    variables: {
      OPENCODE_PERMISSION: '{"edit":"ask","bash":"ask","webfetch":"ask"}',
      OPENCODE_DISABLE_AUTOUPDATE: 'true',
    },
  },
];

/** It is known by its program's name, also behind npx or node. */
export function presetOf({ command, args }: Pick<Acp, 'command' | 'args'>): Preset | undefined {
  const words = [command, ...(args ?? [])];
  return presets.find(({ acp, install }) =>
    words.some((word) => word.split('/').at(-1) === acp.command || word.includes(install.split(' ').at(-1) ?? '')),
  );
}

export const FoundProgram = z.object({
  id: z.string(),
  name: z.string(),
  state: z.enum(['installed', 'needs_adapter', 'missing']),
  install: z.string(),
  acp: z.object({ command: z.string(), args: z.array(z.string()), env: z.array(z.string()) }),
  agent_id: z.string().nullable().describe('An agent that already uses it.'),
});
export type FoundProgram = z.infer<typeof FoundProgram>;
