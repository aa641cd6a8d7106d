import { messageOf } from '../../contract/errors.ts';
import type { EventKind, MusterEvent } from '../../contract/events.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Tx } from '../../platform/db/database.ts';
import { fromJson, toJson } from '../../platform/db/schema.ts';
import { Bell } from '../../platform/events/bell.ts';
import { moveCursor, positionOf } from './cursors.ts';
import { isRepeat } from './news.ts';
import type { DeliveryRow } from './tables.ts';

// What must reach someone outside. It is stored with its cause and sent until it is taken, so a crash can repeat a
// message but lose none. Any number of processes may send: each claims a delivery by putting its next try off.

const RETRY_DELAYS_MS = [1, 5, 30, 120, 600, 1800, 3600, 4 * 3600].map((seconds) => seconds * 1000);
const CLAIM_MS = 60_000;
const CURSOR = 'notices';
const BATCH_SIZE = 500;

/** The other side did not take it. `retryAfterMs` is its own wish, which uses up no try. */
export class Undelivered extends Error {
  constructor(
    message: string,
    readonly advice: { isFinal?: boolean; retryAfterMs?: number } = {},
  ) {
    super(message);
  }
}

export interface ChannelSender<Payload = unknown> {
  readonly name: string;
  readonly isOn: boolean;
  /** What to send because of an event, and to whom. */
  deliveriesFor(tx: Tx, event: MusterEvent): Promise<[recipient: string, payload: Payload][]>;
  /** Returns how long to leave the recipient alone. */
  send(recipient: string, payload: Payload, signal: AbortSignal): Promise<number>;
}

const KINDS: EventKind[] = [
  'STATUS_CHANGED',
  'BLOCKED',
  'APPROVAL_REQUESTED',
  'APPROVAL_DECIDED',
  'APPROVAL_WITHDRAWN',
  'MESSAGE_SENT',
  'REPLIED',
  'RUN_ENDED',
  'RUN_PARKED',
];

export class Outbox {
  readonly senders: ChannelSender[] = [];
  /** By sender: why its last delivery failed. */
  readonly problems = new Map<string, string>();
  readonly #restingUntil = new Map<string, number>();
  readonly #sending = new Map<string, Promise<void>>();
  readonly #bell = new Bell();

  constructor(private readonly engine: Engine) {}

  async post(tx: Tx, channel: string, recipient: string, payload: unknown): Promise<void> {
    await tx.sql
      .insertInto('deliveries')
      .values({ channel, recipient, payload: toJson(payload), attempts: 0, due_at: tx.now, created_at: tx.now })
      .execute();
    tx.afterCommit(this.#bell.ring);
  }

  /** What happened while all senders were off is not told later. */
  async #collect(onSince?: number): Promise<void> {
    const { db, events } = this.engine;
    const senders = this.senders.filter(({ isOn }) => isOn);
    if (senders.length === 0)
      return void (await db.transact((tx) => tx.sql.deleteFrom('cursors').where('name', '=', CURSOR).execute()));
    for (let hasMore = true; hasMore; ) {
      const last = await events.lastId();
      hasMore = await db.transact(async (tx) => {
        const after = (await positionOf(tx, CURSOR)) ?? onSince ?? last;
        const found = await events.list({ after, kinds: KINDS, limit: BATCH_SIZE }, tx);
        for (const event of found)
          if (!(await isRepeat(events, tx, event)))
            for (const sender of senders)
              for (const [recipient, payload] of await sender.deliveriesFor(tx, event))
                await this.post(tx, sender.name, recipient, payload);
        await moveCursor(tx, CURSOR, found.at(-1)?.id ?? after);
        return found.length === BATCH_SIZE;
      });
    }
  }

