import type { Command } from 'commander';
import type { Env } from '../../platform/config/home.ts';
import { board, exitWith, json, repeated, repo, withRunOptions } from './options.ts';

export function definePipelineCommands(program: Command, env: Env): void {
  const load = () => import('./pipelines.ts');
  const group = program.command('pipeline').description('make a plan from a template, and run it');
  group
    .command('list')
    .description('list the templates of this project, of the home, and those that come with Muster')
    .argument('[template]', "show this one's questions, roles and variants")
    .addOption(repo())
    .action(exitWith(async (name, options) => (await load()).listTemplates(name, options, env)));

  const withChoices = (name: string, description: string) =>
    group
      .command(name)
      .description(description)
      .argument('<template>', 'its name, its SKILL.md or its folder')
      .option('--answer <id=value>', 'an answer; repeat it for each question, and for several values', repeated)
      .option('--variant <id>', 'instead of the first')
      .option('--role <role=agent>', 'instead of the agent that fits best; may be repeated', repeated)
      .addHelpText(
        'after',
        `\nExample:\n  muster pipeline ${name} bug-fix --answer bug="Totals ignore refunds" --answer test_command="npm test"`,
      );
  withChoices('preview', 'print the plan that a template makes')
    .addOption(repo())
    .action(exitWith(async (template, options) => (await load()).previewPipeline(template, options, env)));
  withRunOptions(withChoices('run', 'work that plan, as "muster run" does')).action(
    exitWith(async (template, options) => (await load()).runPipeline(template, options, env)),
  );
  for (const command of group.commands) command.addOption(json());

  program
    .command('plan')
    .description('have an agent read the project and propose a plan; nothing is started')
    .argument('[wish...]', 'what you want')
    .option('--task <task>', 'decompose this task')
    .option('-o, --output <file>', 'write the plan to a new file')
    .option('--agent <id>', 'instead of the default agent')
    .option('--model <provider/id>', "instead of the agent's model")
    .addOption(board())
    .addOption(json())
    .addHelpText(
      'after',
      '\nExample:\n  muster plan "Let users export their data as CSV" -o plan.yaml && muster run plan.yaml',
    )
    .action(exitWith(async (words, options) => (await import('./proposals.ts')).proposePlan(words, options, env)));

  program
    .command('skill')
    .description('see which skills agents have')
    .command('list')
    .description('list the skills of this project and of the home')
    .addOption(repo())
    .addOption(json())
    .action(exitWith(async (options) => (await load()).listSkills(options, env)));
}
