import { columns, type Flag, type Migration } from '../../platform/db/schema.ts';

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
    async up({ schema }) {
      await schema
        .createTable('proposals')
        .$call(columns({ id: 'text', board_id: 'text', run_id: 'text', is_dismissed: 'integer', created_at: 'bigint' }))
        .addPrimaryKeyConstraint('proposals_key', ['id'])
        .execute();
      await schema.createIndex('proposals_by_board').on('proposals').columns(['board_id', 'is_dismissed']).execute();
    },
  },
];
