import type { Reader } from '../../platform/db/database.ts';
import { inBatches } from '../../platform/db/schema.ts';
import { idsOf } from '../../platform/ids.ts';
import { type TaskRecord, taskFromRow, tasksById } from './tasks.ts';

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

/** The parents of many tasks, by task id. */
export async function parentsOfEach(reader: Reader, tasks: TaskRecord[]): Promise<Map<string, TaskRecord[]>> {
  const parentIds = await parentIdsOf(reader, idsOf(tasks));
  const known = new Map(tasks.map((task) => [task.id, task]));
  const missing = [...new Set([...parentIds.values()].flat())].filter((id) => !known.has(id));
  for (const parent of await tasksById(reader, missing)) known.set(parent.id, parent);
  return new Map([...parentIds].map(([id, after]) => [id, after.flatMap((parentId) => known.get(parentId) ?? [])]));
}

const linked = (own: 'task_id' | 'parent_id', other: 'task_id' | 'parent_id') => async (reader: Reader, id: string) => {
  const rows = await reader.sql
    .selectFrom('task_parents')
    .innerJoin('tasks', 'tasks.id', other)
    .selectAll('tasks')
    .where(own, '=', id)
    .orderBy('number')
    .execute();
  return rows.map(taskFromRow);
};

export const parentsOf = linked('task_id', 'parent_id');
export const childrenOf = linked('parent_id', 'task_id');

export async function hasUnfinishedParent(reader: Reader, id: string): Promise<boolean> {
  const row = await reader.sql
    .selectFrom('task_parents')
    .innerJoin('tasks', 'tasks.id', 'parent_id')
    .select('parent_id')
    .where('task_id', '=', id)
    .where('tasks.has_result', '=', 0)
    .limit(1)
    .executeTakeFirst();
  return !!row;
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
