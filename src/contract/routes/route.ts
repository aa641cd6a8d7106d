import { z } from 'zod';
import { fields, saying } from '../input.ts';
import { say } from '../phrases.ts';

export interface Route {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** With `:name` for each parameter. */
  path: string;
  summary: string;
  query?: z.ZodObject;
  body?: z.ZodType;
  result: z.ZodType;
  /** The media type of a result that is not JSON. */
  produces?: string;
  status?: 201;
}

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next_cursor: z.string().nullable() });

export const paging = {
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, saying(say.cursor))
    .optional(),
  limit: z.coerce.number().int().min(1).max(1000).default(200),
};

export const Flag = z.stringbool().optional();
export const Nothing = fields({});

type Details = Partial<Pick<Route, 'query' | 'body' | 'result' | 'produces' | 'status'>>;

const withMethod =
  <const Usual extends Details>(method: Route['method'], usual: Usual) =>
  <const Path extends string, const Given extends Details = Record<never, never>>(
    path: Path,
    summary: string,
    given?: Given,
  ) =>
    ({ method, path, summary, ...usual, ...given }) as unknown as Omit<Usual, keyof Given> &
      Given &
      Pick<Route, 'method' | 'summary'> & { path: Path };

const result = z.object({});

/** Unless it says otherwise, a route answers with an empty object, and a POST takes one. */
export const route = {
  get: withMethod('GET', { result }),
  post: withMethod('POST', { result, body: Nothing }),
  put: withMethod('PUT', { result }),
  patch: withMethod('PATCH', { result }),
  delete: withMethod('DELETE', { result }),
};
/** A file that the client has read. The path only names it. */
export const SentFile = fields({ path: z.string().min(1).max(5000), content: z.string().max(1_000_000) });

export const Raw = z.custom<Response>();

/** A list in a query string, with commas between its items. */
export const commaList = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => String(value).split(',').filter(Boolean), z.array(item).max(1000)).optional();
