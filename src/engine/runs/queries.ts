import type { Updateable } from 'kysely';
import type { Reader, Tx } from '../../platform/db/database.ts';
import type { Match } from '../../platform/db/rows.ts';
import { CHAT_LANE, type Run } from './run.ts';
import { type RunRow, runFromRow } from './tables.ts';

export const updateRun = (tx: Tx, { id, ...changes }: Updateable<RunRow> & { id: string }) =>
  tx.rows('runs', { id }).update(changes);

export async function getRunRow(reader: Reader, id: string): Promise<RunRow> {
  const row = await reader.rows('runs', { id }).first();
  if (!row) throw new Error(`There is no run "${id}".`);
  return row;
}

export const getRun = async (reader: Reader, id: string): Promise<Run> => runFromRow(await getRunRow(reader, id));

export const findRuns = async (reader: Reader, match: Match<'runs'>, ...order: (keyof RunRow)[]): Promise<Run[]> =>
  (await reader.rows('runs', match).all(...order)).map(runFromRow);

export const findRun = async (reader: Reader, id: string) => (await findRuns(reader, { id })).at(0);

/** The run that a helper serves, however far above. For any other run, itself. */
export async function topOf(reader: Reader, run: Run): Promise<Run> {
  return run.parentId ? topOf(reader, await getRun(reader, run.parentId)) : run;
}

export async function runsById(reader: Reader, ids: string[]): Promise<Map<string, Run>> {
  return new Map((await reader.rows('runs').withIds(ids)).map((row) => [row.id, runFromRow(row)]));
}

/** Oldest first. */
export async function runsOfTask(reader: Reader, taskId: string): Promise<Run[]> {
  const end = (run: Run) => run.endedAt ?? Number.MAX_SAFE_INTEGER;
  return (await findRuns(reader, { task_id: taskId })).sort((a, b) => a.createdAt - b.createdAt || end(a) - end(b));
}

export const LIVE = ['queued', 'running', 'parked'] as const;

/** The live runs that serve the same task or chat as its own run does. */
export async function helpersOf(reader: Reader, { taskId, chatId }: Pick<Run, 'taskId' | 'chatId'>): Promise<Run[]> {
  const owner = taskId ? { task_id: taskId } : { chat_id: chatId ?? '' };
  const query = reader.sql
    .selectFrom('runs')
    .selectAll()
    .where('parent_id', 'is not', null)
    .where('status', '<>', 'ended');
  return (
    await query
      .where((where) => where.and(owner))
      .orderBy('created_at')
      .orderBy('id')
      .execute()
  ).map(runFromRow);
}

/** The runs of the helpers that work for the run's session, however far below. */
export async function descendantsOf(reader: Reader, run: Run): Promise<Run[]> {
  const isBelow = ({ id, spec }: Run) =>
    id !== run.id && (!run.parentId || spec.lineage?.some((above) => above.id === run.sessionId));
  return (await helpersOf(reader, run)).filter(isBelow);
}

export const liveRunOf = async (reader: Reader, session_id: string) =>
  (await findRuns(reader, { session_id })).find(({ outcome }) => !outcome);

export async function sessionsOfChat({ sql }: Reader, chatId: string): Promise<string[]> {
  const rows = await sql.selectFrom('runs').select('session_id').where('chat_id', '=', chatId).execute();
  return [...new Set([chatId, ...rows.map(({ session_id }) => session_id)])];
}

export const runsWaitingFor = (reader: Reader, wait_key: string) => findRuns(reader, { wait_key });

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

export const runningRuns = async (reader: Reader, heartbeatBefore = Number.MAX_SAFE_INTEGER) =>
  (await findRuns(reader, { status: 'running' })).filter(({ heartbeatAt }) => (heartbeatAt ?? 0) < heartbeatBefore);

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
