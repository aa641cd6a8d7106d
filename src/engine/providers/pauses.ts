// A provider that fails one run would fail them all, so it rests as a whole and its runs wait together.

import type { ProviderPause } from '../../contract/settings.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import { lengthen, stillCounts, USUAL_BACKOFF } from '../../platform/backoff.ts';
import { isoTime } from '../../platform/clock.ts';
import type { Reader, Tx } from '../../platform/db/database.ts';
import { fromJson, toJson } from '../../platform/db/schema.ts';
import type { EventLog } from '../../platform/events/event-log.ts';
import type { Model } from '../../platform/models/catalog.ts';
import { runsById, runsWaitingFor } from '../runs/queries.ts';
import type { Wait } from '../runs/run.ts';
import type { Runs } from '../runs/runs.ts';
import type { PauseRow } from './tables.ts';

const FIRST_OVERLOAD_MS = 500;
/** A probe's end wakes those that wait for it. This is for one that is cancelled. */
const PROBE_PATIENCE_MS = 60_000;
const KEY_PREFIX = 'provider:';

/** `insteadOf` marks a fallback model. */
export type AskedModel = Model & { insteadOf?: Model };

const pauseOf = (reader: Reader, provider: string) => reader.rows('provider_pauses', { provider }).first();
const isInForce = (row: PauseRow, now: number) => row.until === null || row.until > now;
const modelsOf = (row?: PauseRow) => (row?.models ? fromJson(row.models) : {});
const stateOf = (row: PauseRow | undefined, { name }: Model) => modelsOf(row)[name];

function toPause({ provider, reason, message, since, until }: PauseRow): Unrendered<ProviderPause> {
  return { provider, reason, message: fromJson(message), since: isoTime(since) ?? undefined, until: isoTime(until) };
}

const waitOf = ({ provider, reason, message, since, paused_at }: PauseRow, until: number | null): Wait => ({
  reason,
  message: fromJson(message),
  until,
  key: KEY_PREFIX + provider,
  since: reason === 'setup' ? undefined : (since ?? paused_at),
});

/** The run whose request failed makes the next probe, and the others sleep through it. */
export const behindProbe = (wait: Wait): Wait =>
  wait.reason === 'outage' && wait.until ? { ...wait, wakeAt: wait.until + PROBE_PATIENCE_MS } : wait;

/** A fallback at the same provider gets a try, and a model that has answered since goes on. */
function holdsBack(row: PauseRow, model: AskedModel): boolean {
  const state = stateOf(row, model);
  return row.reason === 'setup' || (state ? state === 'failing' : model.insteadOf?.provider.name !== row.provider);
}

const isProbed = async (reader: Reader, { prober }: PauseRow) =>
  !!prober && (await runsById(reader, [prober])).get(prober)?.status === 'running';

export interface Refusal {
  model: Model;
  reason: PauseRow['reason'];
  message: Text;
  retryAfterMs?: number;
  /** When the request was sent. */
  sentAt: number;
  longPauseMs: number;
}

function streakAfter(before: PauseRow | undefined, now: number, refusal: Refusal) {
  const { model, reason, retryAfterMs, sentAt, longPauseMs } = refusal;
  if (reason === 'setup') return { since: now, strikes: 0, until: null };
  const earlier =
    before && stateOf(before, model) !== 'working'
      ? stillCounts(
          { since: before.since ?? before.paused_at, strikes: before.strikes, until: before.until ?? now },
          sentAt,
        )
      : undefined;
  if (reason === 'outage') {
    const streak = lengthen(earlier, now);
    const asked = Math.ceil(now + Math.min(retryAfterMs ?? 0, USUAL_BACKOFF.longestMs));
    return { ...streak, until: Math.max(streak.until, asked) };
  }
  if (retryAfterMs !== undefined) return { since: now, strikes: 0, ...earlier, until: Math.ceil(now + retryAfterMs) };
  return lengthen(earlier, now, { firstMs: FIRST_OVERLOAD_MS, longestMs: longPauseMs });
}

export class ProviderPauses {
  constructor(
    private readonly events: EventLog,
    private readonly runs: Runs,
  ) {}

  async list(reader: Reader, now: number): Promise<Unrendered<ProviderPause>[]> {
    const pauses: Unrendered<ProviderPause>[] = [];
    for (const row of await reader.rows('provider_pauses').all('provider'))
      if (isInForce(row, now) || (await isProbed(reader, row))) pauses.push(toPause(row));
    return pauses;
  }

  /** What keeps this run from asking the model now. */
  async waitFor(tx: Tx, runId: string, model: AskedModel): Promise<Wait | undefined> {
    const row = await pauseOf(tx, model.provider.name);
    if (!row || !holdsBack(row, model)) return undefined;
    const isPaused = isInForce(row, tx.now);
    if (!isPaused && (row.prober === runId || !(await isProbed(tx, row)))) return undefined;
    return waitOf(row, isPaused ? row.until : tx.now + PROBE_PATIENCE_MS);
  }

