import { spawnSync } from 'node:child_process';
import { Config } from '../../contract/config.ts';
import { messageOf } from '../../contract/errors.ts';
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
import {
  chooseSandbox,
  probeSandbox,
  type SandboxKind,
  type SandboxSupport,
  sandboxWarning,
} from '../../platform/shell/sandbox.ts';
import { readSettings, type SettingFlags } from './board-settings.ts';
import { withClient } from './connection.ts';
import { tryModel } from './doctor-model.ts';
import { indent, pad, pausedText, printable, printJson, Terminal } from './format.ts';
import type { TrialOptions } from './trial.ts';

interface Finding {
  status: 'ok' | 'warning' | 'problem';
  message: string;
}

const ok = (message: string): Finding => ({ status: 'ok', message });
const warning = (message: string): Finding => ({ status: 'warning', message });
const problem = (message: string): Finding => ({ status: 'problem', message });

async function examineSandbox(file: ConfigFile<Config>, env: Env): Promise<Finding> {
  const [config, support] = [file.lastValid, await probeSandbox(env)];
  const kind = chooseSandbox(config, support);
  const faults = await trySandbox({
    ...{ home: new Home(env), env, config: file, clock: systemClock, drafts: new Drafts() },
    ...{ skillsIn: () => [], sandboxSupport: async () => support },
  });
  const { status, message } = describeSandbox(config, kind, support);
  const lastResort =
    kind === 'none' ? [] : ['If that cannot be mended, "sandbox": "off" runs commands with all your permissions.'];
  if (faults.length > 0) return problem([message, ...faults, ...lastResort].join('\n'));
  return {
    status,
    message: `${message}\nTried: writing, a temporary folder, loopback, and ending what is left running.`,
  };
}

function describeSandbox(config: Config, kind: SandboxKind, support: SandboxSupport): Finding {
  if (kind === 'none')
    return warning(
      sandboxWarning(config, support) ?? "Turned off in config.json: agents' commands run with all your permissions.",
    );
  if (kind === 'seatbelt') return warning('Seatbelt. Muster has not been tested on macOS.');
  if (support.kind === 'bubblewrap' && support.sharesProc) {
    return warning(
      "bubblewrap, but with this machine's /proc: commands can list its processes, and ps and pkill mislead.",
    );
  }
  return ok(`bubblewrap, network ${config.commands.network ? 'on' : 'off'}`);
}

async function examineSleep({ keep_awake }: Config, env: Env): Promise<Finding> {
  if (!keep_awake) return ok('"keep_awake" is off, so this machine may sleep while tasks run.');
  const { inhibitor, refusal } = await inhibitSleep(env);
  await inhibitor?.release();
  if (inhibitor) return ok(`${inhibitor.program} keeps this machine awake while tasks run.`);
  const cause = refusal ?? 'Neither caffeinate nor systemd-inhibit is installed.';
  return warning(
    `${cause}\nIf this machine sleeps when idle, turn that off for long plans. If not, set "keep_awake" to false.`,
  );
}

function examineModel(config: ConfigFile<Config>, env: Env): Finding {
  try {
    const model = new Models(new Home(env), config, env).resolve(null);
    const facts = `${model.name} at ${model.provider.baseUrl}, ${model.context} tokens of context. No request was sent: --model sends two.`;
    return !hasPrice(model)
      ? warning(`${facts} Its price is unknown: set "price" in config.json to see costs.`)
      : ok(facts);
  } catch (error) {
    // Command tasks need no model, and --model can supply one.
    return (config.lastValid.default_model ? problem : warning)(messageOf(error));
  }
}

/** Nothing else shows a wrong one before the night on which it is needed. */
function examineFallbacks(config: ConfigFile<Config>, env: Env): Finding {
  const models = new Models(new Home(env), config, env);
  const names = config.lastValid.fallback_models;
  const problems = names.flatMap((name) => models.problemWith(name) ?? []);
  return problems.length > 0 ? warning(problems.join('\n')) : ok(names.join(', '));
}

async function examineDatabase(env: Env): Promise<Finding> {
  const home = env.MUSTER_DATABASE_URL ? undefined : new Home(env);
  if (home) await assertSound(home, 'full');
  const [copy] = home ? listCopies(home) : [];
  return withClient(env, async (client, { owner }) => {
    const { pauses } = await client.call('status', {});
    const state = owner ? `In use by pid ${owner.pid} at ${owner.url}.` : 'It opens, and no process is using it.';
    const notes = pauses.map(pausedText);
    const copied = copy ? [`Its last copy is ${copy.path}.`] : [];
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
          return `${name} is installed, and needs its adapter: ${install}${needs_node ? ` (on Node ${needs_node} or later)` : ''}`;
        return agent_id
          ? `${name} is installed, and is the agent "${agent_id}".`
          : `${name} is installed. To have it do the work: muster agent add ${id} --preset ${id} --default`;
      },
    );
    const lines = [...stuck.map(({ id, cannot_start }) => `"${id}" cannot start. ${cannot_start}`), ...offers];
    return (stuck.length > 0 ? problem : ok)(
      lines.join('\n') || 'No Claude Code, Codex, Gemini CLI or opencode was found. With a model, none is needed.',
    );
  });
}

export interface DoctorOptions extends TrialOptions, SettingFlags {
  model?: string | true;
  project?: boolean;
}

export async function doctor(options: DoctorOptions, env: Env): Promise<number> {
  const settings = readSettings(options);
  const checks: (Finding & { name: string })[] = [];
  const examine = async (name: string, look: () => Finding | Promise<Finding>) => {
    checks.push({ name, ...(await (async () => look())().catch((error) => problem(messageOf(error)))) });
  };
  await examine('node', () => {
    const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
    return major * 1000 + minor >= 20_019
      ? ok(process.version)
      : problem(`${process.version} is too old. Install Node 20.19 or later.`);
  });
  await examine('git', async () => {
    const found = await gitProblem(env);
    return found ? problem(found) : ok((await git(['version'], { env })).stdout);
  });
  await examine('bash', () =>
    spawnSync('bash', ['-c', ':'], { env }).status === 0
      ? ok('installed')
      : problem('bash is not on PATH. Install it.'),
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
  if (!options.json)
    for (const { name, status, message } of checks)
      terminal.say(`${marks[status]} ${pad(name, 9)} ${indent(printable(message), 12).trimStart()}`);
  const problems = checks.filter(({ status }) => status === 'problem');
  if (!options.project) {
    if (options.json) printJson({ checks });
    return problems.length > 0 ? 1 : 0;
  }

  // A trial needs neither a model nor an agent.
  const obstacle = problems.find(({ name }) => name !== 'model' && name !== 'agents');
  if (obstacle)
    new Terminal(options.json).say(
      `\nThe project was not tried. Mend the problem with ${obstacle.name}, and run this command again.`,
    );
  const report = obstacle ? { trial: null } : await (await import('./trial.ts')).tryProject(settings, options, env);
  if (options.json) printJson({ checks, ...report });
  return problems.length === 0 && report.trial?.status === 'passed' ? 0 : 1;
}
