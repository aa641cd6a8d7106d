import { createHash } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { relative } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { CredentialResult } from '../../contract/receipt.ts';
import { fenced } from '../../platform/models/prompt-text.ts';
import type { Session } from '../sessions/session.ts';
import type { WorkspaceContext } from '../workspaces/context.ts';
import { FileAccess } from '../workspaces/file-access.ts';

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

function commandMismatch(ran: Ran | undefined, exitCode: number): string | null {
  if (!ran) return 'no such command was run.';
  if (ran.exitCode === null) return 'it was killed before it ended.';
  if (ran.exitCode !== exitCode) return `it last ended with exit code ${ran.exitCode}, not ${exitCode}.`;
  return ran.isCurrent ? null : 'it ran before the last edit.';
}

async function fileMismatch(
  { workspace }: WorkspaceContext,
  commit: string,
  path: string,
  sha256?: string,
): Promise<string | null> {
  const access = await FileAccess.within(workspace.files);
  const real = await access.locate(path, 'read').catch(() => undefined);
  if (!real) return 'that is no file in the workspace.';
  if (!(await workspace.repository.blobAt(commit, relative(access.cwd, real)))) {
    const isIgnored = (await stat(real).catch(() => undefined))?.isFile();
    return isIgnored ? 'git ignores that file, so it is no part of the result.' : 'there is no such file.';
  }
  if (!sha256) return null;
  const hash = createHash('sha256');
  await access.withFile(real, (file) => pipeline(file.createReadStream({ autoClose: false }), hash));
  const actual = hash.digest('hex');
  return actual === sha256.replace(/^sha-?256:/i, '').toLowerCase() ? null : `its SHA-256 is ${actual}.`;
}

/** The files must be as the snapshot has them. */
export async function matchCredentials(context: WorkspaceContext, commit: string): Promise<CredentialResult[]> {
  const commands = commandsRun(context.session, await context.workspace.repository.treeOf(commit));
  const results: CredentialResult[] = [];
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

/** So that an honest model can cite them. */
export function citableCommands(session: Session, tree: string): string {
  const all = [...commandsRun(session, tree)].filter(([, { exitCode }]) => exitCode !== null);
  const list = (isCurrent: boolean) =>
    all
      .filter(([, ran]) => ran.isCurrent === isCurrent)
      .slice(-MOST_CITABLE)
      .map(([command, { exitCode }]) => JSON.stringify({ type: 'command', command, exit_code: exitCode }))
      .join('\n');
  const [current, stale] = [list(true), list(false)];
  return [
    current
      ? `These commands ran after your last edit. Cite those that prove the work in verifiable_credentials, exactly so:\n${fenced(current)}`
      : 'No command has run since your last edit. Run one that proves the work, and cite it in verifiable_credentials.',
    stale && `These ran before it, so run them again if you cite them:\n${fenced(stale)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}
