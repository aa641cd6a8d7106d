// GitHub, through the user's own `gh` and its login.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { z } from 'zod';
import { MusterError, messageOf } from '../../../contract/errors.ts';
import { choice } from '../../../contract/input.ts';
import type { Env } from '../../../platform/config/home.ts';
import { withoutGitVariables } from '../../../platform/git/git.ts';
import { networkFailureIn } from '../../../platform/shell/outages.ts';
import { say } from './phrases.ts';

const TIMEOUT_MS = 120_000;
const FIELDS = 'number,url,state,baseRefName,headRefOid,mergedAt';

const Listed = z
  .object({
    number: z.int(),
    url: z.url({ protocol: /^https?$/ }),
    state: choice(['open', 'merged', 'closed']),
    baseRefName: z.string(),
    headRefOid: z.string().optional(),
    mergedAt: z.string().nullish(),
  })
  .transform(({ baseRefName, headRefOid, mergedAt, ...same }) => ({
    ...same,
    base: baseRefName,
    head: headRefOid,
    merged_at: mergedAt || null,
  }));
export type Listed = z.output<typeof Listed>;

export class GitHub {
  constructor(
    private readonly folder: string,
    private readonly env: Env,
    private readonly signal: AbortSignal,
  ) {}

  #pr(command: string, ...args: string[]): Promise<string> {
    return this.#gh('pr', command, ...args);
  }

  async #gh(...args: string[]): Promise<string> {
    const env = {
      ...withoutGitVariables(this.env),
      GH_PROMPT_DISABLED: '1',
      GH_NO_UPDATE_NOTIFIER: '1',
      NO_COLOR: '1',
    };
    const running = promisify(execFile)('gh', args, {
      cwd: this.folder,
      env,
      timeout: TIMEOUT_MS,
      signal: this.signal,
    });
    running.child.stdin?.end();
    try {
      return (await running).stdout;
    } catch (error) {
      const { code, stderr } = error as { code?: string; stderr?: string };
      const why =
        code === 'ENOENT'
          ? say.needsGh
          : say.ghFailed({ group: args[0], command: args[1], stderr: stderr?.trim() || say.ghSilent });
      throw new MusterError(networkFailureIn(stderr ?? '') ? 'git_failed' : 'needs_setup', why);
    }
  }

  async #read<Result>(schema: z.ZodType<Result>, command: string, ...args: string[]): Promise<Result> {
    const output = await this.#pr(command, ...args, '--json', FIELDS);
    try {
      return schema.parse(JSON.parse(output));
    } catch {
      throw new MusterError('needs_setup', say.ghNoJson({ command, output: output.slice(0, 200) }));
    }
  }

  list(branch: string): Promise<Listed[]> {
    return this.#read(z.array(Listed), 'list', '--head', branch, '--state', 'all');
  }

  view(number: number): Promise<Listed> {
    return this.#read(Listed, 'view', String(number));
  }

  async create(head: string, base: string, title: string, body: string): Promise<Listed> {
    const output = await this.#pr('create', '--base', base, '--head', head, '--title', title, '--body', body);
    const [url, number] = /https?:\S+\/pull\/(\d+)/.exec(output) ?? [];
    if (!url) throw new MusterError('needs_setup', say.ghNoAddress({ output: output.slice(0, 200) }));
    return { number: Number(number), url, state: 'open', base, head: undefined, merged_at: null };
  }

  async edit(number: number, change: '--base' | '--body', value: string): Promise<void> {
    await this.#pr('edit', String(number), change, value).catch((error) =>
      // The versions that Debian and Ubuntu ship also ask for a feature that GitHub has removed.
      messageOf(error).includes('projectCards')
        ? this.#gh(
            'api',
            `repos/{owner}/{repo}/pulls/${number}`,
            '--method',
            'PATCH',
            '--raw-field',
            `${change.slice(2)}=${value}`,
          )
        : Promise.reject(error),
    );
  }
}
