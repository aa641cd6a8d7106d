import type { Command } from 'commander';
import { Option } from 'commander';
import type { Env } from '../../platform/config/home.ts';
import { commaSeparated, exitWith, json, repeated } from './options.ts';

export function defineAgentCommands(group: Command, env: Env): void {
  const load = () => import('./agents.ts');
  group
    .command('list')
    .description('list the agents')
    .action(exitWith(async (options) => (await load()).listAgents(options, env)));
  group
    .command('add <id>')
    .description('make an agent, with a workspace of its own')
    .option('--name <name>', 'its display name')
    .option('-d, --description <text>', 'what it is for')
    .option('--model <provider/id>', 'instead of the default model')
    .option('--fallback-models <models>', 'what takes over when that is down, with commas between', commaSeparated)
    .option('--effort <level>', 'how hard that model thinks')
    .addOption(
      new Option('--preset <program>', 'have a coding agent that you have installed do its work')
        .choices(['claude', 'codex', 'gemini', 'opencode'])
        .conflicts(['model', 'fallbackModels', 'effort']),
    )
    .option(
      '--allow <kinds>',
      'what that program may do without asking you, such as edit,execute or all',
      commaSeparated,
    )
    .option('--default', 'make it the default agent')
    .option('--prompt <text>', 'its system prompt')
    .option('--mention <pattern>', 'text that routes a message to it; may be repeated (default: @id)', repeated)
    .action(exitWith(async (id, options) => (await load()).addAgent(id, options, env)));
  group
    .command('import <files...>')
    .description("make agents from Claude Code's agent files, or from a folder of them such as .claude/agents")
    .action(exitWith(async (files, options) => (await load()).importAgents(files, options, env)));
  group
    .command('show <id>')
    .description('show an agent')
    .action(exitWith(async (id, options) => (await load()).showAgent(id, options, env)));
  group
    .command('default <id>')
    .description('make it the default agent')
    .action(exitWith(async (id, options) => (await load()).setDefaultAgent(id, options, env)));
  group
    .command('delete <id>')
    .description('delete an agent, its workspace and its chats')
    .option('-y, --yes', 'do not ask')
    .action(exitWith(async (id, options) => (await load()).deleteAgent(id, options, env)));
  for (const command of group.commands) command.addOption(json());
}

export function defineApprovalCommands(group: Command, env: Env): void {
  const load = () => import('./approvals.ts');
  group
    .command('list')
    .description('show what waits for an answer')
    .action(exitWith(async (options) => (await load()).listApprovals(options, env)));
  for (const verb of ['accept', 'reject']) {
    group
      .command(`${verb} <id>`)
      .description(`${verb} a tool call or a question`)
      .option('-m, --message <text>', 'a note for the agent, or the answer to its question')
      .action(exitWith(async (id, options) => (await load()).decide(verb === 'accept', id, options, env)));
  }
  for (const command of group.commands) command.addOption(json());
}
