import type { CreateTableBuilder, Kysely } from 'kysely';
import { MusterError } from '../../contract/errors.ts';
import { parseStored } from '../../contract/text.ts';
import type { Dialect } from './database.ts';
import { say } from './phrases.ts';

/** Each folder adds its own tables to this interface, beside its migrations. */
export interface Tables {
  migrations: { name: string; applied_at: number };
}

export interface Migration {
  /** Migrations run in the order of their names, and those with one name are parts of one. A released one never changes. */
  name: string;
  up(db: Kysely<Tables>, dialect: Dialect): Promise<void>;
}

declare const holds: unique symbol;

/** JSON in a text column. Escaping lets it carry NUL, which PostgreSQL refuses in text and in jsonb. */
export type Json<Value> = string & { readonly [holds]: Value };

export function toJson<Value>(value: Value): Json<Value> {
  return JSON.stringify(value) as Json<Value>;
}

export function fromJson<Value>(json: Json<Value>): Value {
  try {
    return parseStored(json);
  } catch {
    throw new MusterError('internal', say.unreadableRow);
  }
}

/** A boolean in an integer column, since SQLite has no other kind. */
export type Flag = 0 | 1;
export const toFlag = (value: boolean): Flag => (value ? 1 : 0);

/** Adds an `id` that only ever rises. */
export function withSerialId<Table extends string>(table: CreateTableBuilder<Table>, dialect: Dialect) {
  return dialect === 'sqlite'
    ? table.addColumn('id', 'integer', (column) => column.primaryKey().autoIncrement())
    : table.addColumn('id', 'bigserial', (column) => column.primaryKey());
}

type ColumnType = 'text' | 'integer' | 'bigint';

/** Adds columns by type; one whose type ends in `?` may be null. */
export function columns(types: Record<string, ColumnType | `${ColumnType}?`>) {
  return (table: CreateTableBuilder<string, string>) =>
    Object.entries(types).reduce(
      (built, [name, type]) =>
        built.addColumn(name, type.replace('?', '') as ColumnType, (column) =>
          type.endsWith('?') ? column : column.notNull(),
        ),
      table,
    );
}

/** Splits a list so that no statement passes either database's limit on parameters. */
export function* inBatches<Item>(items: readonly Item[], size = 500): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
