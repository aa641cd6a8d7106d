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
/** A file that the client has read. The path only names it. */
export const SentFile = fields({ path: z.string().min(1).max(5000), content: z.string().max(1_000_000) });

export const Raw = z.custom<Response>();

/** A list in a query string, with commas between its items. */
export const commaList = <Item extends z.ZodType>(item: Item) =>
  z.preprocess((value) => String(value).split(',').filter(Boolean), z.array(item).max(1000)).optional();
