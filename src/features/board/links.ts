import type { Reader, Tx } from '../../platform/db/database.ts';
import { inBatches } from '../../platform/db/schema.ts';
import type { TaskRecord } from './tasks.ts';
import { tasksById } from './tasks.ts';

// The dependencies between tasks.

export async function parentIdsOf({ sql }: Reader, taskIds: string[]): Promise<Map<string, string[]>> {
  const parents = new Map(taskIds.map((id) => [id, [] as string[]]));
  for (const batch of inBatches(taskIds)) {
    const links = await sql
      .selectFrom('task_parents')
      .innerJoin('tasks', 'tasks.id', 'parent_id')
      .select(['task_id', 'parent_id'])
      .where('task_id', 'in', batch)
      .orderBy('tasks.number')
      .execute();
    for (const { task_id, parent_id } of links) parents.get(task_id)?.push(parent_id);
  }
  return parents;
}

export async function parentsOf(reader: Reader, taskId: string): Promise<TaskRecord[]> {
  return tasksById(reader, (await parentIdsOf(reader, [taskId])).get(taskId) ?? []);
}

export async function childrenOf(reader: Reader, taskId: string): Promise<TaskRecord[]> {
  const links = await reader.sql.selectFrom('task_parents').select('task_id').where('parent_id', '=', taskId).execute();
  return tasksById(
    reader,
    links.map(({ task_id }) => task_id),
  );
}

export async function hasUnfinishedParent({ sql }: Reader, taskId: string): Promise<boolean> {
  const row = await sql
    .selectFrom('task_parents')
    .innerJoin('tasks', 'tasks.id', 'parent_id')
    .select('parent_id')
    .where('task_id', '=', taskId)
    .where('tasks.has_result', '=', 0)
    .limit(1)
    .executeTakeFirst();
  return row !== undefined;
}

/** Both return whether anything changed. */
export async function insertLink(tx: Tx, taskId: string, parentId: string): Promise<boolean> {
  const { numInsertedOrUpdatedRows } = await tx.sql
    .insertInto('task_parents')
    .values({ task_id: taskId, parent_id: parentId })
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirst();
  return !!numInsertedOrUpdatedRows;
}

export async function deleteLink(tx: Tx, taskId: string, parentId: string): Promise<boolean> {
  const { numDeletedRows } = await tx.sql
    .deleteFrom('task_parents')
    .where('task_id', '=', taskId)
    .where('parent_id', '=', parentId)
    .executeTakeFirst();
  return numDeletedRows > 0n;
}

/** All that can be reached in one direction, the nearest first. It goes on past a task only if `goesOn` says so. */
export async function relativesOf(
  reader: Reader,
  task: TaskRecord,
  next: typeof parentsOf,
  goesOn: (relative: TaskRecord) => boolean = () => true,
): Promise<TaskRecord[]> {
  const found = new Map([[task.id, task]]);
  for (const known of found.values()) {
    if (known.id === task.id || goesOn(known))
      for (const relative of await next(reader, known.id)) found.set(relative.id, relative);
  }
  return [...found.values()].slice(1);
}
