import { spawnSync } from 'node:child_process';
import { Config } from '../../contract/config.ts';
import { ifUsable, wordsOf } from '../../contract/errors.ts';
import { lines, type Text } from '../../contract/text.ts';
import { trySandbox } from '../../engine/workspaces/sandbox-trial.ts';
import { inhibitSleep } from '../../features/keep-awake/inhibitor.ts';
import { systemClock } from '../../platform/clock.ts';
import { ConfigFile } from '../../platform/config/config-file.ts';
import { type Env, Home } from '../../platform/config/home.ts';
import { listCopies } from '../../platform/db/copies.ts';
import { assertSound } from '../../platform/db/damage.ts';
import { Drafts } from '../../platform/events/drafts.ts';
import { git, gitProblem } from '../../platform/git/git.ts';
import { Models } from '../../platform/models/models.ts';
import { hasPrice } from '../../platform/models/usage.ts';
import { canKernelCapProcesses, limitsOf } from '../../platform/shell/limits.ts';
import {
  chooseSandbox,
  probeSandbox,
  type SandboxKind,
  type SandboxSupport,
  sandboxWarning,
} from '../../platform/shell/sandbox.ts';
import { readSettings, type SettingFlags } from './board-settings.ts';
import { pad } from './columns.ts';
import { withClient } from './connection.ts';
import { tryModel } from './doctor-model.ts';
import { indent, pausedText, printable, printJson, Terminal } from './format.ts';
import { shown, t } from './language.ts';
import { loginOf } from './remote.ts';
import type { TrialOptions } from './trial.ts';
import { word } from './words.ts';

interface Finding {
  status: 'ok' | 'warning' | 'problem';
  message: string;
}

const ok = (text: Text | string): Finding => ({ status: 'ok', message: shown(text) });
const warning = (text: Text | string): Finding => ({ status: 'warning', message: shown(text) });
const problem = (text: Text | string): Finding => ({ status: 'problem', message: shown(text) });

async function examineSandbox(file: ConfigFile<Config>, env: Env): Promise<Finding> {
  const [config, support] = [file.lastValid, await probeSandbox(env)];
  const kind = chooseSandbox(config, support);
  const faults = await trySandbox({
    home: new Home(env),
    env,
    config: file,
    clock: systemClock,
    drafts: new Drafts(),
    skillsIn: () => [],
    hostsAllowedOn: async () => null,
    sandboxSupport: async () => support,
  });
  const { status, message } = describeSandbox(config, kind, support);
  const lastResort =
    kind === 'none'
      ? []
      : [
          t(
            'If that cannot be mended, "sandbox": "off" runs commands with all your permissions.',
            '如果无法修复，可设置 "sandbox": "off"，命令将以你的全部权限运行。',
          ),
        ];
  if (faults.length > 0) return problem([message, ...faults.map(shown), ...lastResort].join('\n'));
  return {
    status,
    message: t(
      `${message}\nTried: writing, a temporary folder, loopback, and ending what is left running.`,
      `${message}\n已试过：写入、临时文件夹、回环网络，以及结束残留的进程。`,
    ),
  };
}

function describeSandbox(config: Config, kind: SandboxKind, support: SandboxSupport): Finding {
  if (kind === 'none')
    return warning(
      sandboxWarning(config, support) ??
        t(
          "Turned off in config.json: agents' commands run with all your permissions.",
          '已在 config.json 中关闭：智能体的命令以你的全部权限运行。',
        ),
    );
  if (kind === 'seatbelt')
    return warning(t('Seatbelt. Muster has not been tested on macOS.', 'Seatbelt。Muster 未在 macOS 上测试过。'));
  if (support.kind === 'bubblewrap' && support.sharesProc) {
    return warning(
      t(
        "bubblewrap, but with this machine's /proc: commands can list its processes, and ps and pkill mislead.",
        'bubblewrap，但使用本机的 /proc：命令能列出本机的进程，ps 和 pkill 的结果会有误导。',
      ),
    );
  }
  return ok(
    t(
      `bubblewrap, network ${config.commands.network ? 'on' : 'off'}`,
      `bubblewrap，网络${config.commands.network ? '开启' : '关闭'}`,
    ),
  );
}

