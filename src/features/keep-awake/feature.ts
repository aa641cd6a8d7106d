import type { Engine } from '../../engine/engine.ts';
import { defineFeature } from '../../engine/feature.ts';
import { childrenKey } from '../../engine/runs/runs.ts';
import { DatabaseAway } from '../../platform/db/database.ts';
import { every, type Service, WORKING } from '../../platform/services.ts';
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

/** Keeps the machine awake while there is work. */
export const keepAwakeFeature = defineFeature({ open: (engine) => ({ services: [keepAwake(engine)] }) });

function keepAwake(engine: Engine): Service {
  const { clock, config, env, hosts, worker } = engine;
  let inhibitor: Inhibitor | undefined;
  let askAt = 0;

  async function look(): Promise<void> {
    if (!config.lastValid.keep_awake || !(await hasWork(engine, !!worker?.slots || hosts.areMany)))
      return inhibitor?.release();
    if (inhibitor?.isHeld() || clock.now() < askAt) return;
    ({ inhibitor } = await inhibitSleep(env));
    // A refusal is usual on a server, which never sleeps. `muster doctor` shows it.
    if (!inhibitor) askAt = clock.now() + ASK_AGAIN_MS;
  }

  // While the database is away, things stay as they are.
  const onFault = (error: unknown) => error instanceof DatabaseAway || engine.onFault(error);
  return {
    roles: WORKING,
    run: every({ clock, onFault }, LOOK_EVERY_MS, look),
    stop: async () => inhibitor?.release(),
  };
}
