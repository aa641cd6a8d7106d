// The queries that only compare columns with values. Any other is written with Kysely.
import type { Insertable, Kysely, Selectable, Updateable } from 'kysely';
import { inBatches, type Tables } from './schema.ts';

type Name = keyof Tables;
export type Row<Table extends Name> = Selectable<Tables[Table]>;
/** A list stands for any of its values. */
export type Match<Table extends Name> = {
  [Column in keyof Row<Table>]?: Row<Table>[Column] | readonly Row<Table>[Column][];
};
export type AnyTables = Kysely<Record<string, Record<string, unknown>>>;

/** The rows of a table that match. In a read, an undefined value matches all. A write refuses one. */
export class Rows<Table extends Name> {
  constructor(
    private readonly sql: AnyTables,
    private readonly table: Table & string,
    private readonly match: Match<Table>,
  ) {}

  #narrow<Query extends { where(column: never, operator: never, value: never): Query }>(
    query: Query,
    isWrite = false,
  ): Query {
    return Object.entries(this.match).reduce((narrowed, [column, value]) => {
      if (value === undefined && isWrite) throw new Error(`A write to "${this.table}" has no value for "${column}".`);
      const operator = value === null ? 'is' : Array.isArray(value) ? 'in' : '=';
      // PostgreSQL takes no empty list.
      const operand = Array.isArray(value) && value.length === 0 ? [null] : value;
      return value === undefined ? narrowed : narrowed.where(column as never, operator as never, operand as never);
    }, query);
  }

  get #select() {
    return this.#narrow(this.sql.selectFrom(this.table as string));
  }

  all(...order: (keyof Row<Table> & string)[]): Promise<Row<Table>[]> {
    return order.reduce((query, column) => query.orderBy(column), this.#select.selectAll()).execute() as never;
  }

  /** For any number of ids. */
  async withIds(ids: string[]): Promise<Row<Table>[]> {
    const rows: unknown[] = [];
    for (const batch of inBatches(ids))
      rows.push(...(await this.#select.selectAll().where('id', 'in', batch).execute()));
    return rows as Row<Table>[];
  }

  first(): Promise<Row<Table> | undefined> {
    return this.#select.selectAll().limit(1).executeTakeFirst() as never;
  }

  async exist(): Promise<boolean> {
    return !!(await this.#select
      .select(({ lit }) => lit(1).as('one'))
      .limit(1)
      .executeTakeFirst());
  }

  /** Each write returns whether it changed a row. */
  async update(changes: Updateable<Tables[Table]>): Promise<boolean> {
    const query = this.#narrow(this.sql.updateTable(this.table as string).set(changes as object), true);
    return (await query.executeTakeFirst()).numUpdatedRows > 0n;
  }

  async delete(): Promise<boolean> {
    return (await this.#narrow(this.sql.deleteFrom(this.table as string), true).executeTakeFirst()).numDeletedRows > 0n;
  }

  async insert(row: Insertable<Tables[Table]>): Promise<void> {
    await this.sql
      .insertInto(this.table as string)
      .values(row as never)
      .execute();
  }

  /** If a row has that key already, it gets `changes` instead, or stays as it is. */
  async upsert(
    row: Insertable<Tables[Table]>,
    key?: (keyof Row<Table> & string) | (keyof Row<Table> & string)[],
    changes: Updateable<Tables[Table]> = row as never,
  ): Promise<boolean> {
    const { numInsertedOrUpdatedRows } = await this.sql
      .insertInto(this.table as string)
      .values(row as never)
      .onConflict((conflict) =>
        key ? conflict.columns([key].flat()).doUpdateSet(changes as object) : conflict.doNothing(),
      )
      .executeTakeFirst();
    return !!numInsertedOrUpdatedRows;
  }
}
