import type { Updateable } from 'kysely';
import type { Chat } from '../../contract/chat.ts';
import { MusterError } from '../../contract/errors.ts';
import type { Unrendered } from '../../contract/text.ts';
import { nothingSpent, spentBy } from '../../engine/budgets/ledger.ts';
import { helpersOf, runsById } from '../../engine/runs/queries.ts';
import type { Run } from '../../engine/runs/run.ts';
import { PREPARING } from '../../engine/runs/run.ts';
import type { RunEngine, Runs } from '../../engine/runs/runs.ts';
import { type Standing, standingOf, waitingView, waitOfHelpers } from '../../engine/runs/standing.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { fromJson } from '../../platform/db/schema.ts';
import { idsOf } from '../../platform/ids.ts';
import { say } from './phrases.ts';
import type { ChatRow } from './tables.ts';

export async function getChat(reader: Reader, id: string): Promise<ChatRow> {
  const row = await reader.rows('chats', { id }).first();
  if (!row) throw new MusterError('not_found', say.noChat({ id }));
  return row;
}

/** The latest first. */
export function findChats(
  { sql }: Reader,
  where: Partial<ChatRow>,
  { offset = 0, limit = 1e6 } = {},
): Promise<ChatRow[]> {
  return sql
    .selectFrom('chats')
    .selectAll()
    .where((condition) => condition.and(where))
    .orderBy('last_active_at', 'desc')
    .orderBy('id')
    .limit(limit)
    .offset(offset)
    .execute();
}

export async function chatIdsOf(reader: Reader, agentId: string): Promise<string[]> {
  return (await findChats(reader, { agent_id: agentId })).map(({ id }) => id);
}

export async function updateChat(tx: Tx, id: string, changes: Updateable<ChatRow>): Promise<void> {
  await tx.rows('chats', { id }).update(changes);
}

function stateOf({ outcome }: Run, { status }: Standing): Unrendered<Chat>['state'] {
  if (status !== 'ended') return status === 'parked' ? 'waiting' : status;
  return outcome?.status === 'failed' ? 'failed' : outcome?.status === 'cancelled' ? 'stopped' : 'idle';
}

/** Between its turns, a chat waits for whatever its sub-agents do. */
export async function standingOfChat(runs: Runs, reader: Reader, latest: Run): Promise<Standing & { helpers: Run[] }> {
  const helpers = await helpersOf(reader, latest);
  return {
    ...(latest.outcome ? { ...latest, wait: waitOfHelpers(runs, helpers) } : await standingOf(runs, reader, latest)),
    helpers,
  };
}

export async function viewChats(engine: RunEngine, rows: ChatRow[]): Promise<Unrendered<Chat>[]> {
  const reader = engine.db;
  const runs = await runsById(
    reader,
    rows.flatMap(({ run_id }) => run_id ?? []),
  );
  const spent = await spentBy(reader, 'chat_id', idsOf(rows));
  const standings = new Map<string | null, Standing & { helpers: Run[] }>();
  for (const run of runs.values()) standings.set(run.id, await standingOfChat(engine.runs, reader, run));

  return rows.map((row) => {
    const [run, standing, goal] = [runs.get(row.run_id ?? ''), standings.get(row.run_id), fromJson(row.goal)];
    const [wait, outcome] = [standing?.wait, run?.outcome];
    return {
      id: row.id,
      agent_id: row.agent_id,
      title: fromJson(row.title),
      origin: fromJson(row.origin),
      state: run && standing ? stateOf(run, standing) : 'idle',
      activity: standing?.status === 'running' ? (standing.activity ?? PREPARING) : null,
      waiting: waitingView(wait),
      live_sub_agents: standing?.helpers.filter(({ spec }) => spec.work.kind === 'sub_agent').length ?? 0,
      goal: goal && { ...goal, verification: run?.progress.verification ?? goal.verification },
      error: outcome?.status === 'failed' ? outcome.error : (wait?.error ?? null),
      spent: spent.get(row.id) ?? nothingSpent,
      created_at: isoTime(row.created_at),
      last_active_at: isoTime(row.last_active_at),
    };
  });
}
