// Structured logs: one JSON object a line, on standard output.
import { pino } from 'pino';
import { type ErrorInfo, messageOf } from '../../contract/errors.ts';
import type { EventKind } from '../../contract/events.ts';
import type { Engine } from '../../engine/engine.ts';
import { explanationOf } from '../../platform/faults.ts';

const LOGGED: EventKind[] = [
  'RUN_CLAIMED',
  'RUN_PARKED',
  'RUN_RELEASED',
  'RUN_RECLAIMED',
  'RUN_ENDED',
  'MOVED',
  'LANDED',
];
const REPEAT_AFTER_MS = 10_000;

export function createLog() {
  const log = pino({ timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } });
  let last = { message: '', at: 0 };
  return {
    log,
    /** In an outage every part reports the same. */
    onFault(error: unknown): void {
      if (last.message === messageOf(error) && Date.now() - last.at < REPEAT_AFTER_MS) return;
      last = { message: messageOf(error), at: Date.now() };
      log.error(explanationOf(error) ? {} : { err: error }, last.message);
    },
    /** What happens to this host's runs, until the signal aborts. */
    async logRuns({ events, hosts }: Engine, after: number, signal: AbortSignal): Promise<void> {
      const own = new Set<string | null>();
      for await (const batch of events.follow(after, signal, { kinds: LOGGED, pauseMs: 250 })) {
        for (const { kind, id, task_id, chat_id, run_id, data } of batch) {
          if (kind === 'RUN_CLAIMED' && (data as { host: string }).host === hosts.ownId) own.add(run_id);
          if (!own.has(run_id)) continue;
          const { error, ...rest } = data as { error?: ErrorInfo };
          log.info({ event_id: id, task_id, chat_id, run_id, ...rest, error: error?.message.toString() }, kind);
          if (kind.startsWith('RUN_') && kind !== 'RUN_CLAIMED') own.delete(run_id);
        }
      }
    },
  };
}
