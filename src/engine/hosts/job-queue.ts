// Puts runs into graphile-worker's queue, in the transaction that makes them runnable. A job is only an offer: whoever
// gets one claims the run in the runs table, or finds that it cannot.
import { sql } from 'kysely';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { fromJson } from '../../platform/db/schema.ts';
import type { RunQueue } from '../runs/claimable.ts';
import { claimable } from '../runs/claimable.ts';
import type { Run } from '../runs/run.ts';
import { CHAT_LANE } from '../runs/run.ts';
import type { RunRow } from '../runs/tables.ts';
import { findWorkspace } from '../workspaces/records.ts';
import type { Host, Hosts } from './hosts.ts';
import { takesRuns } from './hosts.ts';

/** Chats have slots of their own, and so a queue of their own. */
export const jobKinds = ['task', 'chat'] as const;
export type JobKind = (typeof jobKinds)[number];

export const kindOf = ({ lane }: Pick<Run, 'lane'>): JobKind => (lane === CHAT_LANE ? 'chat' : 'task');

export const jobName = (kind: JobKind, hostId?: string) => (hostId ? `${kind}:${hostId}` : kind);

export class JobQueue implements RunQueue {
  constructor(private readonly hosts: Hosts) {}

  async #takers(tx: Tx): Promise<Host[]> {
    return (await this.hosts.list(tx)).filter(takesRuns);
  }

  /** The host that has its files, if that takes runs. Otherwise any may have it. */
  async preferredHost(tx: Tx, row: RunRow): Promise<string | undefined> {
    const { workspace } = fromJson(row.job);
    const record = await findWorkspace(tx, workspace.id);
    const candidates = [
      workspace.staysAtHost && workspace.host,
      row.chat_id && (await latestHostOfChat(tx, row.chat_id)),
      record?.host,
      row.phase !== 'prepare' && row.host,
    ].filter(Boolean);
    if (candidates.length === 0 && !row.chat_id) return undefined;
    const takers = await this.#takers(tx);
    const [first] = candidates.flatMap((id) => takers.filter((host) => host.id === id));
    // A server has the whole of each agent's folder.
    return (first ?? takers.find(({ role }) => row.chat_id && role === 'server'))?.id;
  }

  /** For a host that cannot call the default model: one that can, if the run needs a model. */
  async ableHost(tx: Tx, row: RunRow): Promise<string | undefined> {
    if (!('agentId' in fromJson(row.job).work)) return undefined;
    const able = (await this.#takers(tx)).filter((host) => !host.problem && !this.hosts.isHere(host.id));
    return able[row.ordinal % able.length]?.id;
  }

  async offer(tx: Tx, row: RunRow, hostId?: string): Promise<void> {
    // Within a priority graphile-worker goes by run_at, so the age is put there, moved safely into the past.
    const runAt =
      row.wake_at === null
        ? sql`to_timestamp(${row.age / 1000}) - interval '100 years' + ${row.ordinal} * interval '1 microsecond'`
        : sql`clock_timestamp() + ${row.wake_at - tx.now} * interval '1 millisecond'`;
    const name = jobName(kindOf(row), hostId ?? (await this.preferredHost(tx, row)));
    await sql`select 1 from graphile_worker.add_job(${name}, ${JSON.stringify({ id: row.id })}::json,
      run_at => ${runAt}, priority => ${row.is_new * 100 + row.priority}, job_key => ${row.id})`.execute(tx.sql);
  }

  async withdraw(tx: Tx, runId: string): Promise<void> {
    await sql`select 1 from graphile_worker.remove_job(${runId})`.execute(tx.sql);
  }

  async free(tx: Tx, { pools }: Host): Promise<void> {
    await sql`select graphile_worker.force_unlock_workers(${pools}::text[])`.execute(tx.sql);
  }

  /** Offers again what has no job that a live host would take: its host is gone, or its job was lost in an outage. */
  async mend(tx: Tx, most: number): Promise<void> {
    const takers = await this.#takers(tx);
    const names = jobKinds.flatMap((kind) => [kind, ...takers.map(({ id }) => jobName(kind, id))]);
    const isOffered = sql<boolean>`exists (select from graphile_worker.jobs
      where jobs.key = runs.id and locked_at is null and task_identifier = any(${names}::text[]))`;
    const rows = await claimable(tx)
      .where((where) => where.not(isOffered))
      .limit(most)
      .execute();
    for (const row of rows) await this.offer(tx, row);
  }
}

async function latestHostOfChat({ sql }: Reader, chatId: string): Promise<string | null | undefined> {
  const query = sql.selectFrom('runs').select('host').where('chat_id', '=', chatId).where('host', 'is not', null);
  return (await query.orderBy('heartbeat_at', 'desc').limit(1).executeTakeFirst())?.host;
}
