import type { Engine } from '../../engine/engine.ts';
import { sleep } from '../../platform/clock.ts';
import { keepCopy, listCopies } from '../../platform/db/copies.ts';
import { assertSound } from '../../platform/db/damage.ts';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

async function copyIfDue({ home, clock, events }: Engine): Promise<void> {
  // One that is dated far ahead was made by a clock that was wrong.
  const isRecent = (time: number) => Math.abs(clock.now() - time) < DAY_MS;
  if (listCopies(home).some(({ reason, madeAt }) => reason === 'daily' && isRecent(madeAt))) return;
  if ((await events.lastId()) === 0) return;
  await assertSound(home, 'full');
  await keepCopy(home, 'daily', clock.now());
}

/**
 * Copies a SQLite database whose last copy is a day old. It looks now, each hour, and at the end, since a `muster run`
 * may be over within the hour. Returns the function that stops it.
 */
export function keepDailyCopies(engine: Engine, onFault: (error: unknown) => void): () => Promise<void> {
  const stopped = new AbortController();
  const look = async () => engine.db.dialect === 'sqlite' && copyIfDue(engine).catch(onFault);
  const looking = (async () => {
    await look();
    do {
      if (!stopped.signal.aborted) await sleep(engine.clock, HOUR_MS, stopped.signal).catch(() => {});
      await look();
    } while (!stopped.signal.aborted);
  })();
  return () => {
    stopped.abort();
    return looking;
  };
}
