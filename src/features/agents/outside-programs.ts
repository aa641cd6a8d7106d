import type { Agent } from '../../contract/agent.ts';
import type { FoundProgram } from '../../contract/outside.ts';
import { presetOf, presets } from '../../contract/outside.ts';
import type { Env } from '../../platform/config/home.ts';
import { findProgram } from '../../platform/shell/programs.ts';
export function findOutsidePrograms(agents: Agent[], env: Env): FoundProgram[] {
  return presets.map((preset) => {
    const { id, name, install, acp, program } = preset;
    const state = findProgram(acp.command, env) ? 'installed' : findProgram(program, env) ? 'needs_adapter' : 'missing';
    return {
      id,
      name,
      state,
      install,
      acp,
      agent_id: agents.find((agent) => agent.acp && presetOf(agent.acp) === preset)?.id ?? null,
    };
  });
}
