// A change to more tasks than one transaction should hold, since all other writes wait for it. The transaction that decides
// on the change only stores its steps. They are then applied a batch at a time, after a crash too, so the change is all or nothing.

import type { Reader, Tx } from '../../platform/db/database.ts';
import { fromJson, inBatches, toJson } from '../../platform/db/schema.ts';
import { Locks } from '../../platform/locks.ts';
import type { Platform } from '../../platform/platform.ts';
import { every, type Service } from '../../platform/services.ts';
import { actingAs, actingUser } from '../../platform/users/acting.ts';
import { findUser } from '../../platform/users/users.ts';

const MOST_STEPS_AT_ONCE = 40;
/** Each write of a task at work waits for one batch, and even a short task makes six. */
const STEPS_A_BATCH = 10;
const ROWS_A_STATEMENT = 100;
const LOOK_EVERY_MS = 5000;

type Apply<Step> = (tx: Tx, step: Step) => Promise<unknown>;

export class BulkChanges {
  readonly #kinds = new Map<string, Apply<never>>();
  readonly #turns = new Locks();

  constructor(private readonly platform: Platform) {}

  /**
   * Returns the function that begins a change of this kind. Call `finish` after its transaction.
   * A step may be applied after other writes, so it must make sense whatever has become of its task.
   */
  define<Step>(kind: string, apply: Apply<Step>) {
    this.#kinds.set(kind, apply);
    return async (tx: Tx, boardId: string, steps: Step[]): Promise<void> => {
      if (steps.length <= MOST_STEPS_AT_ONCE && !(await this.isPending(tx, boardId))) {
        for (const step of steps) await apply(tx, step);
        return;
      }
      const rows = [...inBatches(steps, STEPS_A_BATCH)].map((batch) => ({
        board_id: boardId,
        kind,
        user_id: actingUser()?.id ?? null,
        steps: toJson<unknown[]>(batch),
      }));
      for (const some of inBatches(rows, ROWS_A_STATEMENT))
        await tx.sql.insertInto('bulk_changes').values(some).execute();
    };
  }

  async isPending(reader: Reader, boardId: string): Promise<boolean> {
    return !!(await nextBatch(reader, boardId));
  }

  finish(boardId: string, signal?: AbortSignal): Promise<void> {
    const { db } = this.platform;
    return this.#turns.with(boardId, async () => {
      while (!signal?.aborted && (await this.isPending(db, boardId))) {
        await db.transact((tx) => this.#applyNext(tx, boardId));
      }
    });
  }

  async #applyNext(tx: Tx, boardId: string): Promise<void> {
    const batch = await nextBatch(tx, boardId);
    if (!batch) return;
    const apply = this.#kinds.get(batch.kind) as Apply<unknown>;
    // Whoever applies them, the steps are of the person who began the change.
    await actingAs((batch.user_id && (await findUser(tx, batch.user_id))) || null, async () => {
      for (const step of fromJson(batch.steps)) await tx.isolate(() => apply(tx, step), this.platform.onFault);
    });
    await tx.rows('bulk_changes', { id: batch.id }).delete();
  }

  /** Finishes what a killed process had begun. On PostgreSQL that process may die while this one runs. */
  get service(): Service {
    const { db } = this.platform;
    const finishAll = async (signal?: AbortSignal) => {
      for (const { board_id } of await db.sql.selectFrom('bulk_changes').select('board_id').distinct().execute())
        await this.finish(board_id, signal);
    };
    return {
      start: finishAll,
      run: db.dialect === 'postgres' ? every(this.platform, LOOK_EVERY_MS, finishAll) : undefined,
    };
  }
}

const nextBatch = ({ sql }: Reader, boardId: string) =>
  sql.selectFrom('bulk_changes').selectAll().where('board_id', '=', boardId).orderBy('id').limit(1).executeTakeFirst();