  /** Whether the run may ask now. In an outage, its request is then the one probe. */
  async admit(tx: Tx, runId: string, model: AskedModel): Promise<boolean> {
    const row = await pauseOf(tx, model.provider.name);
    if (!row || !holdsBack(row, model)) return true;
    if (await this.waitFor(tx, runId, model)) return false;
    if (row.reason === 'outage') await this.#change(tx, row, { prober: runId });
    return true;
  }

  async isProbing(reader: Reader, runId: string, model: Model): Promise<boolean> {
    return (await pauseOf(reader, model.provider.name))?.prober === runId;
  }

  /** Whether the model has answered nobody since that time. */
  async isFailingSince(tx: Tx, model: Model, time: number): Promise<boolean> {
    const row = await pauseOf(tx, model.provider.name);
    return !!row && (row.since ?? row.paused_at) <= time && stateOf(row, model) !== 'working';
  }

  async noteRefusal(tx: Tx, runId: string, refusal: Refusal): Promise<void> {
    const { model, reason, message, retryAfterMs, sentAt } = refusal;
    const provider = model.provider.name;
    const before = await pauseOf(tx, provider);
    if (before?.reason === 'setup') return;
    const streak = streakAfter(before, tx.now, refusal);
    const failing = { [model.name]: 'failing' } as const;
    // Requests that were in flight together are one failure, not several in a row.
    const isKnown =
      before &&
      before.prober !== runId &&
      streak.until !== null &&
      (retryAfterMs === undefined || reason === 'outage'
        ? isInForce(before, tx.now) || sentAt <= before.paused_at
        : (before.until ?? 0) >= streak.until);
    if (isKnown) return this.#change(tx, before, { models: toJson({ ...modelsOf(before), ...failing }) });
    // The other models that failed get another try with each probe.
    const working = Object.entries(modelsOf(before)).filter(([, state]) => state === 'working');
    const row: PauseRow = {
      provider,
      reason,
      message: toJson(message),
      ...streak,
      paused_at: tx.now,
      prober: null,
      models: toJson({ ...Object.fromEntries(working), ...failing }),
    };
    await tx.rows('provider_pauses').upsert(row, 'provider');
    await this.events.append(tx, { runId }, 'PROVIDER_PAUSED', toPause(row));
    // A run that waits behind another's probe only gets the new message. The others wake, and work out their wait anew.
    for (const run of await runsWaitingFor(tx, KEY_PREFIX + provider))
      if (run.wait?.wakeAt && reason === 'outage') await this.runs.park(tx, run, behindProbe(waitOf(row, row.until)));
      else await this.runs.wake(tx, run);
  }

  async noteSuccess(tx: Tx, runId: string, model: AskedModel): Promise<void> {
    const provider = model.provider.name;
    const row = await pauseOf(tx, provider);
    const state = stateOf(row, model);
    if (!row || row.reason === 'setup' || state === 'working') return;
    const isOwnTrouble = state === 'failing' || !row.models;
    // A rate limit also holds for those whose requests got in before it.
    if (row.reason === 'rate_limit' && isInForce(row, tx.now) && (isOwnTrouble || !model.insteadOf)) return;
    if (isOwnTrouble) await tx.rows('provider_pauses', { provider }).delete();
    else
      await this.#change(tx, row, {
        models: toJson({ ...modelsOf(row), [model.name]: 'working' }),
        prober: row.prober === runId ? null : row.prober,
      });
    if (row.reason !== 'outage') return;
    if (!isInForce(row, tx.now) || isOwnTrouble) await this.events.append(tx, {}, 'PROVIDER_RESUMED', { provider });
    await this.runs.wakeWaitingFor(tx, KEY_PREFIX + provider);
  }

  /** A person ends the pause. Returns whether there was one. An outage lasts until an answer ends it, so it is probed at once. */
  async resume(tx: Tx, provider: string): Promise<boolean> {
    const row = await pauseOf(tx, provider);
    if (row?.reason === 'outage') await this.#change(tx, row, { until: tx.now, strikes: 0, prober: null });
    else await tx.rows('provider_pauses', { provider }).delete();
    await this.runs.wakeWaitingFor(tx, KEY_PREFIX + provider);
    if (!row || !isInForce(row, tx.now)) return false;
    await this.events.append(tx, {}, 'PROVIDER_RESUMED', { provider });
    return true;
  }

  async #change(tx: Tx, { provider }: PauseRow, changes: Partial<PauseRow>): Promise<void> {
    await tx.rows('provider_pauses', { provider }).update(changes);
  }

  /** Ends the pause that is behind a wait, if one is. */
  async resumeBehind(tx: Tx, { key }: Wait): Promise<void> {
    if (key?.startsWith(KEY_PREFIX)) await this.resume(tx, key.slice(KEY_PREFIX.length));
  }

  /** A key, a balance or an address may have been mended since; only a request can tell. */
  async forgetAccountProblems(tx: Tx): Promise<void> {
    const rows = await tx.sql
      .selectFrom('provider_pauses')
      .select('provider')
      .where('reason', '<>', 'rate_limit')
      .execute();
    for (const { provider } of rows) await this.resume(tx, provider);
  }
}
