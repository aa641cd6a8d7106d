// Times are the server's, whatever this device's clock says.
import { locale, t } from './preferences.ts';
import { createStore, useStore } from './store.ts';

let skewMs = 0;
const seconds = createStore(0);
setInterval(() => seconds.set(seconds.get() + 1), 1000);

export const serverNow = () => Date.now() + skewMs;

export function setServerTime(time: string): void {
  skewMs = Date.parse(time) - Date.now();
}

const units = [
  [86_400, t('d', ' 天')],
  [3600, t('h', ' 小时')],
  [60, t('m', ' 分钟')],
  [1, t('s', ' 秒')],
] as const;

/** In the largest unit of which there are at least two. */
export function duration(milliseconds: number): string {
  const total = Math.max(0, milliseconds / 1000);
  const [size, name] = units.find(([size]) => total >= size * 2) ?? units[3];
  return `${Math.floor(total / size)}${name}`;
}

function clockTime(time: string): string {
  const isToday = new Date(time).toDateString() === new Date(serverNow()).toDateString();
  return new Date(time).toLocaleString(locale, {
    ...(isToday ? {} : { month: 'short', day: 'numeric' }),
    hour: 'numeric',
    minute: '2-digit',
  });
}

function Ticking({ time, text }: { time: string; text(ageMs: number): string }) {
  const shown = useStore(seconds, () => text(Math.floor((serverNow() - Date.parse(time)) / 1000) * 1000));
  return (
    <time dateTime={time} title={new Date(time).toLocaleString(locale)}>
      {shown}
    </time>
  );
}

export const Age = ({ time }: { time: string }) => <Ticking time={time} text={duration} />;

export const Ago = ({ time }: { time: string }) => (
  <Ticking
    time={time}
    text={(age) => (age < 10_000 ? t('just now', '刚刚') : t(`${duration(age)} ago`, `${duration(age)}前`))}
  />
);

export const Until = ({ time }: { time: string }) => (
  <Ticking
    time={time}
    text={(age) => t(`until ${clockTime(time)} (${duration(-age)})`, `至 ${clockTime(time)}（还有 ${duration(-age)}）`)}
  />
);

/** An outage has no known end, so it says when it began and when the next try is. */
export function WaitTimes({ reason, since, until }: { reason: string; since?: string; until: string | null }) {
  if (!until) return null;
  if (reason !== 'outage' || !since) return <Until time={until} />;
  const next = (age: number) =>
    age < 0 ? t(`next try in ${duration(-age)}`, `${duration(-age)}后重试`) : t('trying again', '正在重试');
  return (
    <Ticking
      time={until}
      text={(age) => t(`since ${clockTime(since)}, ${next(age)}`, `自 ${clockTime(since)} 起，${next(age)}`)}
    />
  );
}
