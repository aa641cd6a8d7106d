import { CHAT_LANE } from '../runs/run.ts';
import type { RunEngine } from '../runs/runs.ts';
import type { Dispatch, Feed, SlotKind, Taker } from './dispatch.ts';

/** Claims runs straight from their table. */
export function localFeed({ db, runs }: RunEngine, worker: Taker): Feed {
  const free = (kind: SlotKind) => worker.slots - worker.busy(kind);
  return {
    pools: [],
    async look() {
      const hasQueued = (lane?: string) => db.rows('runs', { lane, status: 'queued', suspended: 0 }).exist();
      if (!(free('task') > 0 && (await hasQueued())) && !(free('chat') > 0 && (await hasQueued(CHAT_LANE)))) return;
      const claimed = await db.transact(async (tx) => [
        ...(await runs.claim(tx, free('task'), worker.lanes && [...worker.lanes])),
        ...(await runs.claim(tx, worker.lanes ? 0 : free('chat'), [CHAT_LANE])),
      ]);
      for (const run of claimed) void worker.execute(run);
    },
    async close() {},
  };
}

/** With one process, a commit tells its worker directly, so no offer is made and none can be lost. */
export const localDispatch: Dispatch = {
  feed: async (engine, worker) => localFeed(engine, worker),
  async offer() {},
  async onChanged() {},
  async release() {},
  async mend() {},
};
