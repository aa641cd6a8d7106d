// What a person should know as a plan is submitted again.

import type { Engine } from '../../engine/engine.ts';
import { findCheckout } from '../../platform/git/git.ts';
import { Repository } from '../../platform/git/repository.ts';
import type { BoardRecord } from '../boards/boards.ts';
import type { PlanRecord } from '../tasks/plan-records.ts';
import { tasksOfPlan } from '../tasks/tasks.js';

/** A plan keeps the branch that it first started from, for as long as that exists. */
export async function chooseTarget(
  { env, hosts }: Engine,
  board: BoardRecord,
  earlier: string | undefined,
  fromCheckout: boolean,
): Promise<{ target: string; warning?: string }> {
  if (board.isPrivate || !fromCheckout || !hosts.isHere(board.host)) return { target: earlier ?? board.target };
  const current = (await findCheckout(board.folder, env))?.head ?? board.target;
  if (!earlier || earlier === current || !(await new Repository(board.gitDir, env).resolve(earlier)))
    return { target: current };
  return {
    target: earlier,
    warning: `This plan was started from ${earlier} and goes on from there, although ${current} is checked out now.`,
  };
}

export async function resumeWarnings(
  { db, env, hosts }: Engine,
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
  const done = (await tasksOfPlan(db, plan.id)).filter(({ status, state }) => status === 'completed' && state.branch);
  if (done.length === 0 || !hosts.isHere(board.host)) return warnings;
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
