// Looks through a SQLite file for damage.
import type { Text } from '../../contract/text.ts';
import { say } from './phrases.ts';
import type { Json, Tables } from './schema.ts';
import { firstUntrue } from './sqlite.ts';

type JsonColumn<Row> = { [Column in keyof Row]: Row[Column] extends Json<unknown> ? Column : never }[keyof Row];

/** SQLite checks only the shape of its pages. These hold most of what is in them, and every release has had them. */
const BULK: { [Table in keyof Tables]?: JsonColumn<Tables[Table]>[] } = {
  boards: ['settings'],
  plans: ['settings'],
  tasks: ['spec', 'state'],
  runs: ['job', 'progress', 'wait', 'outcome'],
  workspaces: ['start', 'result'],
  sessions: ['system_prompt'],
  messages: ['message'],
  tool_calls: ['result'],
  inbox: ['message'],
  approvals: ['ask'],
  sub_agents: ['assignment', 'returned'],
  events: ['data'],
};

/** No UTF-8 has the byte FF. SQLite calls JSON invalid that is nested 1,000 deep, so a text with that many brackets is let pass. */
const isBroken = (column: string) =>
  `instr(cast(${column} as blob), x'ff') or (not json_valid(${column}) and length(${column}) - length(replace(replace(${column}, '[', ''), '{', '')) < 1000)`;

const ROWS_ARE_WHOLE = Object.entries(BULK).map(([table, columns]): [Text, string] => [
  say.rowOverwritten({ table }),
  `not exists (select 1 from main.${table} where ${columns.map(isBroken).join(' or ')})`,
]);

export const NO_TABLES = say.noTables;

/** What is wrong, if anything is. `full` also compares each index with its table, and takes three times as long. */
export function findDamage(path: string, depth: 'quick' | 'full'): Promise<Text | undefined> {
  return firstUntrue(path, [
    [say.brokenPages, `(select * from pragma_${depth === 'full' ? 'integrity' : 'quick'}_check(1)) = 'ok'`],
    [NO_TABLES, `count(*) = 2 from main.sqlite_schema where name in ('migrations', 'runs')`],
    ...ROWS_ARE_WHOLE,
  ]);
}
