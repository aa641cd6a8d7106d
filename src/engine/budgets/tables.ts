import { columns, type Flag, type Migration } from '../../platform/db/schema.ts';

declare module '../../platform/db/schema.ts' {
  interface Tables {
    model_calls: {
      id: string;
      /** Who pays: the task, across all its attempts, or the chat's turn. */
      account_id: string;
      session_id: string;
      run_id: string;
      chat_id: string | null;
      model: string;
      input_tokens: number;
      output_tokens: number;
      cache_read_tokens: number;
      cache_write_tokens: number;
      /** Null when the price is unknown. */
      cost_micros: number | null;
      estimated: Flag;
      started_at: number;
      ended_at: number | null;
    };
  }
}

export const budgetMigrations: Migration[] = [
  {
    name: '0001-budgets',
    async up({ schema }) {
      await schema
        .createTable('model_calls')
        .$call(
          columns({
            id: 'text',
            account_id: 'text',
            session_id: 'text',
            run_id: 'text',
            chat_id: 'text?',
            model: 'text',
          }),
        )
        .$call(
          columns({
            input_tokens: 'bigint',
            output_tokens: 'bigint',
            cache_read_tokens: 'bigint',
            cache_write_tokens: 'bigint',
          }),
        )
        .$call(columns({ cost_micros: 'bigint?', estimated: 'integer', started_at: 'bigint', ended_at: 'bigint?' }))
        .addPrimaryKeyConstraint('model_calls_key', ['id'])
        .execute();
      await schema.createIndex('model_calls_by_account').on('model_calls').column('account_id').execute();
      await schema.createIndex('model_calls_by_chat').on('model_calls').column('chat_id').execute();
      await schema.createIndex('model_calls_by_run').on('model_calls').column('run_id').execute();
    },
  },
];
