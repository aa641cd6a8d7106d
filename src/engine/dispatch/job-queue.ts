// Puts runs into graphile-worker's queue, in the transaction that makes them runnable. A job is only an offer: whoever
// gets one claims the run in the runs table, or finds that it cannot.

import { sql } from 'kysely';
import type { Database, Reader, Tx } from '../../platform/db/database.ts';
import { fromJson } from '../../platform/db/schema.ts';
import { type Host, type Hosts, takesRuns } from '../hosts/hosts.ts';
import { claimable, nextInLine } from '../runs/claimable.ts';
import { getRunRow } from '../runs/queries.ts';
import type { Run } from '../runs/run.ts';
import type { Runs } from '../runs/runs.ts';
import type { RunRow } from '../runs/tables.ts';
import type { WorkspaceEngine } from '../workspaces/engine.ts';
import { findWorkspace } from '../workspaces/records.ts';
import { type Dispatch, type Feed, jobName, slotKindOf, slotKinds, type Taker } from './dispatch.ts';
import { localFeed } from './local.ts';

export class JobQueue implements Dispatch {
  private constructor(
    private readonly hosts: Hosts,
    private readonly url: string,
  ) {}

  /** graphile-worker keeps its own schema, and is loaded here only if that is missing. */
  static async open(db: Database, hosts: Hosts, url: string): Promise<JobQueue> {
    const query = sql<{ found: string | null }>`select to_regclass('graphile_worker._private_jobs') as found`;
    if (!(await query.execute(db.sql)).rows[0]?.found) {
      const { install } = await import('./graphile.ts');
      // The transaction keeps two new processes from installing it at once.
      await db.transact(async (tx) => {
        await sql`set local idle_in_transaction_session_timeout = 0`.execute(tx.sql);
        await install(url);
      });
    }
    return new JobQueue(hosts, url);
  }

  async feed(engine: WorkspaceEngine, worker: Taker): Promise<Feed> {
    if (worker.lanes) return localFeed(engine, worker);
    const { GraphileFeed } = await import('./graphile.ts');
    const claim = (runId: string) => engine.db.transact((tx) => this.#claim(tx, engine.runs, worker, runId));
    return new GraphileFeed(this.url, this.hosts.ownId, worker, { claim, onFault: engine.onFault });
  }

  /** Returns nothing if the run is not this host's to take. */
  async #claim(tx: Tx, runs: Runs, worker: Taker, runId: string): Promise<Run | undefined> {
    const { hosts } = this;
    await runs.wakeDue(tx);
    const row = await claimable(tx).where('id', '=', runId).executeTakeFirst();
    if (!row) return undefined;
    // Jobs arrive together, and the first to get here need not be the first in line.
    const next = await nextInLine(tx, row);
    if (next.length > 0 && !next.some(({ id }) => id === row.id)) return undefined;
    const { facts } = worker;
    const host = (await this.#preferredHost(tx, row)) ?? (facts.problem ? await this.#ableHost(tx, row) : undefined);
    if (takesRuns(facts) && hosts.isHere(host)) return runs.take(tx, row);
    // The other hosts must see why this one passes the run on, or they would offer it here again.
    await worker.announce(tx);
    await this.#addJob(tx, row, hosts.isHere(host) ? undefined : host);
    return undefined;
  }

  async #takers(tx: Tx): Promise<Host[]> {
    return (await this.hosts.list(tx)).filter(takesRuns);
  }

  /** The host that has its files, if that takes runs. Otherwise any may have it. */
  async #preferredHost(tx: Tx, row: RunRow): Promise<string | undefined> {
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
  async #ableHost(tx: Tx, row: RunRow): Promise<string | undefined> {
    if (!fromJson(row.job).work.agentId) return undefined;
    const able = (await this.#takers(tx)).filter((host) => !host.problem && !this.hosts.isHere(host.id));
    return able[row.ordinal % able.length]?.id;
  }

  async offer(tx: Tx, row: RunRow): Promise<void> {
    if (row.wake_at !== null || (row.status === 'queued' && !row.suspended)) await this.#addJob(tx, row);
  }

  async onChanged(tx: Tx, row: RunRow, before: Run): Promise<void> {
    await this.offer(tx, row);
    if (row.status === 'ended' && before.status !== 'running')
      await sql`select 1 from graphile_worker.remove_job(${row.id})`.execute(tx.sql);
    // The runs behind this one may have been turned down while it was ahead of them.
    for (const next of await nextInLine(tx, row)) await this.offer(tx, next);
  }

  async #addJob(tx: Tx, row: RunRow, hostId?: string): Promise<void> {
    // Within a priority graphile-worker goes by run_at, so the age is put there, moved safely into the past.
    const runAt =
      row.wake_at === null
        ? sql`to_timestamp(${row.age / 1000}) - interval '100 years' + ${row.ordinal} * interval '1 microsecond'`
        : sql`clock_timestamp() + ${row.wake_at - tx.now} * interval '1 millisecond'`;
    const name = jobName(slotKindOf(row), hostId ?? (await this.#preferredHost(tx, row)));
    await sql`select 1 from graphile_worker.add_job(${name}, ${JSON.stringify({ id: row.id })}::json,
      run_at => ${runAt}, priority => ${row.is_new * 100 + row.priority}, job_key => ${row.id})`.execute(tx.sql);
  }

  async release(tx: Tx, { pools }: Host): Promise<void> {
    await sql`select graphile_worker.force_unlock_workers(${pools}::text[])`.execute(tx.sql);
  }

  /** Offers again what has no job that a live host would take: its host is gone, or its job was lost in an outage. */
  async mend(tx: Tx, most: number): Promise<void> {
    const takers = await this.#takers(tx);
    const names = slotKinds.flatMap((kind) => [kind, ...takers.map(({ id }) => jobName(kind, id))]);
    // The two lists are compared here. Just after a large plan, PostgreSQL's statistics would have it compare every pair.
    const jobs = await sql<{ key: string }>`select key from graphile_worker.jobs
      where locked_at is null and task_identifier = any(${names}::text[])`.execute(tx.sql);
    const offered = new Set(jobs.rows.map(({ key }) => key));
    const waiting = await claimable(tx).clearSelect().select('id').execute();
    for (const { id } of waiting.filter(({ id }) => !offered.has(id)).slice(0, most))
      await this.offer(tx, await getRunRow(tx, id));
  }
}

async function latestHostOfChat({ sql }: Reader, chatId: string): Promise<string | null | undefined> {
  const query = sql.selectFrom('runs').select('host').where('chat_id', '=', chatId).where('host', 'is not', null);
  return (await query.orderBy('heartbeat_at', 'desc').limit(1).executeTakeFirst())?.host;
}
