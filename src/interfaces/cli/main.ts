// The command line. Each command's code is loaded only when it runs, so that --help answers at once.

import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Argument, Command, CommanderError, Option } from 'commander';
import { packagePath, version } from '../../platform/package-info.ts';
import { defineAgentCommands, defineApprovalCommands } from './agent-commands.ts';
import { defineBoardCommands, defineDoctorCommand } from './board-commands.ts';
import { board, exitWith, json, wholeNumber, withRunOptions } from './options.ts';
import { definePipelineCommands } from './pipeline-commands.ts';
import { defineTaskCommands } from './task-commands.ts';

// On a large machine V8 lets the heap grow to four times what is in use.
setFlagsFromString('--heap-growing-percent=50');

const { env } = process;

const program = new Command('muster')
  .description(
    'A board of tasks that AI agents work in parallel, each in its own git worktree, checked by Muster itself.',
  )
  .version(version)
  .exitOverride()
  .showHelpAfterError('Add --help to see the usage.')
  .addHelpText(
    'after',
    `
Examples:
  muster serve                                              open the board
  muster demo                                               watch an example; needs no model
  muster run plan.yaml --model anthropic/claude-sonnet-5-5  with ANTHROPIC_API_KEY set
  muster doctor                                             check this machine
  muster doctor --project                                   try this project's set-up and checks

Muster keeps its data and config.json in MUSTER_HOME (default ~/.muster).
Exit status: 0 done, 1 the work did not all complete, 2 bad input.`,
  );

program
  .command('serve')
  .description('serve the board and work its tasks')
  .option('--port <n>', '0 takes a free one (default: 6878, or a free one if that is taken)', wholeNumber(0, 65_535))
  .option('--host <address>', 'where to listen, such as 0.0.0.0; the token is still required (default: 127.0.0.1)')
  .option('--slots <n>', 'how many tasks run at once (default: 4, or slots in config.json)', wholeNumber(0, 10_000))
  .option('--url <url>', 'where workers reach this server, for boards with no origin (default: by --host and --port)')
  .option('--json-logs', 'log one JSON object a line, and leave the link to "muster status"')
  .option('--no-open', 'do not open the browser')
  .action(exitWith(async (options) => (await import('./serve.ts')).serve(options, env)));

program
  .command('worker')
  .description('work the tasks of the PostgreSQL database in MUSTER_DATABASE_URL')
  .option('--slots <n>', 'how many tasks run at once (default: 4, or slots in config.json)', wholeNumber(1, 10_000))
  .option('--port <n>', 'serve /healthz on this port', wholeNumber(0, 65_535))
  .option('--host <address>', 'where that listens (default: 127.0.0.1)')
  .addHelpText(
    'after',
    '\nIt logs JSON lines. Ctrl-C or SIGTERM hands each run back at its next step, and a second one stops at once.',
  )
  .action(exitWith(async (options) => (await import('./worker.ts')).work(options, env)));

withRunOptions(program.command('run'))
  .description('work a plan until nothing more can happen without a person')
  .argument('<plan>', 'a YAML or JSON file')
  .option('--for <task>', 'the task that the plan decomposes, which then runs after it')
  .addOption(json())
  .addHelpText(
    'after',
    `
A plan:
  setup: npm ci
  tasks:
    - key: parser
      description: Parse the export format described in docs/export.md.
      checks: [npm test]
    - key: format
      after: parser
      run: npm run format

Examples:
  muster run plan.yaml --model openai/gpt-6.1-sol
  muster run plan.yaml --repo ../app --slots 2 --json

Ctrl-C stops. The same command resumes: completed tasks stay done, failed ones
are retried, and your edits to the rest apply.`,
  )
  .action(exitWith(async (file, options) => (await import('./run.ts')).runPlan(file, options, env)));

program
  .command('land')
  .description('land completed work on its target, parents first, if the checks pass on the merged tree')
  .argument('<tasks or plans...>', "a task's number, key or id, or a plan's name or file")
  .addOption(board())
  .addOption(new Option('--repo <dir>', 'the project, instead of the current folder').conflicts('board'))
  .option('--commit <id>', 'land one task only if its work is still this commit, as "muster task diff" names it')
  .option('--slots <n>', 'how many tasks that are sent back work at once', wholeNumber(1, 10_000))
  .addOption(json())
  .addHelpText('after', '\nWork that changed its own tests or checks lands only when you name its task.')
  .action(exitWith(async (names, options) => (await import('./land.ts')).land(names, options, env)));

definePipelineCommands(program, env);
defineTaskCommands(program.command('task').description("add, list and move a board's tasks"), env);
defineBoardCommands(program.command('board').description("show and change a board's settings"), env);
defineAgentCommands(program.command('agent').description('add, import, list and delete agents'), env);
defineApprovalCommands(
  program.command('approval').description("answer agents' questions and the tool calls that wait"),
  env,
);

