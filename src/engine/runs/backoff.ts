/** A stretch of failures that may pass. */
export interface Streak {
  since: number;
  strikes: number;
  /** When the next try is due. */
  until: number;
}

export const OUTAGE_DELAYS = { firstMs: 1000, longestMs: 300_000 };
/** A try that came this late followed a sleep or a spell of good work, so the earlier failures say nothing about it. */
const FORGOTTEN_AFTER_MS = 600_000;

export const stillCounts = (streak: Streak | undefined, triedAt: number) =>
  streak && triedAt - streak.until < FORGOTTEN_AFTER_MS ? streak : undefined;

/** One more failure, after which the delay is twice as long. */
export function lengthen(streak: Streak | undefined, now: number, { firstMs, longestMs } = OUTAGE_DELAYS): Streak {
  const { since = now, strikes = 0 } = streak ?? {};
  return { since, strikes: strikes + 1, until: Math.ceil(now + Math.min(firstMs * 2 ** strikes, longestMs)) };
}
