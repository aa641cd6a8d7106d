// Whether more sub-agents may start. It is asked in the transaction that makes them, for all of them together.

import type { LimitName } from '../../contract/budget.ts';
import { limitsOf } from '../../engine/budgets/limits.ts';
import type { Allowance } from '../../engine/runs/hooks.ts';
import type { Run } from '../../engine/runs/run.ts';
import { ToolError } from '../../engine/sessions/tool-error.ts';
import type { Member } from './members.ts';

/** The message is what the model reads. */
class LimitReached extends ToolError {
  constructor(limit: LimitName, allowed: number, used: number, advice: string) {
    super(
      JSON.stringify({
        code: 'budget_exhausted',
        limit,
        allowed,
        used,
        message: `No sub-agent was started. ${advice}`,
      }),
    );
  }
}

/** `depth` is that of the new ones, and `existing` are all that the task or the turn has had. */
export function admit(spawner: Run, allowance: Allowance, existing: Member[], count: number, depth: number): void {
  const limits = limitsOf(spawner, allowance);
  if (depth > limits.max_spawn_depth)
    throw new LimitReached(
      'max_spawn_depth',
      limits.max_spawn_depth,
      depth - 1,
      'Delegation goes no deeper, so do this work yourself.',
    );

  const demandRoom = (limit: LimitName, allowed: number | undefined, counted: Member[]) => {
    if (allowed === undefined || counted.length + count <= allowed) return;
    const left = allowed - counted.length;
    const advice =
      left > 0
        ? `You asked for ${count} and there is room for ${left}: combine some, or do them yourself.`
        : 'There is room for no more, so do this work yourself.';
    throw new LimitReached(limit, allowed, counted.length, advice);
  };
  const spawnerId = spawner.parentId ? spawner.sessionId : null;
  demandRoom(
    'max_children_per_agent',
    limits.max_children_per_agent,
    existing.filter(({ spawner_id }) => spawner_id === spawnerId),
  );
  demandRoom('max_descendants', allowance.limits.max_descendants, existing);
  for (const { id, budget } of spawner.spec.lineage ?? []) {
    const below = existing.filter(
      (member) => member.id !== id && member.run.spec.lineage?.some((above) => above.id === id),
    );
    demandRoom('max_descendants', budget.max_descendants, below);
  }
}
