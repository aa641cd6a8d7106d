import type { Reader } from '../../../platform/db/database.ts';
import { needsReview } from '../facts.ts';
import { parentsOf, relativesOf } from '../links.ts';
import type { TaskRecord } from '../tasks.ts';

// A result holds its parents' work, so they land first.

/** Work that has no landing of its own goes along with whatever is built on it. */
export function landsWithItsChildren(task: TaskRecord): boolean {
  const { hasChanges, branch } = task.state;
  return !hasChanges || !branch || (task.archived && !needsReview(task));
}

export const hasWorkToLand = (task: TaskRecord) => !task.state.landed && !landsWithItsChildren(task);

/** The nearest ancestors whose own work has not landed. */
export async function nextBefore(reader: Reader, task: TaskRecord): Promise<TaskRecord[]> {
  const goesOn = (ancestor: TaskRecord) => !ancestor.state.landed && landsWithItsChildren(ancestor);
  return (await relativesOf(reader, task, parentsOf, goesOn)).filter(hasWorkToLand);
}

/** All of them, the nearest first. It looks no further than those that are `known`. */
export async function allBefore(reader: Reader, task: TaskRecord, known = new Set<string>()): Promise<TaskRecord[]> {
  const goesOn = ({ id, state }: TaskRecord) => !state.landed && !known.has(id);
  return (await relativesOf(reader, task, parentsOf, goesOn)).filter(hasWorkToLand);
}

/** The ancestors whose work goes along with the task's own: it has no landing, or landed somewhere else. */
export async function carriedBy(reader: Reader, task: TaskRecord, target: string): Promise<TaskRecord[]> {
  const goesAlong = (ancestor: TaskRecord) => {
    const { landed, pullRequest } = ancestor.state;
    return landed ? landed.target !== target || pullRequest?.state === 'merged' : landsWithItsChildren(ancestor);
  };
  return (await relativesOf(reader, task, parentsOf, goesAlong)).filter(goesAlong);
}
