import type { EventData, EventKind, MusterEvent } from '../../contract/events.ts';
import { isoTime } from '../clock.ts';
import type { Database, Reader, Tx } from '../db/database.ts';
import { fromJson, toJson } from '../db/schema.ts';

export interface EventSubject {
  boardId?: string | null;
  taskId?: string | null;
  runId?: string | null;
}

export interface EventFilter {
  after?: number;
  taskId?: string;
  kinds?: EventKind[];
  limit: number;
}

/** The record of what happened, for people and clients. Nothing in the engine reacts to it. */
export class EventLog {
  readonly #followers = new Set<() => void>();
  readonly #notify = () => {
    for (const follower of this.#followers) follower();
  };

  constructor(private readonly db: Database) {}

  async append<Kind extends EventKind>(
    tx: Tx,
    subject: EventSubject,
    kind: Kind,
    data: EventData[Kind],
  ): Promise<void> {
    const { boardId = null, taskId = null, runId = null } = subject;
    await tx.sql
      .insertInto('events')
      .values({ at: tx.now, kind, board_id: boardId, task_id: taskId, run_id: runId, data: toJson<unknown>(data) })
      .execute();
    tx.afterCommit(this.#notify);
  }

  async list({ after = 0, taskId, kinds, limit }: EventFilter, reader: Reader = this.db): Promise<MusterEvent[]> {
    let query = reader.sql.selectFrom('events').selectAll().where('id', '>', after).orderBy('id').limit(limit);
    if (taskId) query = query.where('task_id', '=', taskId);
    if (kinds) query = query.where('kind', 'in', kinds);
    return (await query.execute()).map(
      (row) => ({ ...row, at: isoTime(row.at), data: fromJson(row.data) }) as MusterEvent,
    );
  }

  async lastId(): Promise<number> {
    const row = await this.db.sql.selectFrom('events').select('id').orderBy('id', 'desc').limit(1).executeTakeFirst();
    return row?.id ?? 0;
  }

  /** Every event after the given id, in order and in batches, until the signal aborts. */
  async *follow(after: number, signal: AbortSignal): AsyncGenerator<MusterEvent[]> {
    let wake = () => {};
    const follower = () => wake();
    this.#followers.add(follower);
    signal.addEventListener('abort', follower);
    try {
      while (!signal.aborted) {
        const changed = new Promise<void>((resolve) => {
          wake = resolve;
        });
        const events = await this.list({ after, limit: 500 });
        after = events.at(-1)?.id ?? after;
        if (events.length > 0) yield events;
        else await changed;
      }
    } finally {
      this.#followers.delete(follower);
      signal.removeEventListener('abort', follower);
    }
  }
}
