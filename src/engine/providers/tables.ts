import type { Text } from '../../contract/text.ts';
import type { Json, Migration } from '../../platform/db/schema.ts';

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
    sql: `
      create table provider_pauses (provider text not null, reason text not null, message text not null, until bigint,
        strikes integer not null, paused_at bigint not null, constraint provider_pauses_key primary key (provider));`,
  },
  {
    name: '0003-outages',
    sql: `
      alter table provider_pauses add column since bigint;
      alter table provider_pauses add column prober text;
      alter table provider_pauses add column models text;
      create table answered_addresses (id text primary key);`,
  },
];
