import type { ErrorInfo } from '../../contract/errors.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import type { Json, Migration } from '../../platform/db/schema.ts';
import type { ProcessRole } from '../../platform/services.ts';

/** What a process says of itself. */
export interface HostFacts {
  name: string;
  pid: number;
  version: string;
  role: Exclude<ProcessRole, 'reader'>;
  slots: number;
  isDraining: boolean;
  /** Why it could not call the default model. */
  problem: Text | null;
  /** Where it serves its boards' repositories, and the token that is good for only that. */
  git: { url: string; token: string } | null;
  /** The names under which graphile-worker locks its jobs. */
  pools: string[];
}

export type HostCallAnswer = { value?: unknown; error?: Unrendered<ErrorInfo> };

declare module '../../platform/db/schema.ts' {
  interface Tables {
    /** One for each process that works, or that has lately fallen silent. */
    hosts: { id: string; is_lost: Flag; facts: Json<HostFacts>; started_at: number; heartbeat_at: number };
    /** Host calls. */
    errands: {
      id: string;
      host_id: string;
      request: Json<{ name: string; input: unknown; lease?: { id: string; fence: number } }>;
      answer: Json<HostCallAnswer> | null;
      created_at: number;
    };
  }
}

export const hostMigrations: Migration[] = [
  {
    name: '0001-hosts',
    sql: `
      create table hosts (id text not null, is_lost integer not null, facts text not null, started_at bigint not null,
        heartbeat_at bigint not null, constraint hosts_key primary key (id));
      create table errands (id text not null, host_id text not null, request text not null, answer text,
        created_at bigint not null, constraint errands_key primary key (id));`,
  },
];
