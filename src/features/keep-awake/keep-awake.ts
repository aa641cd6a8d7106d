import type { Engine } from '../../engine/engine.ts';
import { childrenKey } from '../../engine/runs/runs.ts';
import { sleep } from '../../platform/clock.ts';
import { DatabaseAway } from '../../platform/db/database.ts';
import { type Inhibitor, inhibitSleep } from './inhibitor.ts';

/** No system sleeps after less than a minute. */
export const LOOK_EVERY_MS = 7000;
const ASK_AGAIN_MS = 10 * 60_000;

/** Whether any run will move without a person. Tomorrow's budget, or sub-agents that are stuck, are not worth a night's power. */
async function hasWork({ db }: Engine, hasSlots: boolean): Promise<boolean> {
  const row = await db.sql
    .selectFrom('runs')
    .select('id')
    .where('status', 'in', hasSlots ? ['running', 'queued', 'parked'] : ['running'])
    .where((where) => where('status', '=', 'running').or('suspended', '=', 0))
    .where((where) => {
      const key = where.fn.coalesce('wait_key', where.val(''));
      const isTimed = where('wake_at', 'is not', null).and(key, '<>', 'budget').and(key, 'not like', childrenKey('%'));
      return where('status', '<>', 'parked').or(isTimed);
    })
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}

/** Keeps the machine awake while there is work. Returns the function that stops it. */
export function keepAwake(
  engine: Engine,
  worker: { slots: number },
  onFault: (error: unknown) => void,
): () => Promise<void> {
  const { clock, config, env, hosts } = engine;
  const stopped = new AbortController();
  let inhibitor: Inhibitor | undefined;
  let askAt = 0;

  async function look(): Promise<void> {
    if (!config.lastValid.keep_awake || !(await hasWork(engine, worker.slots > 0 || hosts.areMany)))
      return inhibitor?.release();
    if (inhibitor?.isHeld() || clock.now() < askAt) return;
    ({ inhibitor } = await inhibitSleep(env));
    // A refusal is usual on a server, which never sleeps. `muster doctor` shows it.
    if (!inhibitor) askAt = clock.now() + ASK_AGAIN_MS;
  }

  const looking = (async () => {
    while (!stopped.signal.aborted) {
      await sleep(clock, LOOK_EVERY_MS, stopped.signal).catch(() => {});
      // While the database is away, things stay as they are.
      if (!stopped.signal.aborted) await look().catch((error) => error instanceof DatabaseAway || onFault(error));
    }
    await inhibitor?.release();
  })();
  return () => {
    stopped.abort();
    return looking;
  };
}
