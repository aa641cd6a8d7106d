import type { Updateable } from 'kysely';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { inBatches } from '../../platform/db/schema.ts';
import { CHAT_LANE, type Run } from './run.ts';
import { type RunRow, runFromRow } from './tables.ts';

export const updateRun = ({ sql }: Tx, { id, ...changes }: Updateable<RunRow> & { id: string }) =>
  sql.updateTable('runs').set(changes).where('id', '=', id).execute();

const rowsWith = ({ sql }: Reader, column: 'id' | 'wait_key' | 'parent_id', value: string) =>
  sql.selectFrom('runs').selectAll().where(column, '=', value).execute();

export async function getRunRow(reader: Reader, id: string): Promise<RunRow> {
  const [row] = await rowsWith(reader, 'id', id);
  if (!row) throw new Error(`There is no run "${id}".`);
  return row;
}

export const getRun = async (reader: Reader, id: string): Promise<Run> => runFromRow(await getRunRow(reader, id));

export async function findRun(reader: Reader, id: string): Promise<Run | undefined> {
  const [row] = await rowsWith(reader, 'id', id);
  return row && runFromRow(row);
}

/** The run that a helper serves, however far above. For any other run, itself. */
export async function topOf(reader: Reader, run: Run): Promise<Run> {
  return run.parentId ? topOf(reader, await getRun(reader, run.parentId)) : run;
}

export async function runsById({ sql }: Reader, ids: string[]): Promise<Map<string, Run>> {
  const runs = new Map<string, Run>();
  for (const batch of inBatches(ids)) {
    for (const row of await sql.selectFrom('runs').selectAll().where('id', 'in', batch).execute())
      runs.set(row.id, runFromRow(row));
  }
  return runs;
}

/** Oldest first. */
export async function runsOfTask({ sql }: Reader, taskId: string): Promise<Run[]> {
  const rows = await sql.selectFrom('runs').selectAll().where('task_id', '=', taskId).execute();
  const end = (run: Run) => run.endedAt ?? Number.MAX_SAFE_INTEGER;
  return rows.map(runFromRow).sort((a, b) => a.createdAt - b.createdAt || end(a) - end(b));
}

const LIVE = ['queued', 'running', 'parked'] as const;

export async function liveChildren(reader: Reader, runId: string): Promise<Run[]> {
  return (await rowsWith(reader, 'parent_id', runId)).filter(({ status }) => status !== 'ended').map(runFromRow);
}

/** The live runs that serve the same task or chat as its own run does. */
export async function helpersOf({ sql }: Reader, { taskId, chatId }: Pick<Run, 'taskId' | 'chatId'>): Promise<Run[]> {
  const rows = await sql
    .selectFrom('runs')
    .selectAll()
    .where(taskId ? 'task_id' : 'chat_id', '=', taskId ?? chatId)
    .where('parent_id', 'is not', null)
    .where('status', '<>', 'ended')
    .orderBy('created_at')
    .orderBy('id')
    .execute();
  return rows.map(runFromRow);
}

/** The runs of the helpers that work for the run's session, however far below. */
export async function descendantsOf(reader: Reader, run: Run): Promise<Run[]> {
  const isBelow = ({ id, spec }: Run) =>
    id !== run.id && (!run.parentId || spec.lineage?.some((above) => above.id === run.sessionId));
  return (await helpersOf(reader, run)).filter(isBelow);
}

export async function liveRunOf({ sql }: Reader, sessionId: string): Promise<Run | undefined> {
  const row = await sql
    .selectFrom('runs')
    .selectAll()
    .where('session_id', '=', sessionId)
    .where('status', '<>', 'ended')
    .executeTakeFirst();
  return row && runFromRow(row);
}

export async function sessionsOfChat({ sql }: Reader, chatId: string): Promise<string[]> {
  const rows = await sql.selectFrom('runs').select('session_id').where('chat_id', '=', chatId).execute();
  return [...new Set([chatId, ...rows.map(({ session_id }) => session_id)])];
}

export async function runsWaitingFor(reader: Reader, key: string): Promise<Run[]> {
  return (await rowsWith(reader, 'wait_key', key)).map(runFromRow);
}

export async function hasQueued(reader: Reader, within: { lane?: string }): Promise<boolean> {
  const row = await reader.sql
    .selectFrom('runs')
    .select('id')
    .where((where) => where.and({ ...within, status: 'queued', suspended: 0 }))
    .limit(1)
    .executeTakeFirst();
  return !!row;
}

export async function countQueued({ sql }: Reader): Promise<number> {
  const { count } = await sql
    .selectFrom('runs')
    .select((select) => select.fn.countAll<number>().as('count'))
    .where('status', '=', 'queued')
    .where('suspended', '=', 0)
    .where('lane', '<>', CHAT_LANE)
    .executeTakeFirstOrThrow();
  return count;
}

export async function runningRuns({ sql }: Reader, heartbeatBefore = Number.MAX_SAFE_INTEGER): Promise<Run[]> {
  const rows = await sql
    .selectFrom('runs')
    .selectAll()
    .where('status', '=', 'running')
    .where('heartbeat_at', '<', heartbeatBefore)
    .execute();
  return rows.map(runFromRow);
}

export async function nextWakeTime(reader: Reader): Promise<number | null> {
  const row = await reader.sql
    .selectFrom('runs')
    .select('wake_at')
    .where('wake_at', 'is not', null)
    .orderBy('wake_at')
    .limit(1)
    .executeTakeFirst();
  return row?.wake_at ?? null;
}

/** Whether anything in the lane will still move without a person. */
export async function laneIsActive({ sql }: Reader, lane: string): Promise<boolean> {
  const row = await sql
    .selectFrom('runs')
    .select('id')
    .where('lane', '=', lane)
    .where('status', 'in', LIVE)
    .where((where) => {
      // A provider's pause ends soon, so it keeps the plan active. Stuck sub-agents and tomorrow's budget do not.
      const isTimed = where('wake_at', 'is not', null).and(
        where.or([where('wait_key', 'is', null), where('wait_key', 'like', 'provider:%')]),
      );
      return where('status', '<>', 'parked').or(isTimed);
    })
    .where((where) => where('status', '=', 'running').or('suspended', '=', 0))
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}

export async function agentIsRunning(reader: Reader, agentId: string): Promise<boolean> {
  return (await runningRuns(reader)).some(({ spec }) => spec.work.agentId === agentId);
}
