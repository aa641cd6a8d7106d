// What a schema cannot tell about changes to an agent. Only what changes is looked at, so that a model
// that has gone missing keeps nobody from saving a name.

import type { Agent, NewAgent } from '../../contract/agent.ts';
import { problemOf } from '../../contract/errors.ts';
import { invalidInput, type Problem } from '../../contract/input.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import type { Models } from '../../platform/models/models.ts';
import { foldedPattern } from './mentions.ts';
import { say } from './phrases.ts';

type Known = Pick<Unrendered<Agent>, 'id' | 'model'> & Partial<Unrendered<Agent>>;

function effortProblem(effort: string, model: Unrendered<Agent>['model'], models: Models): Text | undefined {
  let supported: { name: string; efforts: string[] } | undefined;
  const unknown = problemOf(() => {
    supported = model ? models.describeModel(model.provider, model.id) : models.resolve(null);
  });
  if (unknown || !supported) return say.modelFirst;
  const { name, efforts } = supported;
  if (efforts.includes(effort)) return undefined;
  return efforts.length > 0 ? say.effortUnsupported({ name, effort, efforts }) : say.noEfforts({ name });
}

export function refuseBadChanges(
  changes: Partial<NewAgent>,
  agent: Known,
  all: Unrendered<Agent>[],
  models: Models,
): void {
  const problems: Problem[] = [];
  const report = (message: Text | null | undefined, ...path: string[]) => message && problems.push({ path, message });
  const { model = agent.model, thinking_effort: effort } = changes;
  if (model && model.provider !== agent.model?.provider)
    report(
      problemOf(() => models.describe(model.provider)),
      'model',
      'provider',
    );
  if (effort && effort !== agent.thinking_effort && problems.length === 0)
    report(effortProblem(effort, model, models), 'thinking_effort');
  const { acp = agent.acp, fallback_models: fallbacks } = changes;
  for (const name of fallbacks?.filter((name) => !agent.fallback_models?.includes(name)) ?? [])
    report(acp ? say.outsideFallback : problemOf(() => models.describe(name.split('/')[0] ?? '')), 'fallback_models');

  const had = agent.identity?.mention_patterns ?? [];
  for (const pattern of changes.identity?.mention_patterns?.filter((pattern) => !had.includes(pattern)) ?? []) {
    const owner = all.find(
      ({ id, identity }) =>
        id !== agent.id && identity.mention_patterns.map(foldedPattern).includes(foldedPattern(pattern)),
    );
    report(owner && say.patternTaken({ pattern, name: owner.name }), 'identity', 'mention_patterns');
  }
  if (problems.length > 0) throw invalidInput(problems);
}
