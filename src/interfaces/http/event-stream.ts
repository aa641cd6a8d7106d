import type { Context } from 'hono';
import { streamSSE } from 'hono/streaming';
import { MusterError } from '../../contract/errors.ts';
import { jsonIn } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { languageAskedBy } from './language.ts';
import { say } from './phrases.ts';

const KEEP_ALIVE_MS = 10_000;

/** Server-sent events, from after Last-Event-ID or else from now. They are read from the log, so none is skipped. */
export async function eventStream(
  context: Context,
  { db, events, drafts }: Engine,
  withDrafts: boolean,
): Promise<Response> {
  const resumeFrom = context.req.header('last-event-id');
  if (resumeFrom && !/^\d{1,15}$/.test(resumeFrom)) throw new MusterError('invalid_input', say.badEventId);
  // An id from the future belongs to a database that has been replaced.
  const after = Math.min(resumeFrom ? Number(resumeFrom) : Infinity, await events.lastId(db));
  const language = languageAskedBy(context);
  context.header('x-accel-buffering', 'no');
  return streamSSE(context, async (stream) => {
    const closed = new AbortController();
    stream.onAbort(() => closed.abort());
    const keepAlive = setInterval(() => stream.write(': still here\n\n'), KEEP_ALIVE_MS).unref();
    async function relay<Item>(batches: AsyncIterable<Item[]>, head: (item: Item) => string) {
      for await (const batch of batches)
        await stream.write(batch.map((item) => `${head(item)}\ndata: ${jsonIn(language, item)}\n\n`).join(''));
    }
    try {
      await stream.write(': connected\n\n');
      await Promise.all([
        relay(events.follow(after, closed.signal), ({ id }) => `id: ${id}`),
        withDrafts && relay(drafts.follow(closed.signal), () => 'event: draft'),
      ]);
    } catch (error) {
      if (!closed.signal.aborted) throw error;
    } finally {
      closed.abort();
      clearInterval(keepAlive);
    }
  });
}
