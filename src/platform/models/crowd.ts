// The SDKs pass each event of a reply through five streams, and hundreds of replies at once would take all of a core.
// So in a crowd each reply is read only now and then, and the words that have come meanwhile are made one event.
import { ReadableStream } from 'node:stream/web';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Env } from '../config/home.ts';
import { proxied } from '../network/proxy.ts';

const [CROWD, LONGEST_PAUSE_MS] = [20, 500];
/** In a JSON string a quote is escaped, so this matches only a real key. */
const WORDS =
  /"(?:content|reasoning|reasoning_content|text|thinking|partial_json|arguments|delta)": ?"((?:[^"\\]|\\.)+)"/d;
/** OpenAI makes every event differ in these. */
const NOISE = /"sequence_number": ?\d+|"obfuscation": ?"\w*"/g;

let replies = 0;

export async function counted<Result>(reply: Promise<Result>): Promise<Result> {
  replies++;
  return reply.finally(() => replies--);
}

/** Joins neighbours that differ only in their words. The text may begin and end in the middle of an event. */
export function joinEvents(text: string): string {
  const joined: { head: string; words: string; tail: string; frame?: string }[] = [];
  for (const event of text.split(/(?<=\n\n)/)) {
    const isWhole = joined.length > 0 && event.endsWith('\n\n') && event.length < 10_000;
    const [from = 0, to = 0] = (isWhole && WORDS.exec(event)?.indices?.[1]) || [];
    const [head, words, tail] = [event.slice(0, from), event.slice(from, to), event.slice(to)];
    // One with a name is a whole call of a tool, and words in a second field would be lost.
    const frame =
      words && !event.includes('"name"') && !WORDS.test(tail) ? `${head}\0${tail}`.replaceAll(NOISE, '') : undefined;
    const last = joined.at(-1);
    if (frame && last?.frame === frame) last.words += words;
    else joined.push({ head, words, tail, frame });
  }
  return joined.map(({ head, words, tail }) => head + words + tail).join('');
}

async function* nowAndThen(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder();
  for await (const bytes of body) {
    const text = decoder.decode(bytes, { stream: true });
    yield Buffer.from(replies > CROWD ? joinEvents(text) : text);
    if (replies > CROWD) await sleep(Math.min(replies, LONGEST_PAUSE_MS));
  }
}

/** As much of `fetch` as the SDKs use, at half its cost. A redirect is not followed, since it could carry the key to another server. */
export async function pacedFetch(env: Env): Promise<typeof fetch> {
  const { undici, dispatcher } = await proxied(env);
  return async (url, { method, headers, body, signal } = {}) => {
    const response = await undici.request(url as string, {
      ...{ dispatcher, method, signal },
      ...{ headers: headers as Record<string, string>, body: body as string },
    });
    const stream = ReadableStream.from(nowAndThen(response.body)) as ConstructorParameters<typeof Response>[0];
    return new Response(stream, { status: response.statusCode, headers: response.headers as Record<string, string> });
  };
}
