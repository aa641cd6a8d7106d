// What a card says beforehand of Land and Accept, by the rules that would refuse them.

import { about } from '../../contract/input.ts';
import type { Task } from '../../contract/task.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import type { Reader } from '../../platform/db/database.ts';
import type { Placement } from './destination.ts';
import { landingStateOf } from './facts.ts';
import { objectionToLanding, objectionToReverting } from './landing/objections.ts';
import { hasWorkToLand } from './landing/order.ts';
import { failedOnChecks, workToAccept } from './review.ts';
import type { TaskRecord } from './tasks.ts';

export async function refusalsOf(
  reader: Reader,
  task: TaskRecord,
  around: Placement,
): Promise<Unrendered<Task>['refusals']> {
  const said = (why: Text | false | undefined) => (why ? about(task.spec.title, why) : undefined);
  const mayLand = landingStateOf(task) === 'possible' || (task.spec.is_goal && task.status === 'completed');
  return {
    accept: said(failedOnChecks(task) && (await workToAccept(reader, task)).objection),
    land: said(mayLand && objectionToLanding(task, around, true)),
    revert: said(landingStateOf(task) === 'landed' && objectionToReverting(task, around)),
    land_dependents: said(hasWorkToLand(task) && objectionToLanding(task, around, false)),
  };
}
