// Building a query costs more than SQLite takes to run it, so those of every step are built once.
import type { Compilable, CompiledQuery, InferResult, Insertable, InsertObject } from 'kysely';
import type { Dialect, Reader, RowsWanted, Sql } from './database.ts';
import type { Tables } from './schema.ts';

const STAND_IN = '\0';

/** By their text, for a database that can keep their plans as well. */
export const statementNames = new Map<string, string>();

interface Shape {
  dialect: Dialect;
  keys: string[];
  query: CompiledQuery;
  hasRows: boolean;
  /** For each parameter, the key of its value. A constant has none. */
  sources: (string | undefined)[];
}

/**
 * `build` gets stand-ins for the values, so it can tell only whether one is there. It is called again for each other
 * set of keys, and one whose value is undefined counts as absent.
 */
export function prepared<Values extends object, Query extends Compilable>(build: (sql: Sql, values: Values) => Query) {
  const shapes: Shape[] = [];

  function learn({ sql, dialect }: Reader, keys: string[]): Shape {
    const query = build(sql, Object.fromEntries(keys.map((key) => [key, STAND_IN + key])) as Values).compile();
    if (!statementNames.has(query.sql)) statementNames.set(query.sql, `muster_${statementNames.size}`);
    const sources = query.parameters.map((each) =>
      typeof each === 'string' && each[0] === STAND_IN ? each.slice(1) : undefined,
    );
    const hasRows = query.query.kind === 'SelectQueryNode' || !!('returning' in query.query && query.query.returning);
    return shapes[shapes.push({ dialect, keys, query, hasRows, sources }) - 1] as Shape;
  }

  async function rowsOf(reader: Reader, values: Values, wanted: RowsWanted): Promise<InferResult<Query>> {
    const given = values as Record<string, unknown>;
    const keys = Object.keys(given).filter((key) => given[key] !== undefined);
    const fits = (shape: Shape) =>
      shape.dialect === reader.dialect &&
      shape.keys.length === keys.length &&
      shape.keys.every((key, index) => key === keys[index]);
    const { query, sources, hasRows } = shapes.find(fits) ?? learn(reader, keys);
    const parameters = sources.map((key, index) => (key ? given[key] : query.parameters[index]));
    const { rows } =
      reader.runAtOnce?.(query.sql, parameters, hasRows ? wanted : 'none') ??
      (await reader.sql.getExecutor().executeQuery({ ...query, parameters }));
    return rows as InferResult<Query>;
  }

  const first = async (reader: Reader, values: Values): Promise<InferResult<Query>[number] | undefined> =>
    (await rowsOf(reader, values, 'first'))[0];
  return Object.assign((reader: Reader, values: Values) => rowsOf(reader, values, 'all'), {
    /** For a query that finds one row at most. */
    first,
    /** For one that nearly always finds nothing, which is quicker to learn from the first row. */
    ifAny: async (reader: Reader, values: Values) =>
      (await first(reader, values)) ? rowsOf(reader, values, 'all') : ([] as unknown as InferResult<Query>),
  });
}

export const insertInto = <Table extends keyof Tables>(table: Table) =>
  prepared((sql, row: Insertable<Tables[Table]>) => sql.insertInto(table).values(row as InsertObject<Tables, Table>));
