// How a queued run reaches a worker: claimed straight from the runs table (local.ts), or brought by graphile-worker (job-queue.ts).

import type { Tx } from '../../platform/db/database.ts';
import type { Host } from '../hosts/hosts.ts';
import type { HostFacts } from '../hosts/tables.ts';
import type { RunQueue } from '../runs/claimable.ts';
import { CHAT_LANE, type Run } from '../runs/run.ts';
import type { WorkspaceEngine } from '../workspaces/engine.ts';

/** Chats and proposals have slots of their own. */
export const slotKinds = ['task', 'chat'] as const;
export type SlotKind = (typeof slotKinds)[number];
export const slotKindOf = ({ lane }: Pick<Run, 'lane'>): SlotKind => (lane === CHAT_LANE ? 'chat' : 'task');

/** A worker, as whatever brings it runs sees it. */
export interface Taker {
  readonly slots: number;
  readonly facts: HostFacts;
  /** The only ones that it serves, if it does not serve all. */
  readonly lanes?: ReadonlySet<string>;
  busy(kind: SlotKind): number;
  /** For a run that has just been claimed. Resolves when its slot is free again. */
  execute(run: Run): Promise<void>;
  /** Tells the other hosts how it stands now. */
  announce(tx: Tx): Promise<void>;
}

/** Brings one worker its runs. */
export interface Feed {
  /** The names under which it locks jobs. */
  readonly pools: Iterable<string>;
  /** Called whenever a run may have become claimable, or the slots may have changed. */
  look(): Promise<void>;
  close(): Promise<void>;
}

export interface Dispatch extends RunQueue {
  feed(engine: WorkspaceEngine, worker: Taker): Promise<Feed>;
  /** Frees whatever a dead host had locked. */
  release(tx: Tx, host: Host): Promise<void>;
  /** Offers again, up to `most`, the runs whose offers have been lost. */
  mend(tx: Tx, most: number): Promise<void>;
}

/** What graphile-worker calls the jobs for such slots: those for any host, or those for one. */
export const jobName = (kind: SlotKind, hostId?: string) => (hostId ? `${kind}:${hostId}` : kind);
