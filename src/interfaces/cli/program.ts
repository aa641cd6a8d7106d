// The commands and their flags. Each command's code is loaded only when it runs, so that --help answers at once.

import { Argument, Command, Option } from 'commander';
import { packageText, version } from '../../platform/package-info.ts';
import { defineAgentCommands, defineApprovalCommands } from './agent-commands.ts';
import { defineBoardCommands, defineDoctorCommand } from './board-commands.ts';
import { defineEvalCommand, defineVerifyCommand } from './evidence-commands.ts';
import { defineForgeCommands } from './forge-commands.ts';
import { groupCommands, translateHelp } from './help.ts';
import { t } from './language.ts';
import { defineLessonCommands } from './lesson-commands.ts';
import { board, exitWith, json, repoOrBoard, slots, wholeNumber, withRunOptions } from './options.ts';
import { definePipelineCommands } from './pipeline-commands.ts';
import { defineReportCommand } from './report-commands.ts';
import { defineScheduleCommands } from './schedule-commands.ts';
import { defineSearchCommand } from './search-commands.ts';
import { defineTaskCommands } from './task-commands.ts';
import { defineTeamCommands } from './team-commands.ts';
import { defineTicketCommands } from './ticket-commands.ts';

const { env } = process;

export const program = translateHelp(new Command('muster'))
  .description(
    t(
      'A board of tasks that AI agents work in parallel, each in its own git worktree, checked by Muster itself.',
      '一块由 AI 智能体并行处理的任务看板：每个任务在自己的 git 工作树中进行，由 Muster 亲自检查。',
    ),
  )
  .version(version, '-V, --version', t('output the version number', '显示版本号'))
  .exitOverride()
  .showHelpAfterError(t('Add --help to see the usage.', '加上 --help 查看用法。'))
  .addHelpText(
    'after',
    t(
      `
Examples:
  muster serve                                              open the board
  muster demo                                               watch an example; needs no model
  muster run plan.yaml --model anthropic/claude-sonnet-5-5  with ANTHROPIC_API_KEY set
  muster doctor                                             check this machine
  muster doctor --project                                   try this project's set-up and checks

Muster keeps its data and config.json in MUSTER_HOME (default ~/.muster).
Exit status: 0 done, 1 the work did not all complete, 2 bad input.`,
      `
示例：
  muster serve                                              打开看板
  muster demo                                               观看示例，不需要模型
  muster run plan.yaml --model anthropic/claude-sonnet-5-5  需设置 ANTHROPIC_API_KEY
  muster doctor                                             检查本机
  muster doctor --project                                   试运行本项目的初始化命令和检查

Muster 把数据和 config.json 保存在 MUSTER_HOME（默认 ~/.muster）。
退出状态：0 完成，1 工作未全部完成，2 输入有误。`,
    ),
  );

program
  .command('serve')
  .description(
    t(
      'start the server: open the board in your browser, and run its tasks',
      '启动服务器：在浏览器中打开看板，并运行其中的任务',
    ),
  )
  .option(
    '--port <n>',
    t(
      'the port to listen on; 0 picks a free port (default: 6878, or a free port if that is taken)',
      '监听的端口；0 表示任选空闲端口（默认：6878，被占用时任选）',
    ),
    wholeNumber(0, 65_535),
  )
  .option(
    '--host <address>',
    t(
      'where to listen, such as 0.0.0.0; the token is still required (default: 127.0.0.1)',
      '监听地址，如 0.0.0.0；仍然需要令牌（默认：127.0.0.1）',
    ),
  )
  .addOption(slots(0))
  .option(
    '--url <url>',
    t(
      'the address at which workers reach this server, for repositories with no "origin" remote (default: made from --host and --port)',
      '工作进程访问本服务器的地址，用于没有 origin 远程仓库的项目（默认：由 --host 和 --port 得出）',
    ),
  )
  .option(
    '--json-logs',
    t(
      'log one JSON object a line, and do not print the board\'s link; "muster status" shows it',
      '每行记录一个 JSON 对象，链接改由 "muster status" 给出',
    ),
  )
  .option('--no-open', t('do not open the browser', '不打开浏览器'))
  .action(exitWith(async (options) => (await import('./serve.ts')).serve(options, env)));

