import { sql } from 'kysely';

import { columns, type Flag, type Migration } from '../../platform/db/schema.ts';

export interface CallRow {
  id: string;
  /** Who pays: the task, across all its attempts, or the chat's turn. */
  account_id: string;
  session_id: string;
  run_id: string;
  fence: number;
  board_id: string | null;
  task_id: string | null;
  chat_id: string | null;
  /** For a plan's task, the plan. */
  lane: string;
  /** The ids of the sub-agents that it counts against. */
  lineage: string;
  agent_id: string;
  model: string;
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
  /** Null when the price is unknown. */
  cost_micros: number | null;
  estimated: Flag;
  day: string;
  started_at: number;
  /** Until then the amounts are held, and not spent. */
  ended_at: number | null;
}

declare module '../../platform/db/schema.ts' {
  interface Tables {
    model_calls: CallRow;
  }
}

export const budgetMigrations: Migration[] = [
  {
    name: '0001-budgets',
    async up({ schema }) {
      await schema
        .createTable('model_calls')
        .$call(columns({ id: 'text', account_id: 'text', session_id: 'text', run_id: 'text', fence: 'integer' }))
        .$call(columns({ board_id: 'text?', task_id: 'text?', chat_id: 'text?', lane: 'text', lineage: 'text' }))
        .$call(columns({ agent_id: 'text', model: 'text', input_tokens: 'bigint', output_tokens: 'bigint' }))
        .$call(columns({ cache_read_tokens: 'bigint', cache_write_tokens: 'bigint', cost_micros: 'bigint?' }))
        .$call(columns({ estimated: 'integer', day: 'text', started_at: 'bigint', ended_at: 'bigint?' }))
        .addPrimaryKeyConstraint('model_calls_key', ['id'])
        .execute();
      const index = (column: string) => schema.createIndex(`model_calls_by_${column}`).on('model_calls').column(column);
      for (const column of ['account_id', 'run_id', 'lane', 'day']) await index(column).execute();
      await index('chat_id').where(sql.ref('chat_id'), 'is not', null).execute();
      await index('ended_at').where(sql.ref('ended_at'), 'is', null).execute();
    },
  },
];
