import type { Flag, Json, Migration } from '../../platform/db/schema.ts';
import type { PastCheck } from './check-history.ts';

declare module '../../platform/db/schema.ts' {
  interface Tables {
    /** What a check last did on a clean copy of a tree. */
    check_outcomes: {
      /** Follows from the board, the tree, the install, the set-up, their surroundings and the command. */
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
    sql: `
      create table check_outcomes (id text not null, board_id text not null, command text not null,
        flaky integer not null, outcome text not null, at bigint not null,
        constraint check_outcomes_key primary key (id));
      create index flaky_checks on check_outcomes (board_id, flaky);`,
  },
];
