// Runs the project's `pre-commit` and `commit-msg` hooks in the sandbox, as `git commit` would.

import { defaults } from '../../contract/plan.ts';
import type { CheckResult } from '../../contract/receipt.ts';
import { quoted } from '../../platform/shell/programs.ts';
import type { Snapshot } from '../runs/run.ts';
import type { WorkspaceContext } from '../workspaces/context.ts';
import type { Hook } from '../workspaces/hook-files.ts';
import { Sandbox } from '../workspaces/sandbox.ts';
import { withCleanCopy } from '../workspaces/scratch.ts';
import type { Workspace } from '../workspaces/workspace.ts';

const MESSAGE_ADVICE =
  'The commit message was refused. Give `finish` a `commit_message` that follows the rules below. No file needs to change for that.';

/** A hook may call what lies beside it, so it runs in its place unless the work has changed it. */
function scriptFor({ name, script, path }: Hook, message: string, base: string | undefined): string {
  const text = script.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const interpreter = /^#!(.*)/.exec(text)?.[1] ?? 'sh';
  // husky runs every hook with `sh -e`, and with the project's programs at hand.
  const isHuskys = !!path?.includes('.husky/');
  return [
    'folder=$(mktemp -d) && mkdir "$folder/_" && : > "$folder/_/husky.sh"',
    `hook=$folder/${name} && printf %s ${quoted(text)} > "$hook"`,
    path && `place=${quoted(path)}`,
    path &&
      'if cmp -s "$hook" "$place" && { test -f "$(dirname "$place")/_/husky.sh" || ! grep -q _/husky.sh "$hook"; }; then hook=$place; fi',
    `printf '%s\\n' ${quoted(message)} > "$folder/COMMIT_EDITMSG"`,
    base && `git reset --quiet --soft ${base}`,
    isHuskys && 'PATH=$PWD/node_modules/.bin:$PATH',
    `${isHuskys ? 'sh -e' : interpreter} "$hook" ${name === 'commit-msg' ? '"$folder/COMMIT_EDITMSG"' : ''}`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** With `base`, what follows that commit is staged. Nothing is returned if the hook accepts. */
async function refusalOf(context: WorkspaceContext, files: Workspace, hook: Hook, message: string, base?: string) {
  const sandbox = new Sandbox(context.engine, files, context.run);
  const command = `${hook.name} hook`;
  const script = scriptFor(hook, message, base);
  const { exitCode, stopped, durationMs, output, failure, obstacles } = await context
    .runCommand({ purpose: 'hook', command, script, timeoutSeconds: defaults.check_timeout_seconds, sandbox })
    .finally(() => sandbox.close());
  if (exitCode === 0) return undefined;
  return {
    command,
    passed: false,
    exit_code: exitCode,
    timed_out: stopped === 'timeout',
    duration_ms: durationMs,
    output,
    excerpt: failure?.excerpt,
    obstacles,
    failed_on_start: null,
  } satisfies CheckResult;
}

/**
 * What `pre-commit` changes, as a formatter does, becomes part of the work. Returns that work and the refusals.
 * With `skipsMessage`, the message is one that the agent cannot change.
 */
export async function runHooks(
  context: WorkspaceContext,
  first: Snapshot,
  { skipsMessage = false },
): Promise<{ snapshot: Snapshot; refusals: CheckResult[] }> {
  const { workspace, start, record, project } = context;
  const { repository, spec } = workspace;
  const hooks = (await repository.differ(start.upstream, first.commit)) ? await project.ask('hooks', {}) : [];
  const [message, refusals] = [await repository.describe(first.commit, '%B'), [] as CheckResult[]];
  let snapshot = first;
  if (hooks.length > 0) await context.readiness.needSetUp();
  await context.endProcesses();

  async function run(hook: Hook): Promise<{ refusal?: CheckResult; hasChanged: boolean }> {
    const view = await workspace.seenAs(snapshot.commit, record?.branch ?? spec.branch);
    const refusal = await refusalOf(context, view, hook, message, start.upstream);
    const after = await workspace.snapshots.take(start, message);
    const hasChanged = await repository.differ(snapshot.commit, after.commit);
    if (hasChanged) snapshot = after;
    return { refusal, hasChanged };
  }
  for (const hook of hooks.filter(({ name }) => !(skipsMessage && name === 'commit-msg'))) {
    let { refusal, hasChanged } = await run(hook);
    // Some fail in order to say that they have mended something.
    if (refusal && hasChanged) ({ refusal } = await run(hook));
    if (refusal && hook.name === 'commit-msg')
      refusal.excerpt = `${MESSAGE_ADVICE}\n\n${refusal.excerpt || refusal.output}`;
    if (refusal) refusals.push(refusal);
  }
  return { snapshot, refusals };
}

/** What `commit-msg` says against each message, on a clean copy of the commit. Nothing, for one that it accepts. */
export async function refusalsOfMessages(context: WorkspaceContext, commit: string, messages: string[]) {
  const hook = (await context.project.ask('hooks', {})).find(({ name }) => name === 'commit-msg');
  const refusals: (CheckResult | undefined)[] = [];
  if (hook)
    await withCleanCopy(context, commit, async (copy) => {
      for (const message of messages) refusals.push(await refusalOf(context, copy, hook, message));
    });
  return refusals;
}
