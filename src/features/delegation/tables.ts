import type { DelegationMode } from '../../contract/sub-agent.ts';
import type { ModelWork } from '../../engine/runs/spec.ts';
import type { Flag, Json, Migration } from '../../platform/db/schema.ts';

/** A part of another agent's work, on a fork of that one's files. It ends with a plain reply. */
export interface SubAgentWork extends ModelWork {
  kind: 'sub_agent';
  mode: DelegationMode;
}

/** What a sub-agent was asked. How it stands is its latest run's to say. */
export interface Assignment {
  mode: DelegationMode;
  key: string;
  prompt: string;
  agentId: string;
  after: string[];
  /** The parent's files when it delegated, as a commit. */
  fork: string;
  /** What people had told the parent by then. */
  notes: string[];
  /** How long the parent's transcript was. */
  seq: number;
  by: 'agent' | 'muster';
}

/** What has come back to the parent's files. */
export interface Returned {
  commit: string;
  files: string[];
  moreFiles: number;
  conflicts: string[];
}

export interface SubAgentRow {
  /** Also the id of the sub-agent's session and workspace. */
  id: string;
  /** Who gets its result, and that one's id if it is a sub-agent too. */
  parent_session_id: string;
  parent_id: string | null;
  /** Whose child it counts as: the parent, or the member of the swarm that split. */
  spawner_id: string | null;
  group_id: string;
  account_id: string;
  task_id: string | null;
  chat_id: string | null;
  run_id: string;
  /** The parent has been told how that run ended. */
  is_reported: Flag;
  assignment: Json<Assignment>;
  returned: Json<Returned | null>;
  ordinal: number;
  created_at: number;
}

declare module '../../platform/db/schema.ts' {
  interface Tables {
    sub_agents: SubAgentRow;
  }
}

export const delegationMigrations: Migration[] = [
  {
    name: '0001-delegation',
    sql: `
      create table sub_agents (id text not null, parent_session_id text not null, parent_id text, spawner_id text,
        group_id text not null, account_id text not null, task_id text, chat_id text, run_id text not null,
        is_reported integer not null, assignment text not null, returned text not null, ordinal integer not null,
        created_at bigint not null, constraint sub_agents_key primary key (id));
      create index sub_agents_by_account_id on sub_agents (account_id);
      create index sub_agents_by_chat_id on sub_agents (chat_id);
      create index sub_agents_by_group_id on sub_agents (group_id);
      create index sub_agents_by_parent_session_id on sub_agents (parent_session_id);
      create index sub_agents_by_task_id on sub_agents (task_id);`,
  },
];
