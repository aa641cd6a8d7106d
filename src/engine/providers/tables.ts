import type { Text } from '../../contract/text.ts';
import { columns, type Json, type Migration } from '../../platform/db/schema.ts';

export interface PauseRow {
  provider: string;
  reason: 'rate_limit' | 'setup' | 'outage';
  message: Json<Text>;
  /** Null until a person acts. The row outlives the pause, to count the strikes. */
  until: number | null;
  /** Failures without a Retry-After since the last success. */
  strikes: number;
  paused_at: number;
  since: number | null;
  /** The run that is finding out whether an outage is over. */
  prober: string | null;
  /** By name, since often only one of a provider's models is down. */
  models: Json<Record<string, 'failing' | 'working'>> | null;
}

declare module '../../platform/db/schema.ts' {
  interface Tables {
    provider_pauses: PauseRow;
    /** A hash, since an address may hold a key. */
    answered_addresses: { id: string };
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
  {
    name: '0003-outages',
    async up({ schema }) {
      await schema.alterTable('provider_pauses').addColumn('since', 'bigint').execute();
      await schema.alterTable('provider_pauses').addColumn('prober', 'text').execute();
      await schema.alterTable('provider_pauses').addColumn('models', 'text').execute();
      await schema
        .createTable('answered_addresses')
        .addColumn('id', 'text', (column) => column.primaryKey())
        .execute();
    },
  },
];
