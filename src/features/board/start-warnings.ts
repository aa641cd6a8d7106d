// What a person should know as work starts, because the tasks will not see what they may expect them to.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine } from '../../engine/engine.ts';
import { findCopiedFiles } from '../../engine/workspaces/copied-files.ts';
import { findCheckout, git, splitOutput } from '../../platform/git/git.ts';
import { Repository } from '../../platform/git/repository.ts';
import { sandboxWarning } from '../../platform/shell/sandbox.ts';
import type { BoardRecord } from './boards.ts';
import type { PlanRecord } from './plan-records.ts';
import { listTasks } from './tasks.ts';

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

export async function resumeWarnings(
  { db, env }: Engine,
  board: BoardRecord,
  plan: PlanRecord,
  file: string | undefined,
): Promise<string[]> {
  const warnings: string[] = [];
  if (file && plan.settings.file && plan.settings.file !== file) {
    warnings.push(
      `This resumes the plan "${plan.name}", last run from ${plan.settings.file}. If it is another plan, give it its own "name".`,
    );
  }
  const done = (await listTasks(db, { planId: plan.id })).filter(
    ({ status, state }) => status === 'completed' && state.branch,
  );
  if (done.length === 0) return warnings;
  const tips = await new Repository(board.gitDir, env).branchTips(['muster*', 'muster/**']);
  for (const { key, state } of done) {
    const tip = tips.get(state.branch ?? '');
    if (tip === state.commit) continue;
    warnings.push(
      `${state.branch} has ${tip ? 'moved' : 'been deleted'}. The checked result of "${key}", which later tasks start from, is still ${state.commit?.slice(0, 12)}.`,
    );
  }
  return warnings;
}

export interface Starting {
  /** Overrides the board's. */
  copy?: string[];
  needsWorktree: boolean;
  planFile?: string;
}

export async function startWarnings(
  engine: Engine,
  board: BoardRecord,
  { copy, needsWorktree, planFile }: Starting,
): Promise<string[]> {
  const warnings = [sandboxWarning(engine.config.lastValid, await engine.sandboxSupport())];
  if (!needsWorktree) return warnings.filter((warning) => warning !== undefined);

  const copied = new Set<string>();
  for (const pattern of copy ?? board.settings.copy) {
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
      .filter((path) => !copied.has(path.replace(/\/$/, '')) && join(board.folder, path) !== planFile);
    if (existsSync(join(board.folder, '.gitmodules'))) {
      warnings.push(
        'Submodules are empty in a worktree. Fetch those that tasks need in "setup", or set "worktree: false".',
      );
    }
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
