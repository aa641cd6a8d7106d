// The engine executes runs. A run is a row that one worker at a time holds a lease on, and that goes through
// prepare → work → verify → deliver. Whatever a run has done is in the database or in git, so any phase can be
// entered again by another process. Start at worker/execute.ts.

import type { Budget } from '../contract/budget.ts';
import type { Config } from '../contract/config.ts';
import type { McpUse } from '../contract/mcp.ts';
import type { Acp } from '../contract/outside.ts';
import type { Skill } from '../contract/skill.ts';
import type { Clock } from '../platform/clock.ts';
import type { ConfigFile } from '../platform/config/config-file.ts';
import type { Env, Home } from '../platform/config/home.ts';
import type { Database, Reader } from '../platform/db/database.ts';
import type { Drafts } from '../platform/events/drafts.ts';
import type { EventLog } from '../platform/events/event-log.ts';
import type { Models } from '../platform/models/models.ts';
import type { SandboxSupport } from '../platform/shell/sandbox.ts';
import type { IdleAgentPool } from './agent/acp/idle-pool.ts';
import type { Delegation } from './agent/delegation.ts';
import type { Approvals } from './approvals/approvals.ts';
import type { Allowance } from './budgets/limits.ts';
import type { HostCalls } from './hosts/host-calls.ts';
import type { Hosts } from './hosts/hosts.ts';
import type { JobQueue } from './hosts/job-queue.ts';
import type { Listings, UsableServer } from './mcp/servers.ts';
import type { Addresses } from './providers/addresses.ts';
import type { ProviderPauses } from './providers/pauses.ts';
import type { Phases } from './runs/context.ts';
import type { Run, WorkKinds } from './runs/run.ts';
import type { Runs } from './runs/runs.ts';
import type { Tool } from './tools/tool.ts';

/** An agent's configuration, in the engine's terms. */
export interface Profile {
  id: string;
  /** The name that it answers under. */
  name: string;
  model: string | null;
  /** Null is those of config.json. */
  fallbackModels: string[] | null;
  effort: string | null;
  systemPrompt: string;
  /** Null is all of them. */
  tools: string[] | null;
  skills: string[] | null;
  mcp: Record<string, McpUse>;
  acp: Acp | null;
  approve: string[];
  budget: Budget;
  file: string;
  folder: string;
}

export interface Engine {
  home: Home;
  env: Env;
  config: ConfigFile<Config>;
  models: Models;
  clock: Clock;
  db: Database;
  events: EventLog;
  drafts: Drafts;
  runs: Runs;
  hosts: Hosts;
  hostCalls: HostCalls;
  /** Only on PostgreSQL. */
  jobs?: JobQueue;
  /** What a project's folder holds for Muster itself, such as skills. */
  projectPaths: string[];
  /** Brings the agents, skills and settings up to date with the other hosts'. */
  catchUp(): Promise<void>;
  addresses: Addresses;
  pauses: ProviderPauses;
  approvals: Approvals;
  tools: Tool[];
  phases: Record<keyof WorkKinds, Phases>;
  /** Throws `needs_setup` for an agent that is missing or broken. */
  profileOf(agentId: string): Profile;
  /** Those of the home, and of the project in that folder. */
  skillsIn(folder: string | undefined): Skill[];
  /** Those that the agent may use. Throws `needs_setup` if one that it requires is not there. */
  mcpServersFor(profile: Profile, boardId: string | null): Promise<UsableServer[]>;
  mcpListings: Listings;
  idleAgents: IdleAgentPool;
  allowanceOf(reader: Reader, run: Run): Promise<Allowance>;
  delegation: Delegation;
  sandboxSupport(): Promise<SandboxSupport>;
}