async function examineLimits(config: Config, env: Env): Promise<Finding> {
  const { memoryMb, processes, fileMb, isChosen } = limitsOf(config.commands);
  const kind = config.sandbox === 'off' ? 'none' : (await probeSandbox(env)).kind;
  const none = t('no limit', '不限');
  const [memory, file] = [memoryMb, fileMb].map((mb) => (mb ? `${mb} MB` : none));
  const gaps = [
    processes &&
      !canKernelCapProcesses(kind === 'bubblewrap') &&
      t(
        'Muster counts processes at intervals. The kernel also stops a sudden flood only under bubblewrap, on Linux 5.14 or later, and not for root.',
        'Muster 会定期统计进程数。只有在 Linux 5.14 及以上、使用 bubblewrap 且不是 root 时，内核才会同时拦住突然激增的进程。',
      ),
    kind === 'none' &&
      t(
        'Without a sandbox a command can evade the limits, and a board with allowed hosts runs no command.',
        '没有沙箱时，命令可以绕过这些上限，而限定了主机的看板不会运行任何命令。',
      ),
    kind === 'seatbelt' &&
      t(
        "Seatbelt leaves this machine's loopback open, whatever hosts a board allows.",
        '无论看板允许哪些主机，Seatbelt 都不会封闭本机的回环地址。',
      ),
  ].filter(Boolean);
  const values = t(
    `Memory: ${memory}. Processes: ${processes ?? none}. File size: ${file}.`,
    `内存：${memory}。进程数：${processes ?? none}。文件大小：${file}。`,
  );
  // Whoever has set no limit does not rely on one.
  return (gaps.length > 0 && (isChosen || fileMb) ? warning : ok)([values, ...gaps].join('\n'));
}

async function examineSleep({ keep_awake }: Config, env: Env): Promise<Finding> {
  if (!keep_awake)
    return ok(
      t(
        '"keep_awake" is off, so this machine may sleep while tasks run.',
        '"keep_awake" 已关闭，任务运行时本机可能休眠。',
      ),
    );
  const { inhibitor, refusal } = await inhibitSleep(env);
  await inhibitor?.release();
  if (inhibitor)
    return ok(
      t(
        `${inhibitor.program} keeps this machine awake while tasks run.`,
        `任务运行时，${inhibitor.program} 会阻止本机休眠。`,
      ),
    );
  const cause =
    (refusal && shown(refusal)) ??
    t('Neither caffeinate nor systemd-inhibit is installed.', 'caffeinate 和 systemd-inhibit 都未安装。');
  return warning(
    t(
      `${cause}\nIf this machine sleeps when idle, turn that off for long plans. If not, set "keep_awake" to false.`,
      `${cause}\n如果本机空闲时会休眠，运行长计划前请关闭休眠。如果不会，请把 "keep_awake" 设为 false。`,
    ),
  );
}

function examineModel(config: ConfigFile<Config>, env: Env): Finding {
  try {
    const model = new Models(new Home(env), config, env).resolve(null);
    const facts = t(
      `${model.name} at ${model.provider.baseUrl}, ${model.context} tokens of context. No request was sent: --model sends two.`,
      `${model.name}，地址 ${model.provider.baseUrl}，上下文 ${model.context} 个 token。未发送请求：--model 会发送两个。`,
    );
    return !hasPrice(model)
      ? warning(
          t(
            `${facts} Its price is unknown: set "price" in config.json to see costs.`,
            `${facts}它的价格未知：在 config.json 中设置 "price" 才能看到费用。`,
          ),
        )
      : ok(facts);
  } catch (error) {
    // Command tasks need no model, and --model can supply one.
    return (config.lastValid.default_model ? problem : warning)(wordsOf(error));
  }
}

/** Nothing else shows a wrong one before the night on which it is needed. */
function examineFallbacks(config: ConfigFile<Config>, env: Env): Finding {
  const models = new Models(new Home(env), config, env);
  const names = config.lastValid.fallback_models;
  const problems = names.flatMap((name) => models.problemWith(name) ?? []);
  return problems.length > 0 ? warning(lines(...problems)) : ok(names.join(', '));
}

async function examineDatabase(env: Env): Promise<Finding> {
  const home = env.MUSTER_DATABASE_URL ? undefined : new Home(env);
  if (home) await assertSound(home, 'full');
  const [copy] = home ? listCopies(home) : [];
  return withClient(env, async (client, { owner }) => {
    const { pauses } = await client.call('status', {});
    const state = owner
      ? t(`In use by pid ${owner.pid} at ${owner.url}.`, `正由 pid ${owner.pid} 使用，地址 ${owner.url}。`)
      : t('It opens, and no process is using it.', '可以打开，没有进程在使用它。');
    const notes = pauses.map(pausedText);
    const copied = copy ? [t(`Its last copy is ${copy.path}.`, `最近的副本是 ${copy.path}。`)] : [];
    return (pauses.length > 0 ? warning : ok)([state, ...copied, ...notes].join('\n'));
  });
}

