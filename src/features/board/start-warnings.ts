// What a person should know as work starts, because the tasks will not see what they may expect them to.
import type { Engine } from '../../engine/engine.ts';
import { findCopiedFiles } from '../../engine/workspaces/copied-files.ts';
import { findCheckout, git, splitOutput } from '../../platform/git/git.ts';
import { Repository } from '../../platform/git/repository.ts';
import { sandboxWarning } from '../../platform/shell/sandbox.ts';
import type { BoardRecord } from './boards.ts';

/** A plan keeps the branch that it first started from, for as long as that exists. */
export async function chooseTarget(
  { env }: Engine,
  board: BoardRecord,
  earlier: string | undefined,
  fromCheckout: boolean,
): Promise<{ target: string; warning?: string }> {
  if (board.isPrivate || !fromCheckout) return { target: earlier ?? board.target };
  const current = (await findCheckout(board.folder, env))?.head ?? board.target;
  if (!earlier || earlier === current || !(await new Repository(board.gitDir, env).resolve(earlier)))
    return { target: current };
  return {
    target: earlier,
    warning: `This plan was started from ${earlier} and goes on from there, although ${current} is checked out now.`,
  };
}

export async function startWarnings(
  engine: Engine,
  board: BoardRecord,
  planCopy: string[] | undefined,
  needsWorktree: boolean,
): Promise<string[]> {
  const warnings = [sandboxWarning(engine.config.lastValid, await engine.sandboxSupport())];
  if (!needsWorktree) return warnings.filter((warning) => warning !== undefined);

  const copied = new Set<string>();
  for (const pattern of planCopy ?? board.settings.copy) {
    const found = await findCopiedFiles(board.folder, [pattern]);
    if (found.length === 0)
      warnings.push(`Nothing in ${board.folder} matches "${pattern}" under "copy", so tasks start without it.`);
    for (const { path } of found) copied.add(path);
  }
  if (!board.isPrivate) {
    const { stdout } = await git(['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules'], {
      env: engine.env,
      cwd: board.folder,
    });
    const edited = splitOutput(stdout, '\0')
      .map((entry) => entry.slice(3))
      .filter((path) => !copied.has(path.replace(/\/$/, '')));
    const names = `${edited.slice(0, 5).join(', ')}${edited.length > 5 ? ` and ${edited.length - 5} more` : ''}`;
    if (edited.length > 0)
      warnings.push(`Tasks do not see your uncommitted changes (${names}). Commit any that they need.`);
  } else if (!board.hasOwnFolder) {
    warnings.push(
      `${board.folder} is not a git repository, so tasks start in an empty folder. List the files they need under "copy", or set "worktree: false".`,
    );
  }
  return warnings.filter((warning) => warning !== undefined);
}
