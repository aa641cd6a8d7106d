import type { Flag, Migration } from '../../platform/db/schema.ts';

/** How it stands, and what was proposed, is its run's to say. */
export interface ProposalRow {
  /** Also the id of the planner's session. */
  id: string;
  board_id: string;
  run_id: string;
  is_dismissed: Flag;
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
];
