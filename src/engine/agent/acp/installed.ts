// Whether a program is there, and new enough.

import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { type Acp, type Preset, presetOf } from '../../../contract/outside.ts';
import { type Text, verbatim } from '../../../contract/text.ts';
import type { Env } from '../../../platform/config/home.ts';
import { findProgram } from '../../../platform/shell/programs.ts';
import { say } from './phrases.ts';
import { habitsOf } from './programs/habits.ts';

/** The command, and the Node that it takes. */
function howToInstall({ acp, install }: Preset): Text {
  const { needs } = habitsOf(acp);
  return needs ? say.installOnNode({ install, node: needs.node }) : verbatim(install);
}

export function outdated(acp: Acp, version: string | undefined): Text | null {
  const [preset, { needs }] = [presetOf(acp), habitsOf(acp)];
  if (!preset || !needs || !version || version.localeCompare(needs.version, 'en', { numeric: true }) >= 0) return null;
  return say.tooOld({ command: preset.acp.command, version, node: needs.node, install: preset.install });
}

/** For one that npm has installed. Any other says its version when it starts. */
function installedVersion(path: string, { package: name }: Preset): string | undefined {
  const [before, after] = realpathSync(path).split(`/${name}/`);
  if (after === undefined) return undefined;
  try {
    return String(JSON.parse(readFileSync(join(before ?? '', name, 'package.json'), 'utf8')).version);
  } catch {
    return undefined;
  }
}

export function programProblem(acp: Acp, env: Env): Text | null {
  const [path, preset] = [findProgram(acp.command, env), presetOf(acp)];
  if (path) return preset ? outdated(acp, installedVersion(path, preset)) : null;
  const remedy = preset ? say.installWith({ command: howToInstall(preset) }) : say.installOrPath;
  return say.notFound({ command: acp.command, remedy });
}
