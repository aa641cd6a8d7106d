// What grep and find share: one bounded ripgrep search.

import { once } from 'node:events';
import { stat } from 'node:fs/promises';
import { dirname, relative, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { rgPath } from '@vscode/ripgrep';
import picomatch from 'picomatch';
import { spawnWithPipes } from '../../platform/shell/spawn.ts';
import type { ToolResult } from '../sessions/entry.ts';
import { ToolError } from '../sessions/tool-error.ts';
import type { ToolContext } from './tool.ts';

const SEARCH_TIMEOUT_MS = 60_000;

export interface Search {
  args: string[];
  glob?: string;
  path: string;
  limit: number;
  whenEmpty: string;
}

/** Each line of ripgrep's output must be a path, alone or followed by NUL and the rest. */
export async function ripgrep(
  { args, glob, path, limit, whenEmpty }: Search,
  { sandbox, signal: stopped, maxOutputBytes }: ToolContext,
): Promise<ToolResult> {
  const files = await sandbox.files();
  const target = await files.locate(path, 'read');
  const entry = await stat(files.view.reach(target));
  if (!entry.isDirectory() && !entry.isFile()) throw new ToolError(`${path} is not a folder or a regular file.`);
  const cwd = entry.isDirectory() ? target : dirname(target);
  const common = ['--no-config', '--hidden', '--no-require-git', '--no-ignore-parent', '--no-messages', '--sort=path'];
  const [program, ...words] = [...files.view.prefix(cwd), rgPath];
  const search = spawnWithPipes(
    program as string,
    [...words, ...common, ...args, '--glob=!.git', '--', entry.isDirectory() ? '.' : target],
    {
      cwd: words.length > 0 ? '/' : cwd,
      env: { PATH: process.env.PATH },
      stdio: ['ignore', 'pipe', 'pipe'],
      signal: stopped,
      timeout: SEARCH_TIMEOUT_MS,
    },
  );
  const ended = Promise.all([once(search, 'close'), text(search.stderr)]);
  ended.catch(() => {});

  // ripgrep's own --glob would bring ignored files back in.
  const matches = picomatch(glob || '**', { dot: true, basename: !glob?.includes('/') });
  const lines: string[] = [];
  let bytes = 0;
  for await (const line of createInterface({ input: search.stdout })) {
    const [name = '', rest] = line.split('\0');
    const real = resolve(cwd, name);
    if (!(matches(relative(cwd, real)) || matches(files.display(real))) || !files.allows(real, 'read')) continue;
    const shown = files.display(real) + (rest === undefined ? '' : `:${rest}`);
    bytes += Buffer.byteLength(shown) + 1;
    if (lines.length === limit || bytes > maxOutputBytes) {
      search.kill();
      search.stdout.destroy();
      return {
        text: `${lines.join('\n')}\n\n[Only the first ${lines.length} lines are shown. Narrow the pattern or the path.]`,
      };
    }
    lines.push(shown);
  }
  const [[, signal], complaint] = await ended;
  if (signal) throw new ToolError('The search took over a minute. Narrow the path.');
  if (complaint && lines.length === 0) throw new ToolError(complaint.trim().slice(0, 2000));
  return { text: lines.join('\n') || whenEmpty };
}
