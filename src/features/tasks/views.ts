// Tasks as the API shows them, put together from the board's tables and the engine's.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { ifUsable } from '../../contract/errors.ts';
import { listed } from '../../contract/input.ts';
import { waitsForAnswer } from '../../contract/moves.ts';
import type { Task } from '../../contract/task.ts';
import type { Unrendered } from '../../contract/text.ts';
import { nothingSpent, spentBy } from '../../engine/budgets/ledger.ts';
import type { Engine } from '../../engine/engine.ts';
import { runsById } from '../../engine/runs/queries.ts';
import { standingOf, waitingView } from '../../engine/runs/standing.ts';
import { startOfResult, workspacesById } from '../../engine/workspaces/records.ts';
import { workspaceRef } from '../../engine/workspaces/workspace.ts';
import { isoTime } from '../../platform/clock.ts';
import { inBatches } from '../../platform/db/schema.ts';
import { idsOf } from '../../platform/ids.ts';
import { readNames } from '../../platform/users/users.ts';
import { allowanceFrom } from './allowance.ts';
import { messageOf } from './commit-message.ts';
import { destinationFrom, mergeStyleFrom, type Placement, planAndBoardOf } from './destination.ts';
import { diagnose } from './diagnostics.ts';
import {
  hasMessageToEdit,
  hasResult,
  isDone,
  isProposed,
  isRacing,
  landingStateOf,
  outdatedParents,
  ownLandedCommit,
  pendingChecks,
  receiptOf,
} from './facts.ts';
import { parentsOfEach } from './links.ts';
import { isStuck, tasksWithRequests } from './needs-you.ts';
import { authorIdOf, editsByHandOf, ownerIdOf } from './people.ts';
import { say } from './phrases.ts';
import { spentByCandidates, summaryOf } from './race/candidates.ts';
import { refusalsOf } from './refusals.ts';
import { workspaceIdOf } from './run-spec.ts';
import type { TaskRecord } from './tasks.ts';
import { tasksById } from './tasks.ts';

function waitingOf({ state: { wait } }: TaskRecord, parents: TaskRecord[]): Unrendered<Task>['waiting'] {
  const waiting = waitingView(wait);
  if (waiting?.reason !== 'dependency')
    return waiting && waitsForAnswer({ waiting }) ? { ...waiting, approval_id: wait?.key } : waiting;
  const unfinished = parents.filter((parent) => !hasResult(parent)).map(({ spec }) => `"${spec.title}"`);
  return { reason: 'dependency', message: say.waitsFor({ parents: listed(unfinished, 3) }), until: null };
}

export async function viewTasks(engine: Engine, tasks: TaskRecord[]): Promise<Unrendered<Task>[]> {
  const views: Unrendered<Task>[] = [];
  for (const batch of inBatches(tasks)) {
    // A large plan must not keep other requests waiting.
    if (views.length > 0) await nextTurn();
    views.push(...(await viewBatch(engine, batch)));
  }
  return views;
}

