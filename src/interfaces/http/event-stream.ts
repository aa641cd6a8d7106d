import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { MusterError } from '../../contract/errors.ts';
import type { EventLog } from '../../platform/events/event-log.ts';

const KEEP_ALIVE_MS = 10_000;

/** Server-sent events, from after Last-Event-ID or else from now. They are read from the log, so none is skipped. */
export async function eventStream(context: Context, events: EventLog): Promise<Response> {
  const resumeFrom = context.req.header('last-event-id');
  if (resumeFrom && !/^\d{1,15}$/.test(resumeFrom))
    throw new MusterError('invalid_input', 'Last-Event-ID must be the id of an event.');
  const after = resumeFrom ? Number(resumeFrom) : await events.lastId();
  context.header('x-accel-buffering', 'no');
  return streamSSE(context, async (stream) => {
    const closed = new AbortController();
    stream.onAbort(() => closed.abort());
    const keepAlive = setInterval(() => stream.write(': still here\n\n'), KEEP_ALIVE_MS).unref();
    try {
      await stream.write(': connected\n\n');
      for await (const batch of events.follow(after, closed.signal)) {
        await stream.write(batch.map((event) => `id: ${event.id}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
      }
    } catch (error) {
      if (!closed.signal.aborted) throw error;
    } finally {
      clearInterval(keepAlive);
    }
  });
}
