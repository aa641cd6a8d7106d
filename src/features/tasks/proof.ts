// Once a task has completed, a run of its own finds out what its checks prove. Nothing waits for that run.

import { ignoreRefusal } from '../../contract/errors.ts';
import { priorities } from '../../contract/plan.ts';
import type { ShellCheck } from '../../contract/receipt.ts';
import { type CheckResult, commandsOf, type Verification } from '../../contract/receipt.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { RunKind } from '../../engine/agent/context.ts';
import type { Engine } from '../../engine/engine.ts';
import { findRuns, LIVE } from '../../engine/runs/queries.ts';
import { type Run, SPARE_PRIORITY } from '../../engine/runs/run.ts';
import { NO_SUBMISSION } from '../../engine/sessions/submission.ts';
import { fewerTests, isProven, withProof } from '../../engine/verify/proof.ts';
import { scratchSpec } from '../../engine/workspaces/scratch.ts';
import type { Tx } from '../../platform/db/database.ts';
import { newRowId } from '../../platform/ids.ts';
import { type Boards, isAtRest } from '../boards/boards.ts';
import { laneOf } from './facts.ts';
import { starterIdOf } from './people.ts';
import { planOf } from './plan-records.ts';
import { followRace } from './race/standing.ts';
import { workspaceFor } from './run-spec.ts';
import type { TaskRecord } from './tasks.ts';
import { getTask, updateTask } from './tasks.ts';
export interface ProofWork {
  kind: 'proof';
  base: string;
  commit: string;
  checks: ShellCheck[];
  results: CheckResult[];
}

function withResults(verification: Unrendered<Verification>, results: CheckResult[]): Unrendered<Verification> {
  const others = verification.concerns.filter(({ kind }) => kind !== 'fewer_tests');
  const concerns = [...others, ...fewerTests(results)];
  return { ...verification, checks: results, concerns, proven: isProven(results), proving: undefined };
}

export async function queueProof({ runs }: Engine, boards: Boards, tx: Tx, task: TaskRecord): Promise<void> {
  const { verification, candidateOf } = task.state;
  if (!verification?.passed || verification.proving || !task.spec.worktree) return;
  const { base, commit, checks: results, has_changes } = verification;
  if (!base || results.every(({ proves }) => proves !== undefined)) return;
  const board = await boards.get(tx, task.boardId);
  if (board.settings.proof === false) return;
  if (has_changes === false) {
    const same = results.map((result) => ({ ...result, proves: 'no_regression' as const }));
    return updateTask(tx, task, { state: { verification: withResults(verification, same) } });
  }
  const [sessionId, plan] = [newRowId('session'), await planOf(tx, task)];
  const checks = commandsOf(task.spec.checks).filter(({ shell }) => results.some(({ command }) => command === shell));
  const work: ProofWork = { kind: 'proof', base, commit, checks, results };
  await updateTask(tx, task, { state: { verification: { ...verification, proving: true } } });
  await runs.create(tx, {
    sessionId,
    spec: { title: task.spec.title, work, workspace: scratchSpec(workspaceFor(task, board, plan), sessionId) },
    actor: 'proof',
    userId: starterIdOf(task),
    chatId: null,
    boardId: task.boardId,
    taskId: task.id,
    suspended: isAtRest(board),
    boardSlots: board.settings.slots,
    lane: laneOf(task),
    // A race is decided by its candidates' proofs, so those cannot wait for a spare slot.
    priority: candidateOf ? priorities.indexOf(task.spec.priority) : SPARE_PRIORITY,
    age: task.createdAt,
    ordinal: task.number,
  });
}

/** For a result that no longer stands. If it comes to stand again, its proof starts over. */
export async function stopProof({ runs }: Engine, tx: Tx, task: TaskRecord): Promise<void> {
  const { verification } = task.state;
  if (!verification?.proving) return;
  await updateTask(tx, task, { state: { verification: { ...verification, proving: undefined } } });
  for (const run of await findRuns(tx, { task_id: task.id, status: LIVE, actor: 'proof', parent_id: null }))
    await runs.end(tx, run, { status: 'superseded' });
}

export function proofKind(engine: Engine): RunKind<ProofWork> {
  /** It does nothing if the task has another result by now. */
  async function note(tx: Tx, run: Run<ProofWork>, results: CheckResult[]): Promise<void> {
    const task = await getTask(tx, run.taskId ?? '');
    const { verification: before, candidateOf } = task.state;
    if (!before?.proving || before.commit !== run.spec.work.commit) return;
    const verification = withResults(before, results);
    await updateTask(tx, task, { state: { verification, concerns: verification.concerns } });
    await engine.events.append(tx, { boardId: task.boardId, taskId: task.id }, 'PROOF_FOUND', {
      commit: before.commit,
      proven: verification.proven,
    });
    if (candidateOf) followRace(engine, tx, candidateOf);
  }

  return {
    phases: {
      async prepare(context) {
        const { lease, run, project } = context;
        const { checks, results, ...commits } = run.spec.work;
        const proved = await withProof(context, commits, checks, results);
        await lease.step((tx) => note(tx, run, proved));
        const { pullRequest } = (await getTask(engine.db, run.taskId ?? '')).state;
        // The receipt is on the task, whether or not the forge can be reached now.
        if (pullRequest?.state === 'open')
          await project.ask('describePullRequest', { taskId: run.taskId ?? '' }).catch(ignoreRefusal);
        await lease.write((tx) => lease.complete(tx, NO_SUBMISSION));
      },
    },
    async onEnded(tx, run) {
      const unknown = run.spec.work.results.map((result) => ({ ...result, proves: null }));
      if (run.outcome?.status === 'failed') await note(tx, run, unknown);
    },
  };
}
