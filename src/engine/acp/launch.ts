import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { MusterError, messageOf } from '../../contract/errors.ts';
import type { Acp } from '../../contract/outside.ts';
import { presetOf } from '../../contract/outside.ts';
import type { Env } from '../../platform/config/home.ts';
import { expandHome } from '../../platform/config/home.ts';
import { proxySettings } from '../../platform/network/proxy.ts';
import { isWithin } from '../../platform/paths.ts';
import { findProgram } from '../../platform/shell/programs.ts';
import type { Engine } from '../engine.ts';
import { Park } from '../runs/lease.ts';
import { mountsFor } from '../workspaces/mounts.ts';
import type { ProgramSpec } from '../workspaces/program.ts';

// From an agent's "acp" to the process that is started, and from that one's failures to ours.

const AUTHENTICATION_REQUIRED = -32_000;

export const programName = (acp: Acp) => presetOf(acp)?.name ?? basename(acp.command);

export function missingProgram(acp: Acp, env: Env): string | null {
  if (findProgram(acp.command, env)) return null;
  const install = presetOf(acp)?.install;
  return `The program "${acp.command}" was not found. ${install ? `Install it with: ${install}` : 'Install it, or give its full path under "acp".'}`;
}

/** Only what is there can be made read-only. */
function occupy(path: string): void {
  if (existsSync(path) || !existsSync(dirname(path))) return;
  if (basename(path).includes('.')) writeFileSync(path, /\.jsonc?$/.test(path) ? '{}\n' : '', { mode: 0o600 });
  else mkdirSync(path);
}

export function programSpecOf(acp: Acp, { env, config }: Engine): ProgramSpec {
  const missing = missingProgram(acp, env);
  if (missing) throw new MusterError('needs_setup', missing);
  if (!config.read().commands.network)
    throw new MusterError(
      'needs_setup',
      `${programName(acp)} must reach its model, and config.json turns the network off. Turn it on, or use another agent.`,
    );
  const preset = presetOf(acp);
  const paths = (written: string[] = []) => written.map((path) => expandHome(path, env));
  const [login, guarded] = [paths(acp.login ?? preset?.login), paths(preset?.guarded)];
  for (const path of guarded) if (login.includes(dirname(path))) occupy(path);
  return {
    ...{ name: 'agent', command: acp.command, args: acp.args ?? [] },
    env: {
      ...preset?.variables,
      ...(preset?.key && env[preset.key.variable] && acp.env?.includes(preset.key.variable) && preset.key.choice),
      // Muster's tools are on loopback.
      NO_PROXY: proxySettings(env).noProxy.replace(/^,/, ''),
      ...Object.fromEntries((acp.env ?? []).flatMap((name) => (env[name] === undefined ? [] : [[name, env[name]]]))),
    },
    mounts: [
      ...mountsFor(
        login.filter((path) => !guarded.includes(path)),
        'write',
      ),
      ...mountsFor(
        guarded.filter((path) => login.some((folder) => isWithin(path, folder))),
        'read',
      ),
    ],
  };
}

/** What follows from an error that the program answered with. */
export function consequenceOfRefusal(error: unknown, acp: Acp, { clock, config }: Engine): Error {
  const { code, data } = error as { code?: number; data?: unknown };
  const said = `${messageOf(error)}${data ? ` ${JSON.stringify(data)}` : ''}`.slice(0, 600);
  const name = programName(acp);
  if (code === 429 || /rate.?limit|usage limit|hit your .*limit|(?<!disk )quota|too many requests/i.test(said))
    return Park.until({
      reason: 'rate_limit',
      message: `${name} is rate-limited: ${said}`,
      until: Math.ceil(clock.now() + config.lastValid.rate_limit_pause_seconds * 1000),
    });
  if (code !== AUTHENTICATION_REQUIRED && code !== 401 && !/authenticat|unauthori[sz]ed|\/login|api.?key/i.test(said))
    return new MusterError('model_unavailable', `${name} failed: ${said}`);
  const { signIn, key } = presetOf(acp) ?? {};
  const withKey = key ? `start Muster with ${key.variable} set` : `name its key's variable under "env"`;
  const remedy = signIn
    ? `Run "${signIn}" in a terminal and log in`
    : 'Log in with it, and name its folder under "login" in its "acp"';
  return new MusterError(
    'needs_setup',
    `${name} is not logged in (${said}). ${remedy}, or ${withKey}. Then unblock the task.`,
  );
}
