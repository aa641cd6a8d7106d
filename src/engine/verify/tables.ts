import { columns, type Flag, type Json, type Migration } from '../../platform/db/schema.ts';
import type { PastCheck } from './check-history.ts';

declare module '../../platform/db/schema.ts' {
  interface Tables {
    /** What a check last did on a clean copy of a tree. */
    check_outcomes: {
      /** Follows from the board, the tree, the set-up and the command. */
      id: string;
      board_id: string;
      command: string;
      flaky: Flag;
      outcome: Json<PastCheck>;
      at: number;
    };
  }
}

export const verifyMigrations: Migration[] = [
  {
    name: '0002-check-outcomes',
    async up({ schema }) {
      await schema
        .createTable('check_outcomes')
        .$call(
          columns({ id: 'text', board_id: 'text', command: 'text', flaky: 'integer', outcome: 'text', at: 'bigint' }),
        )
        .addPrimaryKeyConstraint('check_outcomes_key', ['id'])
        .execute();
      await schema.createIndex('flaky_checks').on('check_outcomes').columns(['board_id', 'flaky']).execute();
    },
  },
];
