import type { Origin } from '../../contract/chat.ts';
import type { NewProposal, Proposal } from '../../contract/pipeline.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Flag, Json, Migration } from '../../platform/db/schema.ts';

export interface Details extends Partial<Pick<Unrendered<Proposal>, 'task' | 'plan' | 'notes'>> {
  /** What a planner was asked, and a hash of its card at that time. */
  wish?: NewProposal;
  basis?: string;
  /** In a chat: who proposed it, and to whom. */
  author?: { sessionId: string; agentId: string };
  to?: Origin | null;
  isEdited?: boolean;
  startedBy?: 'person' | 'agent';
  /** How its plan stood at the chat's last report, and how many there have been. */
  told?: { mark: string; count: number };
}

/** How a planner's stands is its run's to say. */
export interface ProposalRow {
  /** A planner's is also the id of its session. */
  id: string;
  board_id: string;
  run_id: string;
  chat_id: string | null;
  /** It waits for nobody: it was discarded, replaced or started. */
  is_dismissed: Flag;
  plan_id: string | null;
  is_followed: Flag;
  details: Json<Details>;
  created_at: number;
}

declare module '../../platform/db/schema.ts' {
  interface Tables {
    proposals: ProposalRow;
  }
}

export const proposalMigrations: Migration[] = [
  {
    name: '0001-proposals',
    sql: `
      create table proposals (id text not null, board_id text not null, run_id text not null,
        is_dismissed integer not null, created_at bigint not null, constraint proposals_key primary key (id));
      create index proposals_by_board on proposals (board_id, is_dismissed);`,
  },
  {
    name: '0009-chats-on-boards',
    sql: `
      alter table proposals add column chat_id text;
      alter table proposals add column plan_id text;
      alter table proposals add column is_followed integer not null default 0;
      alter table proposals add column details text not null default '{}';
      create index proposals_by_chat on proposals (chat_id);
      create index followed_proposals on proposals (is_followed);`,
  },
];
