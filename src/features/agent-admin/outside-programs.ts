import type { Agent } from '../../contract/agent.ts';
import { type FoundProgram, presetOf, presets } from '../../contract/outside.ts';
import type { Unrendered } from '../../contract/text.ts';
import { programProblem } from '../../engine/agent/acp/installed.ts';
import { habitsOf } from '../../engine/agent/acp/programs/habits.ts';
import type { Env } from '../../platform/config/home.ts';
import { findProgram } from '../../platform/shell/programs.ts';

export function findOutsidePrograms(agents: Unrendered<Agent>[], env: Env): Unrendered<FoundProgram>[] {
  return presets.map((preset) => {
    const { id, name, install, acp, program } = preset;
    const isThere = [acp.command, program].some((command) => findProgram(command, env));
    return {
      id,
      name,
      state: !isThere ? 'missing' : programProblem(acp, env) ? 'needs_adapter' : 'installed',
      install,
      needs_node: habitsOf(acp).needs?.node ?? null,
      acp,
      agent_id: agents.find((agent) => agent.acp && presetOf(agent.acp) === preset)?.id ?? null,
    };
  });
}
