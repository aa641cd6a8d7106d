import type { Engine } from '../../engine/engine.ts';
import { getRun, runsWaitingFor } from '../../engine/runs/queries.ts';
import { Project } from '../../engine/workspaces/project.ts';
import { sleep } from '../../platform/clock.ts';
import type { TaskRecord } from '../board/tasks.ts';
import { tasksWithPullRequest } from '../board/tasks.ts';
import { WAITS_FOR_CHECKOUT } from './merge.ts';
import type { PullRequests } from './pull-requests.ts';
import type { Candidate } from './work.ts';

// Notices what happens outside Muster: a checkout that is no longer in the way, and a pull request that is merged.

const INTERVAL_MS = 3000;
const [SOONEST_LOOK_MS, LATEST_LOOK_MS] = [5000, 300_000];

async function wakeThoseWithAClearWay(engine: Engine, signal: AbortSignal): Promise<void> {
  const { db, runs } = engine;
  for (const { id, job, progress, wait } of await runsWaitingFor(db, WAITS_FOR_CHECKOUT)) {
    const project = new Project(engine, job.workspace, { signal });
    if (!project.isHere) continue;
    const candidate = progress.candidate as Candidate;
    const isAsBefore = async () =>
      (await project.tip()) === candidate.tip &&
      (await project.ask('checkoutProblem', { candidate })) === wait?.message;
    // If git fails, the run meets that failure too, and shows it.
    if (await isAsBefore().catch(() => false)) continue;
    await db.transact(async (tx) => {
      const run = await getRun(tx, id);
      if (run.wait?.key === WAITS_FOR_CHECKOUT) await runs.wake(tx, run);
    });
  }
}

/** Returns the function that stops it. */
export function watchLandings(
  engine: Engine,
  pullRequests: PullRequests,
  onFault: (error: unknown) => void,
): () => Promise<void> {
  const { db, clock } = engine;
  const stop = new AbortController();
  const lookedAt = new Map<string, number>();

  /** The longer one has been open, the less often GitHub is asked. */
  function isDue({ id, state }: TaskRecord): boolean {
    const age = clock.now() - Date.parse(state.pullRequest?.pushed_at ?? '');
    if (clock.now() - (lookedAt.get(id) ?? 0) < Math.min(Math.max(age / 10, SOONEST_LOOK_MS), LATEST_LOOK_MS))
      return false;
    lookedAt.set(id, clock.now());
    return true;
  }

  async function repeat(look: () => Promise<void>): Promise<void> {
    while (!stop.signal.aborted) {
      await look().catch(onFault);
      if (!stop.signal.aborted) await sleep(clock, INTERVAL_MS, stop.signal).catch(() => {});
    }
  }

  const looks = [
    repeat(() => wakeThoseWithAClearWay(engine, stop.signal)),
    repeat(async () => pullRequests.refresh((await tasksWithPullRequest(db)).filter(isDue), stop.signal)),
  ];
  return async () => {
    stop.abort();
    await Promise.all(looks);
  };
}
