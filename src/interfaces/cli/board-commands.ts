// The commands that try, show and change a board's settings.

import { type Command, Option } from 'commander';
import { LONGEST_TRAIN } from '../../contract/train.ts';
import type { Env } from '../../platform/config/home.ts';
import { t } from './language.ts';
import { board, commaSeparated, exitWith, json, landMode, repeated, repoOrBoard, wholeNumber } from './options.ts';

/** The settings that a trial runs with. */
const settingOptions = () => [
  new Option(
    '--install <command>',
    t(
      'what installs the dependencies, such as npm ci; it runs once, and tasks share the result; repeat it for more lines',
      '安装依赖的命令，如 npm ci；只运行一次，各任务共用其结果；重复使用可写多行',
    ),
  ).argParser(repeated),
  new Option('--no-install', t('remove the install command', '不要安装命令')),
  new Option(
    '--install-input <path>',
    t(
      'a file or glob whose change calls for a new install, in place of the lockfiles and manifests; may be repeated',
      '变化后需要重新安装的文件或通配模式，用来取代默认的锁文件和清单文件，可重复',
    ),
  ).argParser(repeated),
  new Option('--no-install-input', t('go back to the lockfiles and manifests', '恢复为默认的锁文件和清单文件')),
  new Option(
    '--setup <command>',
    t(
      'what runs in each fresh copy, such as npm run build; repeat it for more lines',
      '在每个全新副本中运行的命令，如 npm run build；重复使用可写多行',
    ),
  ).argParser(repeated),
  new Option('--no-setup', t('remove the set-up command', '不要初始化命令')),
  new Option('--check <command>', t('a command that must pass; may be repeated', '必须通过的命令，可重复')).argParser(
    repeated,
  ),
  new Option('--no-check', t("remove the board's checks", '不要检查')),
  new Option(
    '--setup-env <name>',
    t(
      'a variable that only the install and the set-up get; may be repeated',
      '只传给安装命令和初始化命令的变量，可重复',
    ),
  ).argParser(repeated),
  new Option('--no-setup-env', t('remove the variables of --setup-env', '移除 --setup-env 指定的变量')),
  new Option(
    '--copy <path>',
    t('an uncommitted file that tasks need, such as .env; may be repeated', '任务需要的未提交文件，如 .env，可重复'),
  ).argParser(repeated),
  new Option('--no-copy', t('copy no files', '不复制文件')),
];

export function defineDoctorCommand(program: Command, env: Env): void {
  const forTrial = [
    ...settingOptions(),
    new Option(
      '--save',
      t(
        "if --project passes, save the commands that were tried as the board's settings",
        '试运行通过后，按所试的设置新建或修改看板',
      ),
    ),
    repoOrBoard(),
    board(),
  ];
  const command = program
    .command('doctor')
    .description(
      t(
        "check git, the sandbox, the configuration and the model, and try a project's install, set-up and checks",
        '检查 git、沙箱、配置和模型，并试运行项目的安装命令、初始化命令和检查',
      ),
    )
    .option(
      '--model [provider/id]',
      t(
        'have this model, or the default one, call a tool: two short requests',
        '让该模型或默认模型调用一次工具：两个简短的请求',
      ),
    )
    .addOption(json())
    .option(
      '--project',
      t(
        "also run the board's install, set-up and checks on a clean copy of its target, with no model",
        '另外在目标分支的干净副本上运行看板的安装命令、初始化命令和检查，不用模型',
      ),
    );
  for (const option of forTrial) command.addOption(option);
  command
    .addHelpText(
      'after',
      t(
        `
The options after --project belong to it. Each replaces that setting of the board,
or of the board that Muster proposes for a folder that has none. There, --setup without
--install replaces the proposed install too.

Examples:
  muster doctor --project
  muster doctor --project --install "npm ci" --setup "npm run build" --check "npm test" --save`,
        `
上面从 --install 起的选项须与 --project 一起使用。每个选项会替换看板的对应设置；
文件夹还没有看板时，替换的是 Muster 建议的设置，此时只给 --setup 而不给 --install，
建议的安装命令也会一并被替换。

示例：
  muster doctor --project
  muster doctor --project --install "npm ci" --setup "npm run build" --check "npm test" --save`,
      ),
    )
    .action(
      exitWith(async (options) => {
        const stray = forTrial.find((option) => {
          const value = options[option.attributeName()];
          return value !== undefined && option.negate === (value === false);
        });
        if (stray && !options.project)
          command.error(
            t(
              `error: ${stray.long} is for a trial of the project. Add --project.`,
              `错误：${stray.long} 用于项目的试运行。请加上 --project。`,
            ),
          );
        return (await import('./doctor.ts')).doctor(options, env);
      }),
    );
}

