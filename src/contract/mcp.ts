// MCP servers whose tools agents can use.

import { z } from 'zod';
import { choice, complain, listOf, named, text } from './input.ts';
import { say } from './phrases.ts';
import { line } from './plan.ts';
import { Sentence } from './text.ts';

export const mcpUses = ['allow', 'disable', 'require'] as const;
export type McpUse = (typeof mcpUses)[number];

/** An agent's choice. "*" stands for the servers that it does not name. */
export const chosenUse = (choices: Record<string, McpUse>, server: string): McpUse =>
  Object.hasOwn(choices, server) ? (choices[server] as McpUse) : choices['*'] === 'disable' ? 'disable' : 'allow';

const Words = z.record(z.string(), text());

/** As in .mcp.json. Keys that other programs add are ignored. */
export const McpDefinition = z
  .object({
    type: choice(['stdio', 'http', 'streamable-http', 'streamablehttp', 'sse']).optional(),
    command: line(2000).optional(),
    args: listOf(text()).optional(),
    env: Words.optional(),
    cwd: line(2000).optional(),
    url: line(5000).optional(),
    headers: Words.optional(),
    disabled: z.boolean().optional(),
    sandbox: z.boolean().optional().describe('False runs the command with all your permissions.'),
    timeout_seconds: z.number().positive().max(86_400).optional().describe('For one call. Default 120.'),
  })
  .superRefine(({ type, command, url }, context) => {
    if (!command === !url) complain(context, say.commandOrUrl);
    if (type === 'sse') complain(context, say.oldTransport);
  });
export type McpDefinition = z.output<typeof McpDefinition>;

export const McpServer = named('McpServer', {
  name: z.string(),
  source: z.enum(['home', 'repository']),
  path: z.string(),
  definition: z
    .looseObject({})
    .describe(
      'As written, except that a value in "env" or "headers" that names no variable is hidden.',
    ) as z.ZodType<McpDefinition>,
  version: z.int(),
  is_accepted: z.boolean().describe("A repository's starts only once a person has accepted it as it is."),
  problem: Sentence.nullable(),
});
export type McpServer = z.infer<typeof McpServer>;

export const HiddenMcpServer = z.object({ name: z.string(), path: z.string(), message: Sentence });
export type HiddenMcpServer = z.infer<typeof HiddenMcpServer>;

/** Sent back unchanged, it keeps the stored value, also under a new name. */
export const HIDDEN_VALUE = '••••••';

export const PROJECT_MCP_FILES = ['.mcp.json', '.vscode/mcp.json'];
