import { type Command, Option } from 'commander';
import type { Env } from '../../platform/config/home.ts';
import type { Move } from './options.ts';
import { board, commaSeparated, exitWith, json, repeated } from './options.ts';

const moves: Record<Move, { does: string; message?: string }> = {
  start: { does: 'start tasks; each runs once its parents have completed' },
  cancel: { does: 'stop tasks and their sub-agents; one that was being revised goes back to its earlier result' },
  retry: { does: 'try tasks again', message: 'what should change; a completed task needs this' },
  accept: { does: 'complete tasks whose checks failed; the receipt says so' },
  update: { does: "bring tasks, and all that is built on them, up to date with their parents' results" },
  recheck: { does: "check completed tasks again, with any checks added since and a person's edits to their files" },
  block: { does: 'stop tasks at their next step', message: 'why' },
  unblock: { does: 'let blocked tasks go on' },
  specify: { does: 'move tasks from triage to the backlog' },
  archive: { does: 'archive tasks, cancelling those that are started' },
  restore: { does: 'bring tasks back from the archive' },
};

export function defineTaskCommands(group: Command, env: Env): void {
  const load = () => import('./tasks.ts');
  const define = (name: string, description: string) => group.command(name).description(description);

  define('add', "add a task to the backlog of this folder's board, which is made if need be")
    .argument('<title>')
    .option('-d, --description <text>', 'what to do')
    .option('--after <tasks>', 'the tasks that it depends on, with commas between', commaSeparated)
    .option('--check <command>', "a command that must pass; may be repeated (default: the board's)", repeated)
    .option('--no-check', "leave out the board's checks")
    .option('--semantic <statement>', 'what an independent verifier must find true; may be repeated', repeated)
    .option('--verified', 'demand credentials and an independent verifier')
    .option('--budget <key=value>', 'a limit, such as max_cost_usd=2; may be repeated', repeated)
    .option('--priority <level>', 'urgent, high, normal or low')
    .option('--agent <id>', 'instead of the default agent')
    .option('--model <provider/id>', "instead of the agent's model")
    .option('--fallback-models <models>', 'what takes over when its model is down, with commas between', commaSeparated)
    .option('--approve <tools>', 'tools that wait for your approval, such as bash,write', commaSeparated)
    .option('--skills <names>', 'skills that its agent reads first', commaSeparated)
    .option('--run <command>', 'run this command instead of an agent')
    .option('--start', 'start it at once')
    .addOption(new Option('--triage', 'keep it as a rough idea').conflicts('start'))
    .addHelpText(
      'after',
      '\nExample:\n  muster task add "Parse the export format" --check "npm test" --after 3,4 --start',
    )
    .action(exitWith(async (title, options) => (await load()).addTask(title, options, env)));

  define('list', 'list the tasks')
    .option('--status <statuses>', 'only these, such as running,blocked', commaSeparated)
    .option('--all', 'the archived ones too')
    .action(exitWith(async (options) => (await load()).listTasks(options, env)));

  define('show', 'show a task with its checks, result and changed files')
    .argument('<task>', 'its number, key or id')
    .action(exitWith(async (task, options) => (await load()).showTask(task, options, env)));

  define('diff', 'print what landing a task would change; before it completes and after it lands, what it changed')
    .argument('<task>', 'its number, key or id')
    .option('--own', "leave out other tasks' work that lands with it")
    .addOption(new Option('--since-approved', 'only what differs from the work that you approved').conflicts('own'))
    .action(exitWith(async (task, options) => (await import('./diff.ts')).showDiff(task, options, env)));

  define('budget', "show or change a task's limits; raising the one that stopped it lets it go on")
    .argument('<task>', 'its number, key or id')
    .argument('[key=value...]', 'such as max_cost_usd=2; "key=" removes one')
    .action(exitWith(async (task, words, options) => (await load()).changeBudget(task, words, options, env)));
  define('comment', 'comment on a task; its agent reads that at its next step')
    .argument('<task>', 'its number, key or id')
    .argument('<text...>')
    .action(exitWith(async (task, words, options) => (await load()).commentOnTask(task, words, options, env)));

  define('export', 'print tasks as a plan, or save them as a template')
    .argument('<tasks...>', 'their numbers, keys or ids')
    .option('--template <name>', 'save them as a template in the home')
    .option('--in-repo', "save it in the project's .agents/skills instead")
    .action(exitWith(async (tasks, options) => (await import('./pipelines.ts')).exportTasks(tasks, options, env)));
  for (const [name, { does, message }] of Object.entries(moves)) {
    const command = define(name, does)
      .argument('<tasks...>', 'their numbers, keys or ids')
      .action(
        exitWith(async (tasks, options) =>
          options.propose
            ? (await import('./proposals.ts')).proposeSpecifications(tasks, options, env)
            : (await load()).commandTasks(name as Move, tasks, options, env),
        ),
      );
    if (name === 'specify')
      command.option('--propose', 'have an agent read the project and write its title, description and checks');
    if (message) command.option('-m, --message <text>', message);
    if (name === 'cancel')
      command.option(
        '--strategy <how>',
        '"immediate" (default), "graceful" after the step, or "checkpoint" to resume later',
      );
  }
  for (const command of group.commands) command.addOption(board()).addOption(json());
}