async function viewBatch(engine: Engine, tasks: TaskRecord[]): Promise<Unrendered<Task>[]> {
  const { db, config, clock, profileOf, hosts } = engine;
  const [limits, now] = [config.lastValid.diagnostics, clock.now()];
  const [ids, named] = [idsOf(tasks), await readNames(db)];
  const candidates = await tasksById(
    db,
    tasks.flatMap(({ state }) => state.race?.candidates ?? []),
  );
  const [parentsById, asking] = [
    await parentsOfEach(db, tasks),
    await tasksWithRequests(db, [...ids, ...idsOf(candidates)]),
  ];
  const runs = await runsById(
    db,
    tasks.flatMap(({ status, state }) => ((state.attemptIsOpen || status === 'running') && state.runId) || []),
  );
  const workspaces = await workspacesById(db, tasks.map(workspaceIdOf));
  const spent = new Map([
    ...(await spentBy(db, 'account_id', ids)),
    ...(await spentByCandidates(
      db,
      tasks.filter(({ state }) => state.candidateOf),
    )),
  ]);

  const surroundings = new Map<string, Placement>();
  const refusals = new Map<string, Unrendered<Task>['refusals']>();
  for (const task of tasks) {
    const owner = task.planId ?? task.boardId;
    const around = surroundings.get(owner) ?? (await planAndBoardOf(db, task));
    surroundings.set(owner, around);
    refusals.set(task.id, await refusalsOf(db, task, around));
  }
  const agentIds = new Set(tasks.map(({ spec }) => spec.agent));
  const budgets = new Map([...agentIds].map((id) => [id, id ? ifUsable(() => profileOf(id).budget) : {}]));
  const heartbeats = new Map<string, number | null>();
  for (const run of runs.values()) heartbeats.set(run.id, (await standingOf(engine.runs, db, run)).heartbeatAt);

  return tasks.map((task) => {
    const { spec, state } = task;
    const parents = parentsById.get(task.id) ?? [];
    const around = surroundings.get(task.planId ?? task.boardId) as Placement;
    const run = runs.get(state.runId ?? '');
    const workspace = isRacing(task) ? undefined : workspaces.get(workspaceIdOf(task));
    const doing = run?.activity ?? { action: state.landing ? 'landing' : 'preparing', detail: '' };
    const pending = pendingChecks(task);
    const own = candidates.filter(({ id }) => state.race?.candidates.includes(id));
    const verification = receiptOf(run?.progress.verification ?? state.verification, pending);
    const start = workspace && (isDone(task) ? startOfResult(workspace) : workspace.start);
    const { diagnostics, changesAt } = diagnose(task, parents, limits, now);
    return {
      id: task.id,
      board_id: task.boardId,
      plan_id: task.planId,
      author: named(authorIdOf(task)),
      owner: named(ownerIdOf(task)),
      number: task.number,
      key: task.key,
      ...spec,
      fallback_models: spec.fallback_models ?? null,
      attachments: spec.attachments ?? [],
      prove: spec.prove ?? false,
      candidates: spec.candidates ?? [],
      escalate: spec.escalate ?? false,
      race: own.length > 0 && (isRacing(task) || state.race?.winner) ? summaryOf(task, own) : null,
      candidate_of: state.candidateOf ?? null,
      limits: allowanceFrom(task, around, budgets.get(spec.agent)).limits,
      status: task.status,
      archived: task.archived,
      after: idsOf(parents),
      attempts: state.attempts,
      result: state.result,
      metadata: state.metadata,
      waiting: waitingOf(task, parents),
      taken_over: !state.block?.isTakeOver ? null : run?.status === 'running' ? 'pausing' : 'paused',
      reviewed_commit: state.reviewed?.commit ?? null,
      retry_at: state.wait?.reason === 'retry' ? isoTime(state.wait.until ?? null) : null,
      activity:
        run && (run.status === 'running' || task.status === 'running')
          ? {
              ...doing,
              phase: run.phase,
              heartbeat_at: isoTime(isRacing(task) ? now : (heartbeats.get(run.id) ?? run.createdAt)),
            }
          : null,
      error: state.wait?.error ?? state.error,
      branch: workspace?.branch ?? null,
      commit: state.commit,
      has_changes: isDone(task) && !spec.is_goal ? state.hasChanges : null,
      commit_message: hasMessageToEdit(task) ? messageOf(task) : null,
      base_commits: start?.bases ?? [],
      start_commit: start?.commit ?? null,
      conflicts: start?.conflicts.files ?? [],
      workspace: workspace?.host === hosts.ownId ? workspace.path : null,
      workspace_ref:
        workspace?.host === hosts.ownId &&
        workspace.start &&
        !workspace.start.pending &&
        !workspace.path &&
        spec.worktree
          ? workspaceRef(workspace.id, 'snapshot')
          : null,
      landed: !!state.landed,
      landing: {
        ...destinationFrom(around, task),
        ...(state.landed && { target: state.landed.target }),
        merge: mergeStyleFrom(around),
        state: landingStateOf(task),
        reverting: !!state.reverting,
        result: state.landed && { ...state.landed, own_commit: ownLandedCommit(task) },
        revert: state.undone?.revert ?? null,
        requested_by:
          state.landerId && (state.wantsLanding || state.landed || isProposed(task)) ? named(state.landerId) : null,
        undone: state.undone?.how ?? null,
        approved_commit: (state.approved?.isOutdated && state.approved.work?.commit) || null,
        pull_request: state.pullRequest,
        follow_up_rounds: state.followUp?.rounds ?? 0,
        gathered_by: state.gatheredBy ?? null,
      },
      outdated: outdatedParents(task, parents).map(({ id }) => id),
      concerns: verification?.concerns ?? (isDone(task) ? state.concerns : []),
      spent: spent.get(task.id) ?? nothingSpent,
      verification: verification && { ...verification, ...editsByHandOf(task, named) },
      pending_checks: pending,
      diagnostics,
      needs_you: [task, ...own].some(({ id }) => asking.has(id)) || isStuck(task, diagnostics),
      refusals: refusals.get(task.id) ?? {},
      recheck_at: isoTime(changesAt),
      version: task.version,
      created_at: isoTime(task.createdAt),
      started_at: isoTime(state.startedAt),
      status_since: isoTime(state.statusSince),
    };
  });
}

export const viewTask = async (engine: Engine, task: TaskRecord) =>
  (await viewTasks(engine, [task]))[0] as Unrendered<Task>;
