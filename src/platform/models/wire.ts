// One HTTP exchange with a provider, for every format. It tells a model's stream from all else that may come back.

import { ReadableStream } from 'node:stream/web';
import type { Env } from '../config/home.ts';
import { proxied } from '../network/proxy.ts';
import { ErrorAnswer } from './error-answer.ts';
import { KnownFailure } from './failure.ts';
import { say } from './phrases.ts';

const LARGEST_ANSWER_BYTES = 256_000_000;
/** What an event stream may begin with. llama.cpp has used a field "error". */
const STREAM_START = /^(data|event|id|retry|error)?:/;

type Init = Pick<RequestInit, 'method' | 'headers' | 'body' | 'signal'>;
type Answer = { headers: Record<string, string> } & (
  | { stream: AsyncGenerator<Uint8Array>; document?: undefined }
  | { document: string }
);

export class Wire {
  constructor(
    readonly env: Env,
    /** Called for each sign of life, keep-alive pings included. */
    private readonly onBytes = () => {},
  ) {}

  async *#watched(body: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let size = 0;
    for await (const bytes of body) {
      size += bytes.length;
      if (size > LARGEST_ANSWER_BYTES) throw new KnownFailure('bad_reply', say.replyTooLarge);
      this.onBytes();
      yield bytes;
    }
  }

  /** Half the cost of `fetch`. A redirect is not followed, since it could carry the key to another server. */
  async send(url: string, { method, headers: sent, body, signal }: Init): Promise<Answer> {
    const { undici, dispatcher } = await proxied(this.env);
    const response = await undici.request(url, {
      dispatcher,
      method,
      signal,
      headers: sent as Record<string, string>,
      body: body as string,
    });
    const headers = Object.fromEntries(Object.entries(response.headers).map(([name, value]) => [name, String(value)]));
    const rest = this.#watched(response.body);
    const [read, decoder]: [Uint8Array[], InstanceType<typeof TextDecoder>] = [[], new TextDecoder()];
    let text = '';
    const readUpTo = async (length: number) => {
      while (text.length < length) {
        const { value, done } = await rest.next();
        if (done) return;
        read.push(value);
        const more = decoder.decode(value, { stream: true });
        text += text ? more : more.trimStart();
      }
    };

    // Servers mislabel both streams and errors, so the first bytes decide.
    await readUpTo('event:'.length);
    const isLabelledStream = /event-?stream/.test(headers['content-type'] ?? '');
    if (response.statusCode < 300 && (STREAM_START.test(text) || (isLabelledStream && !/^[{[<]/.test(text)))) {
      const whole = async function* () {
        yield* read;
        yield* rest;
      };
      return { headers, stream: whole() };
    }
    await readUpTo(Number.POSITIVE_INFINITY);
    if (response.statusCode >= 300) throw new ErrorAnswer(response.statusCode, headers, text);
    return { headers, document: text };
  }

  /** As much of `fetch` as the SDKs use. */
  readonly fetch: typeof fetch = async (url, init = {}) => {
    const answer = await this.send(String(url), init);
    const { headers } = answer;
    if (answer.document !== undefined) throw new ErrorAnswer(200, headers, answer.document);
    return new Response(ReadableStream.from(answer.stream) as ConstructorParameters<typeof Response>[0], { headers });
  };
}