  /** Starts the first delivery to each recipient, if it is due. Returns when the next one is. */
  async #dispatch(signal: AbortSignal, onFault: (error: unknown) => void): Promise<number> {
    const { db, clock } = this.engine;
    const firsts = db.sql
      .selectFrom('deliveries')
      .select((row) => row.fn.min('id').as('id'))
      .groupBy(['channel', 'recipient']);
    let next = Infinity;
    for (const row of await db.sql.selectFrom('deliveries').selectAll().where('id', 'in', firsts).execute()) {
      const key = `${row.channel} ${row.recipient}`;
      const due = Math.max(row.due_at, this.#restingUntil.get(key) ?? 0);
      if (this.#sending.has(key)) continue;
      if (due > clock.now()) next = Math.min(next, due);
      else
        this.#sending.set(
          key,
          this.#send(row, key, signal)
            .catch(onFault)
            .finally(() => this.#sending.delete(key) && this.#bell.ring()),
        );
    }
    return next;
  }

  async #send(
    { id, channel, recipient, payload, attempts, due_at }: DeliveryRow,
    key: string,
    signal: AbortSignal,
  ): Promise<void> {
    const { db, clock } = this.engine;
    const putOff = (delayMs: number, tried: number, ifStill = {}) =>
      db.transact((tx) =>
        tx.sql
          .updateTable('deliveries')
          .set({ due_at: Math.ceil(tx.now + delayMs), attempts: tried })
          .where((where) => where.and({ id, ...ifStill }))
          .executeTakeFirst(),
      );
    if ((await putOff(CLAIM_MS, attempts, { due_at })).numUpdatedRows === 0n) return;
    const sender = this.senders.find(({ name, isOn }) => name === channel && isOn);
    try {
      this.#restingUntil.set(
        key,
        (await sender?.send(recipient, fromJson(payload), signal).then((restMs) => clock.now() + restMs)) ?? 0,
      );
      this.problems.delete(channel);
    } catch (error) {
      if (signal.aborted) return void (await putOff(0, attempts));
      const { isFinal, retryAfterMs } = error instanceof Undelivered ? error.advice : ({} as Undelivered['advice']);
      this.problems.set(channel, messageOf(error));
      const delay = retryAfterMs ?? RETRY_DELAYS_MS[attempts];
      if (!isFinal && delay !== undefined)
        return void (await putOff(delay, attempts + Number(retryAfterMs === undefined)));
    }
    await db.transact((tx) => tx.sql.deleteFrom('deliveries').where('id', '=', id).execute());
  }

  /** Returns the function that stops it. That first gives what is due a moment to go out, since `muster run` ends with its last task. */
  async start(onFault: (error: unknown) => void): Promise<() => Promise<void>> {
    const { events, clock } = this.engine;
    const [stop, abandon] = [new AbortController(), new AbortController()];
    await this.#collect();
    let wasOn = this.senders.some(({ isOn }) => isOn);
    const collecting = (async () => {
      for await (const batch of events.follow(await events.lastId(), stop.signal, {
        kinds: [...KINDS, 'SETTINGS_CHANGED'],
        pauseMs: 100,
      })) {
        const isOn = this.senders.some(({ isOn }) => isOn);
        const first = batch.findLast(({ kind }) => kind === 'SETTINGS_CHANGED') ?? batch[0];
        if (isOn || wasOn) await this.#collect(first && first.id - 1).catch(onFault);
        wasOn = isOn;
      }
    })().catch(onFault);
    const sending = (async () => {
      let cancelTimer = () => {};
      for await (const _ of this.#bell.rings(stop.signal)) {
        cancelTimer();
        const next = await this.#dispatch(abandon.signal, onFault).catch((error) => {
          onFault(error);
          return clock.now() + CLAIM_MS;
        });
        if (next < Infinity) cancelTimer = clock.after(next - clock.now(), this.#bell.ring);
      }
      cancelTimer();
    })();
    return async () => {
      stop.abort();
      await Promise.all([collecting, sending]);
      const timer = setTimeout(() => abandon.abort(), 3000);
      if (wasOn) await this.#collect();
      do {
        await Promise.all(this.#sending.values());
        if (wasOn && !abandon.signal.aborted) await this.#dispatch(abandon.signal, onFault);
      } while (this.#sending.size > 0);
      clearTimeout(timer);
    };
  }
}
