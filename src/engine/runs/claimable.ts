import type { Reader, Tx } from '../../platform/db/database.ts';
import { CHAT_LANE, type Run } from './run.ts';
import type { RunRow } from './tables.ts';

export const inDispatchOrder = ({ sql }: Pick<Reader, 'sql'>) =>
  sql.selectFrom('runs').selectAll().orderBy('is_new').orderBy('priority').orderBy('age').orderBy('ordinal');

/** The queued runs that nothing holds back, in dispatch order. */
export function claimable({ sql }: Pick<Reader, 'sql'>) {
  const running = sql.selectFrom('runs').where('status', '=', 'running');
  const heldMutexes = running.select('mutex').where('mutex', 'is not', null);
  const fullBoards = running
    .select('board_id')
    .where('board_slots', 'is not', null)
    .groupBy('board_id')
    .having((row) => row(row.fn.countAll(), '>=', row.fn.min('board_slots')));
  return inDispatchOrder({ sql })
    .where((where) => where.and({ status: 'queued', suspended: 0 }))
    .where((where) => where('mutex', 'is', null).or('mutex', 'not in', heldMutexes))
    .where((where) => where('board_slots', 'is', null).or('board_id', 'not in', fullBoards));
}

/** Those of these lanes or, with none named, those that take a task's slot. */
export const claimableIn = (reader: Pick<Reader, 'sql'>, lanes?: Iterable<string>) =>
  claimable(reader).where('lane', lanes ? 'in' : 'not in', [...(lanes ?? [CHAT_LANE])]);

/** How runs reach other processes. */
export interface RunQueue {
  /** For a run that is new, or whose place in the queue has changed. */
  offer(tx: Tx, row: RunRow): Promise<void>;
  onChanged(tx: Tx, row: RunRow, before: Run): Promise<void>;
}

/** The runs whose turn it is for the mutex or the board's slots that this run needs, or has just freed. */
export async function nextInLine(reader: Reader, { mutex, board_id, board_slots }: RunRow): Promise<RunRow[]> {
  if (!board_slots) return mutex ? claimable(reader).where('mutex', '=', mutex).limit(1).execute() : [];
  const onBoard = { board_id, board_slots };
  const running = reader.sql.selectFrom('runs').select('id').where('status', '=', 'running');
  const busy = await running.where((where) => where.and(onBoard)).execute();
  const rows = await claimable(reader)
    .where((where) => where.and(onBoard))
    .limit(Math.max(0, board_slots - busy.length))
    .execute();
  return rows.filter((row) => !row.mutex || row === rows.find((other) => other.mutex === row.mutex));
}
