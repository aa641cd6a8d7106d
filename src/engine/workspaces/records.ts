import type { Reader, Tx } from '../../platform/db/database.ts';
import { fromJson, inBatches, toJson } from '../../platform/db/schema.ts';
import type { Start } from './tables.ts';

export interface WorkspaceRecord {
  id: string;
  /** The one that has its files. */
  host: string;
  path: string | null;
  /** The last snapshot that other hosts can have, and the calls that have changed the files since. */
  saved: { commit: string; lacks: string[] } | null;
  gitDir: string;
  branch: string | null;
  branchBase: string | null;
  /** What Muster last put on the branch, and what that was built on. */
  result: { commit: string; bases: string[] } | null;
  start: Start | null;
}

export async function workspacesById({ sql }: Reader, ids: string[]): Promise<Map<string, WorkspaceRecord>> {
  const records = new Map<string, WorkspaceRecord>();
  for (const batch of inBatches(ids)) {
    for (const row of await sql.selectFrom('workspaces').selectAll().where('id', 'in', batch).execute()) {
      const { id, host, path, branch } = row;
      records.set(id, {
        id,
        path,
        host,
        saved: fromJson(row.saved),
        gitDir: row.git_dir,
        branch,
        branchBase: row.branch_base,
        result: fromJson(row.result),
        start: fromJson(row.start),
      });
    }
  }
  return records;
}

export async function saveWorkspace(
  tx: Tx,
  { id, host, path, saved, gitDir, branch, branchBase, result, start }: WorkspaceRecord,
): Promise<void> {
  const values = {
    path,
    host,
    saved: toJson(saved),
    git_dir: gitDir,
    branch,
    branch_base: branchBase,
    result: toJson(result),
    start: toJson(start),
  };
  await tx.sql
    .insertInto('workspaces')
    .values({ id, created_at: tx.now, ...values })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(values))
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
