// The one way in which a delay grows while something keeps failing.

export interface Backoff {
  firstMs: number;
  longestMs: number;
  /** Default: 2. */
  factor?: number;
}

export const USUAL_BACKOFF: Backoff = { firstMs: 1000, longestMs: 300_000 };

/** `earlier` is how many failures came before this one. */
export const delayAfter = (earlier: number, { firstMs, longestMs, factor = 2 } = USUAL_BACKOFF) =>
  Math.min(firstMs * factor ** earlier, longestMs);

/** A stretch of failures that may pass. */
export interface Streak {
  since: number;
  strikes: number;
  /** When the next try is due. */
  until: number;
}

/** A try that came this late followed a sleep or a spell of good work, so the earlier failures say nothing about it. */
const FORGOTTEN_AFTER_MS = 600_000;

export const stillCounts = (streak: Streak | undefined, triedAt: number) =>
  streak && triedAt - streak.until < FORGOTTEN_AFTER_MS ? streak : undefined;

/** The streak with one more failure. */
export function lengthen(streak: Streak | undefined, now: number, backoff?: Backoff): Streak {
  const { since = now, strikes = 0 } = streak ?? {};
  return { since, strikes: strikes + 1, until: Math.ceil(now + delayAfter(strikes, backoff)) };
}
