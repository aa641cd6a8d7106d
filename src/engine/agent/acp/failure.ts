// Sorts what a program says of a failed turn into the failures of a model, which decide whether its run waits.

import { messageOf } from '../../../contract/errors.ts';
import type { Acp } from '../../../contract/outside.ts';
import type { Text } from '../../../contract/text.ts';
import { DAY_MS } from '../../../platform/clock.ts';
import type { FailureKind, ModelFailure } from '../../../platform/models/failure.ts';
import { say } from './phrases.ts';
import { habitsOf, programName } from './programs/habits.ts';

const [AUTHENTICATION_REQUIRED, QUOTA_EXCEEDED] = [-32_000, -32_003];
const LONGEST_WAIT_MS = 8 * DAY_MS;
/** A stated time is cut to the minute. */
const MINUTE_MS = 60_000;

const EMPTY_BALANCE =
  /billing_error|account_on_hold|credit balance|insufficient[_ ](quota|balance|credit)|Quota exceeded\. Check your plan|out of (usage )?credits|spend(ing)? (cap|limit)/i;
const LIMITED = /rate.?limit|usage.?limit|(hit|reached) your .*limit|(?<!disk )quota|too many requests/i;
const OVERLOADED = /overloaded|at capacity/i;
const LOGGED_OUT =
  /authenticat|unauthori[sz]ed|\/login|(log|sign) in again|api.?key|oauth_org_not_allowed|verification_required/i;
const NO_MODEL = /model_not_found|model.{0,80}(does not exist|not found|not supported)/i;
const OVERFLOW = /prompt is too long|context.?(window|length)/i;
const NEVER_CONNECTED =
  /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH|connection (refused|failed|error)|(unable|cannot) (to )?connect|error sending request|fetch failed/i;
const BROKEN =
  /server_error|ECONNRESET|ETIMEDOUT|timed? ?out|disconnected|socket|high demand|temporar|an error occurred while processing/i;

function statusIn(text: string): number | undefined {
  return (
    Number(/(?:API Error:|status(?: code)?:?|HTTP|"(?:code|status)":) ?([45]\d\d)\b/i.exec(text)?.[1]) || undefined
  );
}

/** A time of day is this machine's, as the program runs on it: "try again at 7:04 PM", "resets Jan 3, 7pm". */
function statedTime(text: string, now: number): number | undefined {
  const found =
    /(?:try again at|resets(?: at)?) (?:([a-z]{3}) (\d+)\w*,? (?:(\d{4}),? )?(?:at )?)?(\d+)(?::(\d\d))? ?([ap])m/i.exec(
      text,
    );
  if (!found) return undefined;
  const [, month, day, year, hour, minute = 0, half] = found;
  const thisYear = new Date(now).getFullYear();
  const on = (date: Date) =>
    date.setHours((Number(hour) % 12) + (/p/i.test(half ?? '') ? 12 : 0), Number(minute), 0, 0);
  const dates = month
    ? (year ? [year] : [thisYear, thisYear + 1]).map((each) => new Date(`${month} ${day}, ${each}`))
    : [new Date(now), new Date(now + DAY_MS)];
  // A reset time that passed minutes ago means today, and not tomorrow.
  return dates.map((date) => on(date) + MINUTE_MS).find((at) => at > now - 10 * MINUTE_MS);
}

function statedDelay(text: string): number | undefined {
  const spans = /(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|[dhms])[a-z]*,? ?)+)/i.exec(text)?.[1];
  const units: Record<string, number> = { ms: 1, s: 1000, m: MINUTE_MS, h: 3600_000, d: DAY_MS };
  return spans
    ? [...spans.toLowerCase().matchAll(/([\d.]+) ?(ms|[dhms])/g)].reduce(
        (sum, [, amount, unit]) => sum + Number(amount) * (units[unit ?? ''] ?? 0),
        0,
      )
    : undefined;
}

function signInAdvice(acp: Acp): Text {
  const { signIn, keys = [] } = habitsOf(acp);
  const key = keys.at(-1);
  if (!key) return say.signInOrName({ signIn });
  const unnamed = keys.filter((each) => !acp.env?.includes(each));
  const naming = unnamed.length > 0 ? say.notPassedOn({ unnamed: unnamed.join(' / ') }) : '';
  return say.signInOrSet({ signIn, key, naming });
}

/** `resetsAt` is the end of a limit that the program has told of before. */
export function failureOf(error: unknown, acp: Acp, now: number, resetsAt?: number): ModelFailure {
  const { code = 0, data } = Object(error) as { code?: number; data?: Record<string, unknown> };
  const words = [messageOf(error).replace(/^Internal error(: |$)/, ''), data?.message ?? data?.details];
  const text = `${words.join(' ')} ${JSON.stringify(data) ?? ''}`;
  const said = (words.filter(Boolean).join(': ') || text).replaceAll(/\s+/g, ' ').trim().slice(0, 600);
  const status = code >= 400 ? code : (statusIn(text) ?? 0);
  const name = programName(acp);
  const failure = (kind: FailureKind, message: Text) => ({ kind, message });

  const until = [Date.parse(String(data?.resetsAt)), resetsAt, statedTime(text, now)].find(Number.isFinite);
  const delay = until === undefined ? statedDelay(text) : until - now;
  // A subscription's limit also offers credit for sale, but ends by itself.
  if (status === 402 || (EMPTY_BALANCE.test(text) && !delay)) return failure('account', say.noBalance({ name, said }));
  const isLimited = code === QUOTA_EXCEEDED || status === 429 || LIMITED.test(text) || EMPTY_BALANCE.test(text);
  if (isLimited || [503, 529].includes(status) || OVERLOADED.test(text))
    return {
      ...failure('rate_limit', say[isLimited ? 'rateLimited' : 'overloaded']({ name, said })),
      retryAfterMs: delay && delay > 0 ? Math.min(Math.ceil(delay), LONGEST_WAIT_MS) : undefined,
    };
  if (status >= 500 || status === 408) return failure('transient', say.noAnswer({ name, said }));
  if (NEVER_CONNECTED.test(text)) return failure('unreachable', say.cannotReach({ name, said }));
  if (code === AUTHENTICATION_REQUIRED || status === 401 || LOGGED_OUT.test(text))
    return failure('account', say.notLoggedIn({ name, said, advice: signInAdvice(acp) }));
  if (status === 403 || status === 404 || NO_MODEL.test(text))
    return failure('no_such_model', say.cannotUseModel({ name, said }));
  if (status === 413 || OVERFLOW.test(text)) return failure('context_overflow', say.contextOverflow({ name, said }));
  if (status >= 400 || /invalid_request/.test(text)) return failure('refused', say.refused({ name, said }));
  // What is not known to pass must not be waited on for ever.
  return BROKEN.test(text)
    ? failure('transient', say.noAnswer({ name, said }))
    : failure('bad_reply', say.failed({ name, said }));
}
