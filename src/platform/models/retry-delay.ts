// How long a provider asks to be left alone.

const LONGEST_MS = 7 * 24 * 3600 * 1000;
const UNITS: [RegExp, number][] = [
  [/^(ms|milli|毫秒)/, 1],
  [/^(s|秒)/, 1000],
  [/^(m|分)/, 60_000],
  [/^(h|小时)/, 3_600_000],
  [/^(d|天)/, 86_400_000],
];
const CHINESE_UNITS = '毫秒|秒|分钟|小时|天';
const AMOUNT = String.raw`(\d{1,9}(?:\.\d+)?) ?((?:ms|(?:millisecond|second|sec|minute|min|hour|hr|day)s?|[smhd])(?![a-z])|${CHINESE_UNITS})`;
const DURATION = `((?:${AMOUNT}(?:,? and |,? )?){1,4})`;
const PHRASES = [
  String.raw`(?:(?:try again|retry|resets?) (?:in|after)|wait(?: for)?|retryDelay\\?":\s*\\?") ?(?:about |~)?${DURATION}`,
  `${DURATION}钟?之?后(?:再?重试|再试)`,
].map((phrase) => new RegExp(phrase, 'i'));

/** Of "11.054s", "1h2m3s" or "2 minutes and 5 seconds". */
function durationOf(text = ''): number {
  const amounts = [...text.toLowerCase().matchAll(new RegExp(AMOUNT, 'g'))].map(
    ([, amount, unit = '']) => Number(amount) * (UNITS.find(([name]) => name.test(unit))?.[1] ?? 0),
  );
  return amounts.length > 0 ? amounts.reduce((sum, amount) => sum + amount) : Number.NaN;
}

/** When the last of the allowances that are used up is renewed. */
function untilReset(headers: Record<string, string>, now: number): number {
  const delays = Object.entries(headers)
    .filter(([name]) => /ratelimit.*-reset/.test(name) && headers[name.replace('-reset', '-remaining')] === '0')
    .map(([, value]) => {
      const number = Number(value);
      // A bare number is a time in milliseconds or seconds, or a delay in seconds.
      if (Number.isFinite(number)) return number > 1e12 ? number - now : number * 1000 - (number > 1e9 ? now : 0);
      return value.includes(':') ? Date.parse(value) - now : durationOf(value);
    });
  return Math.max(...delays.filter(Number.isFinite));
}

/** From the headers, or from words such as "Please try again in 11.054s". */
export function retryDelayMs(headers: Record<string, string>, text: string, now: number): number | undefined {
  const header = headers['retry-after']?.trim() || undefined;
  const delay = [
    Number(headers['retry-after-ms'] || undefined),
    Number(header) * 1000,
    header?.includes(':') ? Date.parse(header) - now : durationOf(header),
    ...PHRASES.map((phrase) => durationOf(phrase.exec(text)?.[1])),
    untilReset(headers, now),
  ].find(Number.isFinite);
  // "At once" from a server that keeps refusing would be a busy loop.
  return delay === undefined ? undefined : Math.min(Math.round(delay) > 0 ? Math.round(delay) : 1000, LONGEST_MS);
}
