import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { CredentialResult } from '../../contract/receipt.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import { fenced, sections } from '../../platform/models/prompt-text.ts';
import type { Session } from '../sessions/session.ts';
import type { WorkspaceContext } from '../workspaces/context.ts';
import { FileAccess } from '../workspaces/file-access.ts';
import { say } from './phrases.ts';

// Holds what a worker cites against what Muster itself recorded: the journal of its calls, and the snapshot.

const MOST_CITABLE = 20;

interface Ran {
  exitCode: number | null;
  /** Nothing has been edited since. */
  isCurrent: boolean;
}

/** The latest run of each command, oldest first. A change of the tree catches edits that commands made. */
function commandsRun({ entries }: Session, tree: string): Map<string, Ran> {
  const calls = entries.flatMap(({ calls }) => calls);
  const lastEdit = calls.findLastIndex(({ name, result }) => /^(write|edit)$/i.test(name) && result && !result.isError);
  const commands = new Map<string, Ran>();
  for (const [index, { result }] of calls.entries()) {
    if (!result?.ran) continue;
    const command = result.ran.command.trim();
    commands.delete(command);
    commands.set(command, { exitCode: result.ran.exitCode, isCurrent: index > lastEdit && result.ran.tree === tree });
  }
  return commands;
}

function commandMismatch(ran: Ran | undefined, exitCode: number): Text | null {
  if (!ran) return say.notRun;
  if (ran.exitCode === null) return say.killedEarly;
  if (ran.exitCode !== exitCode) return say.otherExitCode({ actual: ran.exitCode, claimed: exitCode });
  return ran.isCurrent ? null : say.beforeLastEdit;
}

async function fileMismatch(
  { workspace }: WorkspaceContext,
  commit: string,
  path: string,
  sha256?: string,
): Promise<Text | null> {
  const access = await FileAccess.within(workspace.files, await workspace.layers.view());
  const real = await access.locate(path, 'read').catch(() => undefined);
  if (!real) return say.notInWorkspace;
  if (!(await workspace.repository.blobAt(commit, relative(access.cwd, real)))) {
    const isIgnored = (await stat(access.view.reach(real)).catch(() => undefined))?.isFile();
    return isIgnored ? say.ignoredFile : say.noSuchFile;
  }
  if (!sha256) return null;
  const hash = createHash('sha256');
  await access.withFile(real, (file) => pipeline(file.createReadStream({ autoClose: false }), hash));
  const actual = hash.digest('hex');
  return actual === sha256.replace(/^sha-?256:/i, '').toLowerCase() ? null : say.otherHash({ actual });
}

/** The files must be as the snapshot has them. */
export async function matchCredentials(
  context: WorkspaceContext,
  commit: string,
): Promise<Unrendered<CredentialResult>[]> {
  const commands = commandsRun(context.session, await context.workspace.repository.treeOf(commit));
  const results: Unrendered<CredentialResult>[] = [];
  for (const credential of context.run.progress.claim?.credentials ?? []) {
    if (credential.type === 'command') {
      const { type, command, exit_code } = credential;
      const mismatch = commandMismatch(commands.get(command.trim()), exit_code);
      results.push({ type, subject: command, claimed: String(exit_code), mismatch });
    } else {
      const { type, path, sha256 } = credential;
      results.push({
        type,
        subject: path,
        claimed: sha256 ?? '',
        mismatch: await fileMismatch(context, commit, path, sha256),
      });
    }
  }
  return results;
}

/** Lists the commands that ran, so that a model can cite them as credentials. */
export function citableCommands(session: Session, tree: string): string {
  const all = [...commandsRun(session, tree)].filter(([, { exitCode }]) => exitCode !== null);
  const list = (isCurrent: boolean) =>
    all
      .filter(([, ran]) => ran.isCurrent === isCurrent)
      .slice(-MOST_CITABLE)
      .map(([command, { exitCode }]) => JSON.stringify({ type: 'command', command, exit_code: exitCode }))
      .join('\n');
  const [current, stale] = [list(true), list(false)];
  return sections(
    current
      ? `These commands ran after your last edit. Cite those that prove the work in verifiable_credentials, exactly so:\n${fenced(current)}`
      : 'No command has run since your last edit. Run one that proves the work, and cite it in verifiable_credentials.',
    stale && `These ran before it, so run them again if you cite them:\n${fenced(stale)}`,
  );
}