function examineAgents(env: Env): Promise<Finding> {
  return withClient(env, async (client) => {
    const stuck = (await client.call('listAgents', {})).items.filter(
      ({ cannot_start, acp, error, mcp }) => cannot_start && (acp || error || Object.keys(mcp).length > 0),
    );
    const offers = (await client.call('listOutsidePrograms', {})).items.flatMap(
      ({ id, name, state, install, needs_node, agent_id }) => {
        if (state === 'missing') return [];
        if (state === 'needs_adapter')
          return t(
            `${name} is installed, and needs its adapter: ${install}${needs_node ? ` (on Node ${needs_node} or later)` : ''}`,
            `已安装 ${name}，还需要它的适配器：${install}${needs_node ? `（需要 Node ${needs_node} 或更新版本）` : ''}`,
          );
        return agent_id
          ? t(`${name} is installed, and is the agent "${agent_id}".`, `已安装 ${name}，即智能体 "${agent_id}"。`)
          : t(
              `${name} is installed. To have it do the work: muster agent add ${id} --preset ${id} --default`,
              `已安装 ${name}。让它来做这些工作：muster agent add ${id} --preset ${id} --default`,
            );
      },
    );
    const found = [
      ...stuck.map(({ id, cannot_start }) =>
        t(`"${id}" cannot start. ${cannot_start}`, `"${id}" 无法启动。${cannot_start}`),
      ),
      ...offers,
    ];
    return (stuck.length > 0 ? problem : ok)(
      found.join('\n') ||
        t(
          'No Claude Code, Codex, Gemini CLI or opencode was found. With a model, none is needed.',
          '没有找到 Claude Code、Codex、Gemini CLI 或 opencode。配置了模型就不需要它们。',
        ),
    );
  });
}

export interface DoctorOptions extends TrialOptions, SettingFlags {
  model?: string | true;
  project?: boolean;
}

export async function doctor(options: DoctorOptions, given: Env): Promise<number> {
  const env = { ...given, MUSTER_URL: '' };
  const settings = readSettings(options);
  const checks: (Finding & { name: string })[] = [];
  const examine = async (name: string, look: () => Finding | Promise<Finding>) => {
    checks.push({ name, ...(await (async () => look())().catch((error) => problem(wordsOf(error)))) });
  };
  await examine('node', () => {
    const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
    return major * 1000 + minor >= 20_019
      ? ok(process.version)
      : problem(
          t(
            `${process.version} is too old. Install Node 20.19 or later.`,
            `${process.version} 太旧了。请安装 Node 20.19 或更新版本。`,
          ),
        );
  });
  await examine('git', async () => {
    const found = await gitProblem(env);
    return found ? problem(found) : ok((await git(['version'], { env })).stdout);
  });
  await examine('bash', () =>
    spawnSync('bash', ['-c', ':'], { env }).status === 0
      ? ok(t('installed', '已安装'))
      : problem(t('bash is not on PATH. Install it.', 'PATH 中没有 bash。请安装它。')),
  );
  let config: ConfigFile<Config> | undefined;
  await examine('home', () => {
    const home = new Home(env);
    config = new ConfigFile(home.configFile, Config);
    return ok(home.root);
  });
  if (config) {
    const valid = config;
    await examine('database', () => examineDatabase(env));
    const hasDatabase = checks.at(-1)?.status !== 'problem';
    await examine('sandbox', () => examineSandbox(valid, env));
    await examine('limits', () => examineLimits(valid.lastValid, env));
    await examine('awake', () => examineSleep(valid.lastValid, env));
    if (hasDatabase) await examine('agents', () => examineAgents(env));
    await examine('model', () => (options.model ? tryModel(options.model, env) : examineModel(valid, env)));
    if (valid.lastValid.fallback_models.length > 0) await examine('fallback', () => examineFallbacks(valid, env));
  }

  const terminal = new Terminal();
  const marks = {
    ok: terminal.paint('green', '✓'),
    warning: terminal.paint('yellow', '!'),
    problem: terminal.paint('red', '✗'),
  };
  // A trial is run again and again, so it repeats only what is amiss.
  const worthSaying = options.project ? checks.filter(({ status }) => status !== 'ok') : checks;
  if (!options.json)
    for (const { name, status, message } of worthSaying)
      terminal.say(`${marks[status]} ${pad(word(name), 9)} ${indent(printable(message), 12).trimStart()}`);
  const login = ifUsable(() => loginOf(given, new Home(env)));
  if (login)
    new Terminal(options.json).say(
      t(
        `\nThis is about this machine. Your other commands go to ${login.url}: see "muster status".`,
        `\n以上是本机的情况。其他命令会发往 ${login.url}：见 "muster status"。`,
      ),
    );
  const problems = checks.filter(({ status }) => status === 'problem');
  if (!options.project) {
    if (options.json) printJson({ checks });
    return problems.length > 0 ? 1 : 0;
  }

  // A trial needs neither a model nor an agent.
  const obstacle = problems.find(({ name }) => name !== 'model' && name !== 'agents');
  if (obstacle)
    new Terminal(options.json).say(
      t(
        `\nThe project was not tried. Mend the problem with ${obstacle.name}, and run this command again.`,
        `\n没有试运行项目。请先解决${word(obstacle.name)}的问题，再运行此命令。`,
      ),
    );
  const report = obstacle ? { trial: null } : await (await import('./trial.ts')).tryProject(settings, options, env);
  if (options.json) printJson({ checks, ...report });
  return problems.length === 0 && report.trial?.status === 'passed' ? 0 : 1;
}