const mcp = program
  .command('mcp')
  .description('serve the board to an MCP client, on standard input and output')
  .action(exitWith(async () => (await import('../mcp/server.ts')).serveMcp(env)));
mcp
  .command('list')
  .description('try the MCP servers that agents can use')
  .action(exitWith(async (options) => (await import('./mcp-servers.ts')).listMcpServers(options, env)));
mcp
  .command('accept <server>')
  .description("let agents start a server of the project's .mcp.json")
  .action(exitWith(async (name, options) => (await import('./mcp-servers.ts')).acceptMcpServer(name, options, env)));
for (const command of mcp.commands) command.addOption(board()).addOption(json());

program
  .command('status')
  .description('show whether Muster runs, its link, and what needs you')
  .option('--board <name>', 'only this board')
  .addOption(json())
  .action(exitWith(async (options) => (await import('./status.ts')).status(options, env)));

program
  .command('logs')
  .description("show what has happened on a board, or to one task with its commands' output")
  .argument('[task]', 'its number, key or id')
  .option('-n, --lines <n>', 'how many of the latest events', wholeNumber(0, 1_000_000), 100)
  .addOption(new Option('-f, --follow', 'go on printing until Ctrl-C').conflicts('json'))
  .addOption(board())
  .addOption(json())
  .action(exitWith(async (task, options) => (await import('./logs.ts')).logs(task, options, env)));

program
  .command('gc')
  .description('remove expired events, run records and workspace folders, as Muster does every six hours')
  .option('--caches', "also empty the boards' package caches")
  .option('--dry-run', 'only say what would go')
  .addOption(json())
  .action(exitWith(async (options) => (await import('./gc.ts')).collectGarbage(options, env)));

program
  .command('export')
  .description('write the whole home to one file, without its secrets; Muster may be running')
  .argument('<file>', 'a new file, such as backup.muster')
  .addOption(json())
  .action(exitWith(async (file, options) => (await import('./backup.ts')).exportTo(file, options, env)));

program
  .command('import')
  .description('read an export into a home whose database is empty, SQLite or PostgreSQL')
  .argument('<file>')
  .addOption(json())
  .action(exitWith(async (file, options) => (await import('./backup.ts')).importFrom(file, options, env)));

program
  .command('restore')
  .description('put a copy in the place of a damaged SQLite database, which is kept')
  .argument('[file]', 'the copy (default: the newest sound one that Muster has made)')
  .option('--list', 'only show the copies')
  .addOption(new Option('--empty', 'start anew, with no boards').conflicts('list'))
  .addOption(json())
  .action(exitWith(async (file, options) => (await import('./restore.ts')).restore(file, options, env)));

program
  .command('demo')
  .description('run the bundled example in a temporary copy')
  .option('--model <provider/id>', 'use this model (default: default_model, or scripted replies when there is none)')
  .addOption(new Option('--scripted', 'use the scripted replies even when a model is configured').conflicts('model'))
  .addOption(json())
  .action(exitWith(async (options) => (await import('./demo.ts')).demo(options, env)));

defineDoctorCommand(program, env);

program
  .command('schema')
  .description('print the JSON Schema of plans or of config.json, for your editor')
  .addArgument(new Argument('<plan or config>', 'which file').choices(['plan', 'config']))
  .action((name) => void process.stdout.write(readFileSync(packagePath(`dist/${name}.schema.json`))));

program
  .command('provider')
  .description('manage model providers')
  .command('resume')
  .description("end a provider's rate-limit pause now")
  .argument('[name]', 'the provider (default: all that are paused)')
  .addOption(json())
  .action(exitWith(async (name, options) => (await import('./providers.ts')).resumeProviders(name, options, env)));

async function report(thrown: unknown): Promise<number> {
  const isUsage = thrown instanceof CommanderError;
  if (isUsage && thrown.exitCode === 0) return 0;
  const [{ errorInfo }, { printable, printJson }] = await Promise.all([
    import('../../contract/errors.ts'),
    import('./format.ts'),
  ]);
  const error = isUsage ? { code: 'invalid_input', message: thrown.message } : errorInfo(thrown);
  if (!isUsage) {
    const explanation = (await import('../../platform/faults.ts')).explanationOf(thrown);
    console.error(explanation === undefined ? thrown : printable(explanation));
  }
  if (process.argv.includes('--json')) printJson({ error });
  return error.code === 'internal' || error.code === 'home_in_use' ? 1 : 2;
}

// A reader that goes away, as `head` does, is no reason to stop the work.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

await program.parseAsync().catch(async (error) => {
  process.exitCode = await report(error);
});
