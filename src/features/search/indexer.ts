// Keeps the index up to date, behind the work and never as part of it. A batch reads and writes in one short
// transaction, so any process may do one, and none can bring back what another has just deleted.

import { MusterError } from '../../contract/errors.ts';
import type { Engine } from '../../engine/engine.ts';
import { DAY_MS, sleep, systemClock } from '../../platform/clock.ts';
import { DatabaseAway, type Reader, type Tx } from '../../platform/db/database.ts';
import type { Row } from '../../platform/db/rows.ts';
import { AT_HOME, every, type Service } from '../../platform/services.ts';
import { sessionTexts } from './session-texts.ts';
import { beginAt, noteBacklog, noteEvents, progressOf } from './stale.ts';
import { taskTexts } from './task-texts.ts';
import { type Page, putTexts } from './texts.ts';

/** A batch begins nothing new after this long. */
const BATCH_MS = 15;
/** In the background, it leaves this much to the others after each batch. */
const PAUSE_MS = 45;
/** And this much more while they are at work, since each of their writes would wait for a batch. */
const BUSY_PAUSE_MS = 250;
const INTERVAL_MS = 10_000;
const SUBJECTS_A_BATCH = 100;

export class Indexer {
  constructor(private readonly engine: Engine) {}

  /** Its times are real ones, whatever clock the work is on. */
  readonly service: Service = {
    roles: AT_HOME,
    run: async (signal) => {
      const pause = (ms: number) =>
        sleep(systemClock, ms, signal).then(
          () => true,
          () => false,
        );
      const { db, events } = this.engine;
      async function giveWay(): Promise<boolean> {
        const before = await events.lastId(db);
        if (signal.aborted || !(await pause(PAUSE_MS))) return false;
        return (await events.lastId(db)) === before || pause(BUSY_PAUSE_MS);
      }
      const look = () =>
        this.#catchUp(giveWay).catch((error) => {
          if (!(error instanceof DatabaseAway)) throw error;
        });
      if (!signal.aborted && (await pause(INTERVAL_MS)))
        await every({ clock: systemClock, onFault: this.engine.onFault }, INTERVAL_MS, look)(signal);
    },
  };

  /** For just before a search. Returns whether the index now has all that had happened. */
  catchUpWithin(milliseconds: number, signal: AbortSignal): Promise<boolean> {
    const end = performance.now() + milliseconds;
    return this.#catchUp(async () => !signal.aborted && performance.now() < end);
  }

  async #catchUp(goesOn: () => Promise<boolean>): Promise<boolean> {
    const { db, events } = this.engine;
    const upTo = await events.lastId(db);
    // Most looks find nothing to do, and then take no turn among the writers.
    for (let isFirst = true; await this.#nextStep(db, upTo); isFirst = false) {
      if (!isFirst && !(await goesOn())) return false;
      await db.transact(async (tx) => {
        const end = performance.now() + BATCH_MS;
        for (let step = await this.#nextStep(tx, upTo); step; step = await this.#nextStep(tx, upTo)) {
          await step(tx, end);
          if (performance.now() >= end) return;
        }
      });
    }
    return true;
  }

  /** What is new comes before the backlog. */
  async #nextStep(reader: Reader, upTo: number): Promise<((tx: Tx, end: number) => Promise<void>) | undefined> {
    const progress = await progressOf(reader);
    if (!progress) return (tx) => beginAt(tx, upTo);
    const keptMs = this.engine.config.lastValid.retention.events_days * DAY_MS;
    if (progress.eventId < upTo) return (tx) => noteEvents(tx, progress, upTo, tx.now - keptMs);
    const stale = await reader.sql
      .selectFrom('search_subjects')
      .selectAll()
      .where('is_stale', '=', 1)
      .limit(SUBJECTS_A_BATCH)
      .execute();
    if (stale.length > 0) return (tx, end) => this.#index(tx, stale, end);
    return progress.backlog ? (tx) => noteBacklog(tx, progress) : undefined;
  }

  async #index(tx: Tx, subjects: Row<'search_subjects'>[], end: number): Promise<void> {
    for (const subject of subjects) {
      const [page, row] = [await this.#read(tx, subject), tx.rows('search_subjects', { id: subject.id })];
      if (page) await putTexts(tx, page.texts);
      await (page ? row.update({ position: page.position, is_stale: page.hasMore ? 1 : 0 }) : row.delete());
      if (performance.now() >= end) return;
    }
  }

  #read(reader: Reader, { id, kind, position }: Row<'search_subjects'>): Promise<Page | undefined> {
    const { events, tools } = this.engine;
    const page =
      kind === 'task' ? taskTexts(reader, events, id, position) : sessionTexts(reader, tools(), id, position);
    // One row that cannot be read must not keep all the others from being found.
    return page.catch((error) => (error instanceof MusterError ? undefined : Promise.reject(error)));
  }
}
