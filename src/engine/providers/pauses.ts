// A provider that refuses one run would refuse them all, so it rests as a whole and its runs wait together.
import type { ProviderPause } from '../../contract/settings.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { prepared } from '../../platform/db/prepared.ts';
import { fromJson, toJson } from '../../platform/db/schema.ts';
import type { EventLog, EventSubject } from '../../platform/events/event-log.ts';
import type { ModelFailure } from '../../platform/models/failure.ts';
import type { Wait } from '../runs/run.ts';
import type { Runs } from '../runs/runs.ts';
import type { PauseRow } from './tables.ts';

const QUICK_RETRIES_MS = [500, 1000, 2000];
const KEY_PREFIX = 'provider:';

const pausesOf = prepared((sql, { provider }: { provider: string }) =>
  sql.selectFrom('provider_pauses').selectAll().where('provider', '=', provider),
);
const pauseOf = (reader: Reader, provider: string) => pausesOf.first(reader, { provider });
const isInForce = (row: PauseRow, now: number) => row.until === null || row.until > now;

function toPause({ provider, reason, message, until }: PauseRow): ProviderPause {
  return { provider, reason, message: fromJson(message), until: isoTime(until) };
}

export interface Refusal {
  provider: string;
  failure: ModelFailure;
  /** When the refused request was sent. */
  sentAt: number;
  longPauseMs: number;
}

export class ProviderPauses {
  constructor(
    private readonly events: EventLog,
    private readonly runs: Runs,
  ) {}

  async list({ sql }: Reader, now: number): Promise<ProviderPause[]> {
    const rows = await sql.selectFrom('provider_pauses').selectAll().orderBy('provider').execute();
    return rows.filter((row) => isInForce(row, now)).map(toPause);
  }

  async waitFor(tx: Tx, provider: string): Promise<Wait | undefined> {
    const row = await pauseOf(tx, provider);
    if (!row || !isInForce(row, tx.now)) return undefined;
    return { reason: row.reason, message: fromJson(row.message), until: row.until, key: KEY_PREFIX + provider };
  }

  async noteRefusal(tx: Tx, subject: EventSubject, { provider, failure, sentAt, longPauseMs }: Refusal): Promise<void> {
    const before = await pauseOf(tx, provider);
    if (before?.reason === 'setup') return;
    let strikes = before?.strikes ?? 0;
    let until: number | null = null;
    if (failure.kind === 'rate_limit') {
      // Requests that were in flight together are one refusal, not several in a row.
      if (before && sentAt <= before.paused_at && failure.retryAfterMs === undefined) return;
      const delay =
        failure.retryAfterMs ??
        Math.min(QUICK_RETRIES_MS[strikes++ % (QUICK_RETRIES_MS.length + 1)] ?? Infinity, longPauseMs);
      until = Math.ceil(tx.now + delay);
      if (before?.until && before.until >= until) return;
    }
    const row: PauseRow = {
      provider,
      reason: until ? 'rate_limit' : 'setup',
      message: toJson(failure.message),
      until,
      strikes,
      paused_at: tx.now,
    };
    await tx.sql
      .insertInto('provider_pauses')
      .values(row)
      .onConflict((conflict) => conflict.column('provider').doUpdateSet(row))
      .execute();
    await this.events.append(tx, subject, 'PROVIDER_PAUSED', toPause(row));
    // Those already waiting wake, see the new pause, and park with its end and its reason.
    await this.runs.wakeWaitingFor(tx, KEY_PREFIX + provider);
  }

  async noteSuccess(tx: Tx, provider: string): Promise<void> {
    if (!(await pauseOf(tx, provider))) return;
    await tx.sql.deleteFrom('provider_pauses').where('provider', '=', provider).where('until', '<=', tx.now).execute();
  }

  /** A person ends the pause. Returns whether there was one. */
  async resume(tx: Tx, provider: string): Promise<boolean> {
    const row = await tx.sql
      .deleteFrom('provider_pauses')
      .where('provider', '=', provider)
      .returningAll()
      .executeTakeFirst();
    await this.runs.wakeWaitingFor(tx, KEY_PREFIX + provider);
    if (!row || !isInForce(row, tx.now)) return false;
    await this.events.append(tx, {}, 'PROVIDER_RESUMED', { provider });
    return true;
  }

  /** Ends the pause that is behind a wait, if one is. */
  async resumeBehind(tx: Tx, { key }: Wait): Promise<void> {
    if (key?.startsWith(KEY_PREFIX)) await this.resume(tx, key.slice(KEY_PREFIX.length));
  }

  /** A key or a balance may have been mended since it was refused; only a request can tell. */
  async forgetAccountProblems(tx: Tx): Promise<void> {
    const rows = await tx.sql.selectFrom('provider_pauses').select('provider').where('reason', '=', 'setup').execute();
    for (const { provider } of rows) await this.resume(tx, provider);
  }
}
