import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parse } from 'shell-quote';
import { WordedError } from '../../contract/errors.ts';
import type { McpDefinition } from '../../contract/mcp.ts';
import { type Env, expandHome } from '../../platform/config/home.ts';
import { withVariables } from './listings.ts';
import { say } from './phrases.ts';

/** People paste "npx -y some-server" as the command. It is split before variables are filled in, as their values may hold spaces. */
export function withCommandSplit(definition: McpDefinition, env: Env, folder: string): McpDefinition {
  if (!definition.command || !/\s/.test(definition.command)) return definition;
  const { command: whole = '', cwd = '.' } = withVariables(definition, env, folder);
  if (existsSync(resolve(folder, cwd, whole.startsWith('~') ? expandHome(whole, env) : whole))) return definition;
  const [command = '', ...args] = parse(definition.command, (name) => (name ? `\${${name}}` : '$')).map((word) => {
    if (typeof word === 'string') return word;
    if ('pattern' in word) return word.pattern;
    throw new WordedError(say.needsShell);
  });
  if (/^\w+=/.test(command)) throw new WordedError(say.needsShell);
  return { ...definition, command, args: [...args, ...(definition.args ?? [])] };
}
