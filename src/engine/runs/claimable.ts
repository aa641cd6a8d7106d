import type { Reader, Tx } from '../../platform/db/database.ts';
import type { RunRow } from './tables.ts';
/** The queued runs that nothing holds back, in dispatch order. */
export function claimable({ sql }: Reader) {
  const running = sql.selectFrom('runs').where('status', '=', 'running');
  const heldMutexes = running.select('mutex').where('mutex', 'is not', null);
  const fullBoards = running
    .select('board_id')
    .where('board_slots', 'is not', null)
    .groupBy('board_id')
    .having((row) => row(row.fn.countAll(), '>=', row.fn.min('board_slots')));
  return sql
    .selectFrom('runs')
    .selectAll()
    .where((where) => where.and({ status: 'queued', suspended: 0 }))
    .where((where) => where('mutex', 'is', null).or('mutex', 'not in', heldMutexes))
    .where((where) => where('board_slots', 'is', null).or('board_id', 'not in', fullBoards))
    .orderBy('is_new')
    .orderBy('priority')
    .orderBy('age')
    .orderBy('ordinal');
}

/** How runs reach other processes. */
export interface RunQueue {
  /** For one that is queued, or that wakes by itself. */
  offer(tx: Tx, row: RunRow): Promise<void>;
  withdraw(tx: Tx, runId: string): Promise<void>;
}

/** Offers what may have been turned down while this run held a mutex or one of its board's slots, or was next for it. */
export async function offerSuccessors(
  tx: Tx,
  queue: RunQueue,
  { mutex, board_id, board_slots }: RunRow,
): Promise<void> {
  const successors = [
    ...(mutex ? await claimable(tx).where('mutex', '=', mutex).limit(1).execute() : []),
    ...(board_slots ? await claimable(tx).where('board_id', '=', board_id).limit(board_slots).execute() : []),
  ];
  for (const row of successors) await queue.offer(tx, row);
}
