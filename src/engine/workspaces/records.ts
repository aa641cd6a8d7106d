import { isDeepStrictEqual } from 'node:util';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { fromJson, inBatches, type Tables, toJson } from '../../platform/db/schema.ts';
import type { Start } from './tables.ts';

export interface WorkspaceRecord {
  id: string;
  /** The host that has the files. */
  host: string;
  path: string | null;
  /** The last snapshot that other hosts can have, and the calls that have changed the files since. */
  saved: { commit: string; lacks: string[] } | null;
  gitDir: string;
  branch: string | null;
  branchBase: string | null;
  /** What Muster last put on the branch, and what that was built on. */
  result: {
    commit: string;
    bases: string[];
    start?: Start;
    /** The result holds something harmful, so no later result may have it in its history. */
    isTainted?: boolean;
  } | null;
  start: Start | null;
}

/** What the last result, or the work if there is none, started from. */
export const startOfResult = ({ result, start }: WorkspaceRecord) => result?.start ?? start;

/** The target's tip as that start had it. */
export const targetUnder = ({ result, start }: WorkspaceRecord) => (result ?? start)?.bases[0];

/** Whether the last result was made from this start, and no work has begun since. */
export const isSettled = (start: Start, result: WorkspaceRecord['result']): result is NonNullable<typeof result> =>
  !!result &&
  (result.start ? result.start.fingerprint === start.fingerprint : isDeepStrictEqual(result.bases, start.bases));

type Row = Tables['workspaces'];

function fromRow({ id, host, path, branch, ...row }: Row): WorkspaceRecord {
  return {
    id,
    path,
    host,
    branch,
    gitDir: row.git_dir,
    branchBase: row.branch_base,
    saved: fromJson(row.saved),
    result: fromJson(row.result),
    start: fromJson(row.start),
  };
}

export async function findWorkspace(reader: Reader, id: string): Promise<WorkspaceRecord | undefined> {
  const row = await reader.sql.selectFrom('workspaces').selectAll().where('id', '=', id).executeTakeFirst();
  return row && fromRow(row);
}

export async function workspacesById({ sql }: Reader, ids: string[]): Promise<Map<string, WorkspaceRecord>> {
  const records = new Map<string, WorkspaceRecord>();
  for (const batch of inBatches(ids))
    for (const row of await sql.selectFrom('workspaces').selectAll().where('id', 'in', batch).execute())
      records.set(row.id, fromRow(row));
  return records;
}

export async function saveWorkspace(tx: Tx, { id, host, path, branch, ...record }: WorkspaceRecord): Promise<void> {
  const row = {
    path,
    host,
    branch,
    git_dir: record.gitDir,
    branch_base: record.branchBase,
    saved: toJson(record.saved),
    result: toJson(record.result),
    start: toJson(record.start),
  };
  await tx.sql
    .insertInto('workspaces')
    .values({ id, created_at: tx.now, ...row })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
}

export async function branchIsReserved({ sql }: Reader, gitDir: string, branch: string): Promise<boolean> {
  return !!(await sql
    .selectFrom('workspaces')
    .select('id')
    .where('git_dir', '=', gitDir)
    .where('branch', '=', branch)
    .executeTakeFirst());
}
