import { createParser } from 'eventsource-parser';
import type { z } from 'zod';
import { type PathOf, type QueryOf, type ResultOf, type RouteName, type Routes, routes } from './api.ts';
import { type ErrorCode, MusterError, WordedError } from './errors.ts';
import type { DraftChange, MusterEvent } from './events.ts';
import type { Language } from './language.ts';
import { say } from './phrases.ts';
import type { Route } from './routes/route.ts';
import { verbatim } from './text.ts';

/** The server says something every ten seconds. A network that drops out closes no socket, and only silence shows it. */
const LONGEST_SILENCE_MS = 25_000;

export type CallInput<Name extends RouteName> = PathOf<Name> & {
  query?: Partial<QueryOf<Name>>;
  body?: Routes[Name] extends { body: infer Body } ? z.input<Body> : never;
  /** A POST that is sent again with the same key takes effect once. */
  idempotencyKey?: string;
};

/** The input can be left out where the path has no parameter. */
export type InputOf<Name extends RouteName> =
  [input: CallInput<Name>] | (keyof PathOf<Name> extends never ? [] : never);

/** The server could not be reached, or went away in the middle. */
export class ConnectionLost extends WordedError {}

export interface ClientOptions {
  url: string;
  token: string;
  /** Of each `message` and the like. Default: English. */
  language?: Language;
  fetch?: (url: string, init: RequestInit) => Response | Promise<Response>;
}

export interface Follower {
  onEvent(event: MusterEvent): void;
  onOpen?(): void;
  onDraft?(change: DraftChange): void;
}

type ListName = { [Name in RouteName]: ResultOf<Name> extends { items: unknown[] } ? Name : never }[RouteName];

const lost = (cause: unknown): never => {
  throw new ConnectionLost(say.connectionLost, { cause });
};

export class Client {
  constructor(private readonly options: ClientOptions) {}

  /** For a request that a response names, such as a diagnostic's action. */
  async send(
    method: string,
    path: string,
    body?: unknown,
    init: { headers?: Record<string, string>; signal?: AbortSignal } = {},
  ): Promise<Response> {
    const { url, token, language = 'en', fetch: request = fetch } = this.options;
    const headers = {
      authorization: `Bearer ${token}`,
      'accept-language': language,
      ...(body === undefined ? {} : { 'content-type': 'application/json' }),
      ...init.headers,
    };
    const response = await Promise.resolve(
      request(url.replace(/\/+$/, '') + path, { method, headers, signal: init.signal, body: JSON.stringify(body) }),
    ).catch(lost);
    if (response.ok) return response;
    // An answer that is not Muster's comes from a proxy in front of a server that is down.
    const { error } = (await response.json().catch(lost)) as { error?: { code: ErrorCode; message: string } };
    if (!error?.code) return lost(response.status);
    const { code, message, ...details } = error;
    throw new MusterError(code, verbatim(message), details);
  }

  async call<Name extends RouteName>(
    name: Name,
    ...[input = {} as CallInput<Name>]: InputOf<Name>
  ): Promise<ResultOf<Name>> {
    const route: Route = routes[name];
    const path = route.path.replaceAll(/:(\w+)/g, (_, key: keyof PathOf<Name>) => encodeURIComponent(input[key]));
    const given = Object.entries(input.query ?? {}).filter(([, value]) => value !== undefined);
    const query =
      given.length > 0
        ? `?${new URLSearchParams(given.map(([key, value]): [string, string] => [key, String(value)]))}`
        : '';
    const headers = input.idempotencyKey ? { 'idempotency-key': input.idempotencyKey } : undefined;
    const response = await this.send(route.method, path + query, route.body ? (input.body ?? {}) : undefined, {
      headers,
    });
    return (route.produces ? response : await response.json().catch(lost)) as ResultOf<Name>;
  }

  /** The items of every page. */
  async all<Name extends ListName>(
    name: Name,
    ...[input = {} as CallInput<Name>]: InputOf<Name>
  ): Promise<ResultOf<Name>['items']> {
    const items: unknown[] = [];
    for (let query: object = { limit: 1000, ...input.query }; ; ) {
      const page: { items: unknown[]; next_cursor: string | null } = await this.call(name, {
        ...input,
        query,
      } as CallInput<Name>);
      items.push(...page.items);
      if (!page.next_cursor) return items as ResultOf<Name>['items'];
      query = { ...query, cursor: page.next_cursor };
    }
  }

  /** Calls back for each event after the given id. Returns when the signal aborts, and throws when the stream breaks. */
  async follow(after: number, signal: AbortSignal, { onEvent, onOpen, onDraft }: Follower): Promise<void> {
    const parser = createParser({
      onEvent: ({ event, data }) => (event === 'draft' ? onDraft?.(JSON.parse(data)) : onEvent(JSON.parse(data))),
    });
    const connection = new AbortController();
    const hangUp = () => connection.abort();
    let silence = setTimeout(hangUp, LONGEST_SILENCE_MS);
    signal.addEventListener('abort', hangUp);
    try {
      signal.throwIfAborted();
      const response = await this.send('GET', `/api/events${onDraft ? '?drafts=true' : ''}`, undefined, {
        signal: connection.signal,
        headers: { 'last-event-id': String(after) },
      });
      const reader = response.body?.pipeThrough(new TextDecoderStream(), connection).getReader();
      onOpen?.();
      for (;;) {
        const chunk = await reader?.read().catch(lost);
        if (!chunk || chunk.done) return lost('the stream ended');
        clearTimeout(silence);
        silence = setTimeout(hangUp, LONGEST_SILENCE_MS);
        parser.feed(chunk.value);
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    } finally {
      clearTimeout(silence);
      signal.removeEventListener('abort', hangUp);
      hangUp();
    }
  }
}
