// A host is a data folder, and the one process that works in it. Its row is its heartbeat.

import type { Home } from '../../platform/config/home.ts';
import type { Database, Reader, Tx } from '../../platform/db/database.ts';
import { fromJson, toFlag, toJson } from '../../platform/db/schema.ts';
import type { HostFacts } from './tables.ts';

const LOST_SHOWN_MS = 3_600_000;

export interface Host extends HostFacts {
  id: string;
  isLost: boolean;
  startedAt: number;
  heartbeatAt: number;
}

/** Whether graphile-worker hands it runs. */
export const takesRuns = ({ role, slots, isDraining }: HostFacts) => role !== 'run' && slots > 0 && !isDraining;

export const hostKey = (id: string) => `host:${id}`;

export class Hosts {
  readonly ownId: string;
  /** Whether there can be others. */
  readonly areMany: boolean;
  /** As of the last heartbeat. */
  hasOtherServers = false;

  constructor(home: Home, db: Database) {
    this.ownId = home.hostId;
    this.areMany = db.dialect === 'postgres';
  }

  /** What names no host is wherever it is needed. */
  isHere(id: string | null | undefined): boolean {
    return !id || !this.areMany || id === this.ownId;
  }

  async list(reader: Reader, { withLost = false } = {}): Promise<Host[]> {
    const rows = await reader.sql
      .selectFrom('hosts')
      .selectAll()
      .where('is_lost', '<=', toFlag(withLost))
      .orderBy('started_at')
      .orderBy('id')
      .execute();
    return rows.map(({ id, is_lost, facts, started_at, heartbeat_at }) => ({
      ...fromJson(facts),
      id,
      isLost: is_lost === 1,
      startedAt: started_at,
      heartbeatAt: heartbeat_at,
    }));
  }

  async find(reader: Reader, id: string): Promise<Host | undefined> {
    return (await this.list(reader)).find((host) => host.id === id);
  }

  /** Returns whether it was not there: it is new, or it had been given up for dead. */
  async beat(tx: Tx, facts: HostFacts): Promise<boolean> {
    const all = await this.list(tx);
    const now = { is_lost: toFlag(false), facts: toJson(facts), heartbeat_at: tx.now };
    await tx.rows('hosts').upsert({ id: this.ownId, started_at: tx.now, ...now }, 'id', now);
    this.hasOtherServers = all.some(({ id, role }) => id !== this.ownId && role === 'server');
    return !all.some(({ id }) => id === this.ownId);
  }

  async markLost(tx: Tx, id: string): Promise<void> {
    await tx.rows('hosts', { id }).update({ is_lost: 1 });
  }

  async forgetLongLost(tx: Tx): Promise<void> {
    await tx.sql
      .deleteFrom('hosts')
      .where('is_lost', '=', 1)
      .where('heartbeat_at', '<', tx.now - LOST_SHOWN_MS)
      .execute();
  }

  async remove(tx: Tx, id: string): Promise<void> {
    await tx.rows('hosts', { id }).delete();
  }
}
