// Compares a plan's file with the tasks that the plan has, and lists the steps from these to that.

import { isDeepStrictEqual } from 'node:util';
import type { Plan } from '../../contract/plan.js';
import { GOAL_KEY } from '../../contract/plan.js';
import { newRowId } from '../../platform/ids.js';
import type { Inherited } from '../tasks/editing.js';
import { differences, specFrom } from '../tasks/editing.js';
import { isDone } from '../tasks/facts.js';
import type { PlanRecord } from '../tasks/plan-records.js';
import type { TaskSpec } from '../tasks/tables.js';
import type { TaskRecord } from '../tasks/tasks.js';
import type { PlanStep } from './steps.js';

export interface Wanted {
  plan: PlanRecord;
  input: Plan;
  inherited: Inherited;
  /** The card that the plan is made for, and the tasks that the plan's first ones come after. */
  card?: { id: string; parentIds: string[] };
}

/** One task as the file has it, with its card if it has one. */
interface Entry {
  id: string;
  key: string;
  spec: TaskSpec;
  known: TaskRecord | undefined;
}

export interface Revision {
  steps: PlanStep[];
  /** In the file's order, with the goal last. */
  entries: Entry[];
  warnings: string[];
}

/** The plan's own checks are a card that comes after all the others. */
function goalSpec({ plan, input: { checks, verifier }, inherited: { model } }: Wanted): TaskSpec {
  const judge = { agent: verifier?.agent, model: verifier?.model ?? (verifier?.agent ? null : model) };
  const written = { title: `Goal of ${plan.name}`, checks, verifier: judge, max_attempts: 1 };
  return { ...specFrom(written, { agent: '' }), agent: null, is_goal: true };
}

export function revise(wanted: Wanted, known: TaskRecord[], knownParents: Map<string, string[]>): Revision {
  const { plan, input, inherited, card } = wanted;
  const knownByKey = new Map(known.map((task) => [task.key, task]));
  const [writes, links, warnings]: [PlanStep[], PlanStep[], string[]] = [[], [], []];

  function write(key: string, spec: TaskSpec): Entry {
    const task = knownByKey.get(key);
    const id = task?.id ?? newRowId('task');
    const edited = task ? Object.keys(differences(task.spec, spec)) : [];
    if (!task) writes.push({ do: 'create', id, boardId: plan.boardId, planId: plan.id, key, spec });
    else if (edited.length > 0) writes.push({ do: 'rewrite', id, spec });
    if (
      task &&
      isDone(task) &&
      !spec.is_goal &&
      ['description', 'run', 'checks'].some((field) => edited.includes(field))
    )
      warnings.push(
        `"${key}" has been edited, but it is completed and stays so. To do it over, give it a new key or start the plan anew.`,
      );
    return { id, key, spec, known: task };
  }

  function linksOf(id: string, parentIds: string[]): PlanStep[] {
    const [had, has] = [new Set(knownParents.get(id)), new Set(parentIds)];
    return [
      ...[...had].filter((parentId) => !has.has(parentId)).map((parentId) => ({ do: 'unlink', id, parentId }) as const),
      ...[...has].filter((parentId) => !had.has(parentId)).map((parentId) => ({ do: 'link', id, parentId }) as const),
    ];
  }

  const entries = input.tasks.map((task) => write(task.key, specFrom(task, inherited)));
  const ids = new Map(entries.map(({ key, id }) => [key, id]));
  for (const { key, after = [] } of input.tasks) {
    const parentIds = after.length > 0 ? after.flatMap((parent) => ids.get(parent) ?? []) : (card?.parentIds ?? []);
    for (const link of linksOf(ids.get(key) ?? '', parentIds)) links.push(link);
  }

  const hasGoal = !!input.checks?.length;
  const dropped = known.filter(
    (task) => !task.archived && (task.spec.is_goal ? !hasGoal : !ids.has(task.key) && !isDone(task)),
  );
  for (const { key, spec } of dropped)
    if (!spec.is_goal) warnings.push(`"${key}" is no longer in the plan, and was archived unfinished.`);

  // No task starts before the whole graph stands.
  const steps = writes.splice(0).concat(
    links,
    dropped.map(({ id }) => ({ do: 'drop', id })),
    entries.map(({ id }) => ({ do: 'go_on', id })),
  );
  if (card) {
    const waitedFor = new Set(input.tasks.flatMap(({ after = [] }) => after));
    steps.push({
      do: 'run_last',
      id: card.id,
      after: entries.flatMap(({ id, key }) => (waitedFor.has(key) ? [] : id)),
    });
  }
  if (!hasGoal) return { steps, entries, warnings };

  const goal = write(GOAL_KEY, goalSpec(wanted));
  const goalLinks = linksOf(goal.id, [...ids.values()]);
  if (goal.known && (goalLinks.length > 0 || !isDeepStrictEqual(goal.known.spec.checks, input.checks)))
    steps.push({ do: 'judge_again', id: goal.id });
  return {
    steps: steps.concat(writes, goalLinks, { do: 'go_on', id: goal.id }),
    entries: [...entries, goal],
    warnings,
  };
}
