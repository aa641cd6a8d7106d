// A task that misses a train must run all of that train's checks again, since they landed while it worked. So a
// train waits for the tasks that are nearly ready, but not for long.

import { LONGEST_TRAIN } from '../../../contract/train.ts';
import { claimable } from '../../../engine/runs/claimable.ts';
import { SPARE_PRIORITY } from '../../../engine/runs/run.ts';
import type { WorkspaceContext } from '../../../engine/workspaces/context.ts';
import type { BoardRecord } from '../../boards/boards.ts';
import { destinationOf } from '../destination.ts';
import { isResolving, landsUnasked } from '../facts.ts';
import { type TaskRecord, tasksById, tasksLandedSince } from '../tasks.ts';
import { MOST_NEIGHBOURS } from './merged-checks.ts';
import { queuedLandings } from './waiting-line.ts';

/** Less than this is not worth saving. */
const SHORTEST_WAIT_MS = 1000;
/** Of its own time, what any train gives up to save a second one. */
const SPARED_SHARE = 0.1;

const sum = (numbers: Iterable<number>) => [...numbers].reduce((total, each) => total + each, 0);
const taskIdsOf = (runs: { task_id: string | null }[]) => runs.flatMap(({ task_id }) => task_id ?? []);

const runningOn = ({ engine }: WorkspaceContext, board: BoardRecord) =>
  engine.db.rows('runs', { board_id: board.id, status: 'running' }).all();

/** The tasks that will join the queue by themselves, and are being checked or are resolving a conflict. */
async function nearlyReady(context: WorkspaceContext, board: BoardRecord): Promise<TaskRecord[]> {
  const { engine, workspace } = context;
  const { db } = engine;
  const nextToStart = claimable(db)
    .where('board_id', '=', board.id)
    .limit(Math.max(0, engine.slots() - 1));
  const runs = [...(await runningOn(context, board)), ...(await nextToStart.execute())];
  const found: TaskRecord[] = [];
  for (const task of await tasksById(db, taskIdsOf(runs))) {
    const { runId, landing, wantsLanding } = task.state;
    const phase = runs.find(({ id }) => id === runId)?.phase;
    if (!phase || landing || !(wantsLanding || landsUnasked(task))) continue;
    if (phase !== 'verify' && phase !== 'deliver' && !isResolving(task)) continue;
    const { mode, target } = await destinationOf(db, task);
    if (target === workspace.spec.target && (mode === 'auto' || (mode === 'review' && wantsLanding))) found.push(task);
  }
  return found;
}

/** The task whose turn it is. One that is up to date has passed its checks on the very files that would land. */
interface Head {
  task: TaskRecord;
  isUpToDate: boolean;
}

/** What missing the train would cost, going by the receipts: at least a small share of its time, and at most all of it. */
async function worthWaitingMs(context: WorkspaceContext, board: BoardRecord, head: Head): Promise<number> {
  const { engine, run } = context;
  const { db } = engine;
  const most = board.settings.train_length ?? LONGEST_TRAIN;
  const behind = (await queuedLandings(db, board, most)).flatMap(({ taskId }) => taskId ?? []);
  if (behind.length + 1 >= most || (behind.length === 0 && head.isUpToDate)) return 0;
  const aboard = [head.task, ...(await tasksById(db, behind))];
  const since = Math.min(...aboard.map(({ state }) => state.startedAt ?? 0));
  const tasks = [...aboard, ...(await tasksLandedSince(db, board.id, since, MOST_NEIGHBOURS))];
  const receipts = tasks.map(({ state }) => state.verification?.checks ?? []);
  const distinct = new Map(receipts.flat().map(({ command, duration_ms }) => [command, duration_ms]));
  const others = (await runningOn(context, board)).filter(
    ({ id, host, priority }) => id !== run.id && host === run.host && priority < SPARE_PRIORITY,
  );
  const slots = Math.max(1, Math.min(engine.slots(), board.settings.slots || Infinity) - others.length);
  const longestTaskMs = Math.max(...receipts.map((checks) => sum(checks.map(({ duration_ms }) => duration_ms))));
  const trainMs = Math.max(sum(distinct.values()) / slots, longestTaskMs);
  // A latecomer sits through the other tasks' checks twice: in this train, and in its own.
  const costMs = 2 * (trainMs - longestTaskMs);
  return Math.min(trainMs, Math.max(costMs, trainMs * SPARED_SHARE));
}

export async function waitForLatecomers(context: WorkspaceContext, board: BoardRecord, head: Head): Promise<void> {
  const { engine, lease, signal, workspace } = context;
  const { clock, runs } = engine;
  const numbers = async () => (await nearlyReady(context, board)).map(({ number }) => number);
  const tasks = await numbers();
  const waitMs = tasks.length > 0 ? await worthWaitingMs(context, board, head) : 0;
  if (waitMs < SHORTEST_WAIT_MS) return;
  await lease.write((tx) => lease.record(tx, 'TRAIN_WAITING', { tasks }));
  const [until, over] = [clock.now() + waitMs, new AbortController()];
  await runs.news.keepLooking(clock, AbortSignal.any([signal, over.signal]), async () => {
    const awaited = (await numbers()).map((number) => `#${number}`);
    if (awaited.length === 0 || clock.now() >= until) over.abort();
    else await lease.begin({ action: 'boarding', detail: awaited.join(' ') });
    return until;
  });
  await lease.begin({ action: 'landing', detail: workspace.spec.target });
}