program
  .command('worker')
  .description(
    t(
      'run tasks for a server on another machine, through the PostgreSQL database in MUSTER_DATABASE_URL',
      '通过 MUSTER_DATABASE_URL 所指的 PostgreSQL 数据库，为另一台机器上的服务器运行任务',
    ),
  )
  .addOption(slots(1))
  .option('--port <n>', t('serve /healthz on this port', '在此端口提供 /healthz'), wholeNumber(0, 65_535))
  .option(
    '--host <address>',
    t('the address on which /healthz is served (default: 127.0.0.1)', '提供 /healthz 的地址（默认：127.0.0.1）'),
  )
  .addHelpText(
    'after',
    t(
      '\nIt logs JSON lines. Ctrl-C or SIGTERM hands each run back at its next step, and a second one stops at once.',
      `\n日志为每行一个 JSON。Ctrl-C 或 SIGTERM 会让每次运行在下一步交还，再来一次则立即停止。`,
    ),
  )
  .action(exitWith(async (options) => (await import('./worker.ts')).work(options, env)));

withRunOptions(program.command('run'))
  .description(
    t(
      'run the tasks of a plan file, until all have ended or need a person',
      '运行计划文件中的任务，直到它们全部结束或需要有人处理',
    ),
  )
  .argument('<plan>', t('a YAML or JSON file', 'YAML 或 JSON 文件'))
  .option(
    '--for <task>',
    t(
      'an existing task that this plan breaks into parts; that task runs after the plan',
      '该计划所分解的任务，它会在计划之后运行',
    ),
  )
  .addOption(json())
  .addHelpText(
    'after',
    t(
      `
A plan:
  install: npm ci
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
      `
一个计划：
  install: npm ci
  tasks:
    - key: parser
      description: 解析 docs/export.md 中描述的导出格式。
      checks: [npm test]
    - key: format
      after: parser
      run: npm run format

示例：
  muster run plan.yaml --model openai/gpt-6.1-sol
  muster run plan.yaml --repo ../app --slots 2 --json

按 Ctrl-C 停止。再次运行同一命令即可继续：已完成的任务保持不变，
失败的会重试，你对其余任务的修改会生效。`,
    ),
  )
  .action(exitWith(async (file, options) => (await import('./run.ts')).runPlan(file, options, env)));

program
  .command('queue')
  .description(t('list the tasks that are queued to land', '列出排队等待合入的任务'))
  .addOption(board())
  .addOption(json())
  .action(exitWith(async (options) => (await import('./history.ts')).showQueue(options, env)));

program
  .command('land')
  .description(
    t(
      'merge completed tasks into the target branch, parents first, if the checks pass on the merged files',
      '把完成的工作合入目标分支，前置任务在先，且检查须在合并结果上通过',
    ),
  )
  .argument(
    '<tasks or plans...>',
    t("a task's number, key or id, or a plan's name or file", '任务的编号、键或 id，或计划的名称或文件'),
  )
  .addOption(board())
  .addOption(repoOrBoard())
  .option(
    '--commit <id>',
    t(
      'land one task only if its work is still this commit, as "muster task diff" names it',
      '仅当任务的工作仍是该提交时才合入，提交由 "muster task diff" 给出',
    ),
  )
  .option(
    '--slots <n>',
    t(
      'how many tasks run at once, if landing sends some back to their agents',
      '合入时若有任务被退回给智能体，可同时运行几个',
    ),
    wholeNumber(1, 10_000),
  )
  .addOption(json())
  .addHelpText(
    'after',
    t(
      '\nWork that changed its own tests or checks lands only when you name its task.',
      `\n改动了自己的测试或检查的工作，只有在你点名该任务时才会合入。`,
    ),
  )
  .action(exitWith(async (names, options) => (await import('./land.ts')).land(names, options, env)));

defineForgeCommands(program, env);
defineVerifyCommand(program, env);
defineEvalCommand(program, env);
definePipelineCommands(program, env);
defineSearchCommand(program, env);
defineLessonCommands(program, env);
defineScheduleCommands(program, env);
defineTicketCommands(program, env);
defineTeamCommands(program, env);
defineTaskCommands(
  program.command('task').description(t("add, list and move a board's tasks", '添加、列出和移动看板的任务')),
  env,
);
defineBoardCommands(
  program.command('board').description(t("show and change a board's settings", '查看和修改看板的设置')),
  env,
);
defineAgentCommands(
  program.command('agent').description(t('add, import, list and delete agents', '添加、导入、列出和删除智能体')),
  env,
);
defineApprovalCommands(
  program
    .command('approval')
    .description(
      t("answer agents' questions, and accept or reject their tool calls", '答复智能体的提问和等待批准的工具调用'),
    ),
  env,
);

const mcp = program
  .command('mcp')
  .description(
    t('serve the board to an MCP client, on standard input and output', '通过标准输入输出向 MCP 客户端提供看板'),
  )
  .action(exitWith(async () => (await import('../mcp/server.ts')).serveMcp(env)));
mcp
  .command('list')
  .description(t('try the MCP servers that agents can use', '试用智能体可用的 MCP 服务器'))
  .action(exitWith(async (options) => (await import('./mcp-servers.ts')).listMcpServers(options, env)));
mcp
  .command('accept')
  .argument('<server>', t('its name, as "muster mcp list" shows it', '它的名称，见 "muster mcp list" 的输出'))
  .description(t("let agents start a server of the project's .mcp.json", '允许智能体启动项目 .mcp.json 中的某个服务器'))
  .action(exitWith(async (name, options) => (await import('./mcp-servers.ts')).acceptMcpServer(name, options, env)));
for (const command of mcp.commands) command.addOption(board()).addOption(json());

program
  .command('status')
  .description(
    t('show whether Muster runs, its link, and what needs you', '查看 Muster 是否在运行、它的链接，以及需要你处理的事'),
  )
  .option('--board <name>', t('only this board', '只看这个看板'))
  .addOption(json())
  .action(exitWith(async (options) => (await import('./status.ts')).status(options, env)));

defineReportCommand(program, env);

program
  .command('logs')
  .description(
    t(
      "show what has happened on a board, or to one task with its commands' output",
      '查看看板上发生的事，或某个任务的经过及其命令输出',
    ),
  )
  .argument('[task]', t('its number, key or id', '任务的编号、键或 id'))
  .option('-n, --lines <n>', t('how many of the latest events', '显示最近多少条事件'), wholeNumber(0, 1_000_000), 100)
  .addOption(
    new Option('-f, --follow', t('go on printing until Ctrl-C', '持续输出，直到按下 Ctrl-C')).conflicts('json'),
  )
  .addOption(board())
  .addOption(json())
  .action(exitWith(async (task, options) => (await import('./logs.ts')).logs(task, options, env)));

program
  .command('gc')
  .description(
    t(
      'remove expired events, run records and workspace folders, as Muster does every six hours',
      '删除过期的事件、运行记录和工作区文件夹；Muster 每六小时会自动做一次',
    ),
  )
  .option(
    '--caches',
    t("also empty the boards' package caches, and drop their installs", '同时清空看板的软件包缓存和安装结果'),
  )
  .option('--dry-run', t('only list what would be removed', '只说明会删除什么'))
  .addOption(json())
  .action(exitWith(async (options) => (await import('./gc.ts')).collectGarbage(options, env)));

program
  .command('export')
  .description(
    t(
      "back up Muster's data and settings to one file, without secrets; Muster may be running",
      '把 Muster 的数据和设置（不含机密）备份到一个文件；Muster 可以保持运行',
    ),
  )
  .argument('<file>', t('a new file, such as backup.muster', '一个新文件，如 backup.muster'))
  .addOption(json())
  .action(exitWith(async (file, options) => (await import('./backup.ts')).exportTo(file, options, env)));

program
  .command('import')
  .description(
    t(
      'read an exported file into an empty database, SQLite or PostgreSQL',
      '把导出文件读入数据库为空的主目录，SQLite 或 PostgreSQL 均可',
    ),
  )
  .argument('<file>', t('a file that "muster export" wrote', '由 "muster export" 写出的文件'))
  .addOption(json())
  .action(exitWith(async (file, options) => (await import('./backup.ts')).importFrom(file, options, env)));

program
  .command('restore')
  .description(
    t(
      'replace a damaged SQLite database with a backup copy; the damaged file is kept',
      '用副本替换损坏的 SQLite 数据库，损坏的那份会保留',
    ),
  )
  .argument(
    '[file]',
    t('the copy (default: the newest sound one that Muster has made)', '副本（默认：Muster 所做的最新的完好副本）'),
  )
  .option('--list', t('only show the copies', '只列出副本'))
  .addOption(new Option('--empty', t('start anew, with no boards', '从头开始，不含任何看板')).conflicts('list'))
  .addOption(json())
  .action(exitWith(async (file, options) => (await import('./restore.ts')).restore(file, options, env)));

program
  .command('demo')
  .description(t('run the bundled example in a temporary copy', '在临时副本中运行自带的示例'))
  .option(
    '--model <provider/id>',
    t(
      'use this model (default: default_model, or scripted replies when there is none)',
      '使用该模型（默认：default_model；没有时使用预先写好的回复）',
    ),
  )
  .addOption(
    new Option(
      '--scripted',
      t('use the scripted replies even when a model is configured', '即使配置了模型，也使用预先写好的回复'),
    ).conflicts('model'),
  )
  .addOption(
    new Option(
      '--into <folder>',
      t(
        'only copy the example there and make its board, to run it yourself',
        '只把示例复制到该文件夹并创建看板，由你自己运行',
      ),
    ).conflicts(['model', 'scripted']),
  )
  .addOption(json())
  .action(exitWith(async (options) => (await import('./demo.ts')).demo(options, env)));

defineDoctorCommand(program, env);

program
  .command('schema')
  .description(
    t(
      'print the JSON Schema of plans or of config.json, for your editor',
      '输出计划或 config.json 的 JSON Schema，供编辑器使用',
    ),
  )
  .addArgument(new Argument('<plan or config>', t('which file', '哪种文件')).choices(['plan', 'config']))
  .action((name) => void process.stdout.write(packageText(`dist/${name}.schema.json`)));

program
  .command('provider')
  .description(t('manage model providers', '管理模型服务'))
  .command('resume')
  .description(t("end a provider's rate-limit pause now", '立即结束模型服务因限流而进入的暂停'))
  .argument('[name]', t('the provider (default: all that are paused)', '模型服务（默认：所有已暂停的）'))
  .addOption(json())
  .action(exitWith(async (name, options) => (await import('./providers.ts')).resumeProviders(name, options, env)));

groupCommands(program, [
  [t('Get started:', '入门：'), ['demo', 'doctor', 'serve', 'run', 'task', 'status', 'land']],
  [t('Plan work:', '规划工作：'), ['plan', 'pipeline', 'schedule', 'ticket', 'schema']],
  [t('Follow and review work:', '跟进和审阅工作：'), ['approval', 'logs', 'report', 'search', 'queue', 'pr', 'verify']],
  [
    t('Set up boards and agents:', '设置看板和智能体：'),
    ['board', 'agent', 'skill', 'lesson', 'mcp', 'forge', 'provider', 'eval'],
  ],
  [t('Work as a team:', '团队协作：'), ['login', 'logout', 'token', 'people', 'audit', 'worker']],
  [t('Maintain Muster:', '维护：'), ['gc', 'export', 'import', 'restore']],
]);
