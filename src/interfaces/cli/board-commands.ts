// The commands that try, show and change a board's settings.
import { type Command, Option } from 'commander';
import type { Env } from '../../platform/config/home.ts';
import { board, exitWith, json, repeated } from './options.ts';

/** Those that a trial runs with. */
const settingOptions = () => [
  new Option('--setup <command>', 'what prepares a fresh copy, such as npm ci; repeat it for more lines').argParser(
    repeated,
  ),
  new Option('--no-setup', 'have no set-up'),
  new Option('--check <command>', 'a command that must pass; may be repeated').argParser(repeated),
  new Option('--no-check', 'have no checks'),
  new Option('--setup-env <name>', 'a variable that the set-up alone gets; may be repeated').argParser(repeated),
  new Option('--no-setup-env', 'give the set-up no such variables'),
  new Option('--copy <path>', 'an uncommitted file that tasks need, such as .env; may be repeated').argParser(repeated),
  new Option('--no-copy', 'copy no files'),
];

export function defineDoctorCommand(program: Command, env: Env): void {
  const forTrial = [
    ...settingOptions(),
    new Option('--save', 'if the trial passes, make or change the board with what was tried'),
    new Option('--repo <dir>', 'the project, instead of the current folder').conflicts('board'),
    board(),
  ];
  const command = program
    .command('doctor')
    .description("check git, the sandbox, the configuration and the model, and try a project's set-up and checks")
    .option('--model [provider/id]', 'have this model, or the default one, call a tool: two short requests')
    .addOption(json())
    .option('--project', "also run the board's set-up and checks on a clean copy of its target, with no model");
  for (const option of forTrial) command.addOption(option);
  command
    .addHelpText(
      'after',
      `
The options after --project belong to it. Each replaces that setting of the board,
or of the board that Muster proposes for a folder that has none.

Examples:
  muster doctor --project
  muster doctor --project --setup "npm ci" --setup "npm run build" --check "npm test" --save`,
    )
    .action(
      exitWith(async (options) => {
        const stray = forTrial.find((option) => {
          const value = options[option.attributeName()];
          return value !== undefined && option.negate === (value === false);
        });
        if (stray && !options.project)
          command.error(`error: ${stray.long} is for a trial of the project. Add --project.`);
        return (await import('./doctor.ts')).doctor(options, env);
      }),
    );
}

export function defineBoardCommands(group: Command, env: Env): void {
  const load = () => import('./boards.ts');
  group
    .command('show')
    .description("show a board's settings, and any red or flaky check")
    .action(exitWith(async (options) => (await load()).showBoard(options, env)));

  const set = group
    .command('set')
    .description("change a board's settings")
    .option('--repo <dir>', 'where its folder is now, after it was moved or renamed')
    .option('--target <branch>', 'the branch that work starts from and lands on');
  for (const option of settingOptions()) set.addOption(option);
  set
    .option('--subfolder <path>', 'the part of the repository that the board is about, from its top')
    .option('--no-subfolder', 'it is about the whole repository')
    .option('--paused', 'let no task run')
    .option('--no-paused', 'let its tasks run again')
    .option('--land <mode>', '"review" leaves finished work on branches, "auto" lands it, "pr" opens pull requests')
    .addHelpText(
      'after',
      `
Each option replaces that setting, and the others stay. --check keeps the checks that a verifier judges.

Examples:
  muster board set --check "npm test" --check "npm run lint" --no-copy
  muster board set --repo .     in a folder that was moved`,
    )
    .action(exitWith(async (options) => (await load()).setBoard(options, env)));
  for (const command of group.commands) command.addOption(board()).addOption(json());
}
