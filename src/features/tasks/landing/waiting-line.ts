// The merge queue is the order in which the landings' runs are claimed.
import type { QueuePlace } from '../../../contract/landing.ts';
import type { Unrendered } from '../../../contract/text.ts';
import { inDispatchOrder } from '../../../engine/runs/claimable.ts';
import { LIVE } from '../../../engine/runs/queries.ts';
import type { Run } from '../../../engine/runs/run.ts';
import { runFromRow } from '../../../engine/runs/tables.ts';
import type { Reader } from '../../../platform/db/database.ts';
import type { BoardRecord } from '../../boards/boards.ts';
import { tasksById } from '../tasks.ts';
import { say } from './phrases.ts';
import type { LandingWork } from './work.ts';

const MOST_LISTED = 200;

const landingsOf = (reader: Reader, { id, gitDir }: BoardRecord) =>
  inDispatchOrder(reader).where('mutex', '=', gitDir).where('board_id', '=', id);

/** With `ids`, only among those runs. */
export async function queuedLandings(reader: Reader, board: BoardRecord, limit: number, ids?: string[]) {
  const queued = landingsOf(reader, board).where('status', '=', 'queued').where('suspended', '=', 0);
  const rows = await (ids ? queued.where('id', 'in', ids) : queued).limit(limit).execute();
  return rows.map(runFromRow) as Run<LandingWork>[];
}

export async function queueOf(reader: Reader, board: BoardRecord): Promise<Unrendered<QueuePlace>[]> {
  const runs = (await landingsOf(reader, board).where('status', 'in', LIVE).execute()).map(runFromRow);
  const head = runs.find(({ status }) => status === 'running');
  const aboard = [head?.id, ...(head?.progress.candidate?.cars ?? []).map(({ runId }) => runId)];
  const stateOf = ({ id, status }: Run) =>
    status === 'parked' ? 'waiting' : aboard.includes(id) ? 'landing' : 'queued';
  const listed = ['landing', 'queued', 'waiting']
    .flatMap((state) => runs.filter((run) => stateOf(run) === state))
    .slice(0, MOST_LISTED);
  const tasks = new Map(
    (
      await tasksById(
        reader,
        listed.map(({ taskId }) => taskId ?? ''),
      )
    ).map((task) => [task.id, task]),
  );
  return listed.flatMap((run) => {
    const task = tasks.get(run.taskId ?? '');
    if (!task) return [];
    const { id, number, spec, state } = task;
    const isBoarding = run.status === 'running' && run.activity?.action === 'boarding';
    return {
      id,
      number,
      title: spec.title,
      state: stateOf(run),
      reverting: !!state.reverting,
      message: run.wait?.message ?? (isBoarding ? say.boarding({ tasks: run.activity?.detail }) : null),
    };
  });
}