export function defineBoardCommands(group: Command, env: Env): void {
  const load = () => import('./boards.ts');
  group
    .command('show')
    .description(
      t(
        "show a board's settings, and any check that is flaky or fails on the target branch",
        '查看看板的设置，以及未通过或不稳定的检查',
      ),
    )
    .action(exitWith(async (options) => (await load()).showBoard(options, env)));

  const set = group
    .command('set')
    .description(t("change a board's settings", '修改看板的设置'))
    .option('--repo <dir>', t('where its folder is now, after it was moved or renamed', '文件夹移动或改名后的新位置'))
    .option('--target <branch>', t('the branch that work starts from and lands on', '工作从中开始并合入的分支'));
  for (const option of settingOptions()) set.addOption(option);
  set
    .option(
      '--subfolder <path>',
      t('the part of the repository that the board is about, from its top', '看板所针对的仓库子目录，从仓库顶层算起'),
    )
    .option('--no-subfolder', t('make the board about the whole repository again', '针对整个仓库'))
    .option(
      '--self-start-usd <dollars>',
      t(
        'let a chat start plans by itself, while their caps add up to no more than this in a day',
        '允许对话自行启动计划，只要一天内这些计划的费用上限合计不超过此金额',
      ),
    )
    .option('--no-self-start-usd', t("only a person starts a chat's plans", '对话提出的计划只能由人启动'))
    .option(
      '--check-timeout <seconds>',
      t("how long each of the board's checks may take", '看板每项检查的最长耗时'),
      wholeNumber(1, 86_400),
    )
    .option(
      '--merge <style>',
      t('how work enters the history: merge, squash or rebase', '成果以何种方式进入历史：merge、squash 或 rebase'),
    )
    .option(
      '--train-length <n>',
      t('the most tasks that land together; 1 lands each alone', '最多几个任务一起合入；1 表示逐个合入'),
      wholeNumber(1, LONGEST_TRAIN),
    )
    .option(
      '--branch-template <name>',
      t(
        "how new tasks' branches are named, such as feature/{number}-{title}",
        '新任务的分支名，如 feature/{number}-{title}',
      ),
    )
    .option('--no-branch-template', t("go back to Muster's own names", '恢复为 Muster 自己的命名'))
    .option(
      '--hooks',
      t(
        "have the project's pre-commit and commit-msg hooks accept each task's work",
        '每个任务的成果都须通过项目的 pre-commit 和 commit-msg 钩子',
      ),
    )
    .option('--no-hooks', t('run no hooks', '不运行钩子'))
    .option(
      '--proof',
      t('find out whether the checks that pass would fail without the work', '查明通过的检查在没有成果时是否会失败'),
    )
    .option(
      '--no-proof',
      t(
        'try the checks without the work only for tasks that demand it',
        '仅对有此要求的任务，在没有该工作的情况下试运行检查',
      ),
    )
    .option(
      '--preview <command>',
      t("a command that serves the app on $PORT, to preview a task's work", '在 $PORT 上运行应用，用来查看任务的效果'),
    )
    .option('--no-preview', t('remove the preview command', '移除预览命令'))
    .option(
      '--allow-host <host>',
      t(
        'let commands reach only this host, such as github.com, *.example.com or "registries"; may be repeated',
        '只允许命令访问该主机，如 github.com、*.example.com 或 "registries"（软件源），可重复',
      ),
      repeated,
    )
    .option('--any-host', t('let commands reach any host again', '恢复为可访问任何主机'))
    .option(
      '--people <names>',
      t('limit the board to these people and the admins, with commas between', '只对这些人和管理员开放，用逗号分隔'),
      commaSeparated,
    )
    .option('--no-people', t('open the board to everyone', '对所有人开放'))
    .option('--second-person', t("only someone other than a task's author can land it", '任务只能由创建者以外的人合入'))
    .option('--no-second-person', t("a task's author can land it too", '创建者也可以合入'))
    .option('--paused', t('let no task run', '不运行任何任务'))
    .option('--no-paused', t('let its tasks run again', '让任务恢复运行'))
    .addOption(landMode())
    .option('--draft-pull-requests', t('open pull requests as drafts', '以草稿形式发起拉取请求'))
    .option('--no-draft-pull-requests', t('open pull requests ready for review', '发起后即可评审'))
    .option(
      '--follow-up <mode>',
      t(
        'when failed CI, comments and conflicts of a pull request go to its agent: on_request or auto',
        '拉取请求的 CI 失败、评论和冲突何时发给智能体：on_request 或 auto',
      ),
    )
    .option(
      '--follow-up-rounds <n>',
      t('the most automatic follow-ups for one task', '每个任务最多自动发送几轮'),
      wholeNumber(1, 20),
    )
    .addHelpText(
      'after',
      t(
        `
Each option replaces that setting, and the others stay. --check keeps the checks that a verifier judges.

Examples:
  muster board set --check "npm test" --check "npm run lint" --no-copy
  muster board set --install "npm ci" --setup "npm run build"
  muster board set --allow-host registries --allow-host github.com
  muster board set --repo .     in a folder that was moved`,
        `
每个选项只替换对应的设置，其余不变。--check 会保留由验证者评判的检查。

示例：
  muster board set --check "npm test" --check "npm run lint" --no-copy
  muster board set --install "npm ci" --setup "npm run build"
  muster board set --allow-host registries --allow-host github.com
  muster board set --repo .     在移动后的文件夹中运行`,
      ),
    )
    .action(exitWith(async (options) => (await load()).setBoard(options, env)));
  for (const command of group.commands) command.addOption(board()).addOption(json());
}
