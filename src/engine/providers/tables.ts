import { columns, type Json, type Migration } from '../../platform/db/schema.ts';

export interface PauseRow {
  provider: string;
  reason: 'rate_limit' | 'setup';
  message: Json<string>;
  /** Null until a person acts. The row outlives the pause, to count the strikes. */
  until: number | null;
  /** Refusals without a Retry-After since the last success. */
  strikes: number;
  paused_at: number;
}

declare module '../../platform/db/schema.ts' {
  interface Tables {
    provider_pauses: PauseRow;
  }
}

export const providerMigrations: Migration[] = [
  {
    name: '0001-providers',
    up: ({ schema }) =>
      schema
        .createTable('provider_pauses')
        .$call(
          columns({
            provider: 'text',
            reason: 'text',
            message: 'text',
            until: 'bigint?',
            strikes: 'integer',
            paused_at: 'bigint',
          }),
        )
        .addPrimaryKeyConstraint('provider_pauses_key', ['provider'])
        .execute(),
  },
];
