import { setTimeout as sleep } from 'node:timers/promises';
import type { Draft, DraftChange } from '../../contract/events.ts';
import type { Database } from '../db/database.ts';
import { Bell } from './bell.ts';

const FRAME_MS = 60;
/** Short enough for a piece to fit a signal, however it is escaped. */
const PIECE_LENGTH = 1000;

/** What each session is in the middle of writing. It is only for watching, so it lives in memory. */
export class Drafts {
  readonly #current = new Map<string, Draft>();
  /** The drafts that other processes write. */
  readonly #foreign = new Set<string>();
  readonly #bell = new Bell();

  of(sessionId: string): Draft | undefined {
    return this.#current.get(sessionId);
  }

  /** Shows what `work` writes for as long as it lasts. */
  async during<Result>(
    sessionId: string,
    work: (show: (kind: Draft['kind'], text: string) => void) => Promise<Result>,
  ): Promise<Result> {
    let [isOver, own]: [boolean, Draft?] = [false];
    try {
      return await work((kind, text) => {
        // A set-up may run while the model writes, and then the reply is what is shown.
        if (isOver || (kind === 'output' && this.of(sessionId)?.kind === 'reply')) return;
        this.#foreign.delete(sessionId);
        own = { session_id: sessionId, kind, text };
        this.#current.set(sessionId, own);
        this.#bell.ring();
      });
    } finally {
      isOver = true;
      if (this.of(sessionId) === own && this.#current.delete(sessionId)) this.#bell.ring();
    }
  }

  /** Exchanges drafts with the other processes, until the signal aborts. */
  async share(db: Database, signal: AbortSignal): Promise<void> {
    db.on(['draft'], (detail) => {
      const { keep, ...draft }: DraftChange = JSON.parse(detail);
      const before = this.of(draft.session_id)?.text ?? '';
      if (keep > before.length) return;
      this.#foreign.add(draft.session_id);
      this.#current.set(draft.session_id, { ...draft, text: before.slice(0, keep) + draft.text });
      if (keep === 0 && !draft.text) this.dropForeign(draft.session_id);
      this.#bell.ring();
    });
    for await (const changes of this.follow(signal, (id) => !this.#foreign.has(id))) {
      for (const { keep, text, ...rest } of changes) {
        for (let at = 0; at === 0 || at < text.length; at += PIECE_LENGTH) {
          const piece = { ...rest, keep: keep + at, text: text.slice(at, at + PIECE_LENGTH) };
          await db.tellOthers('draft', JSON.stringify(piece)).catch(() => {});
        }
      }
    }
  }

  /** A process that has died cannot say that its draft is over. */
  dropForeign(sessionId: string): void {
    if (this.#foreign.delete(sessionId) && this.#current.delete(sessionId)) this.#bell.ring();
  }

  /** The drafts as they stand, and then their changes. A slow follower skips states and falls no further behind. */
  async *follow(signal: AbortSignal, isWanted = (_id: string) => true): AsyncGenerator<DraftChange[]> {
    let sent = new Map<string, Draft>();
    for await (const _ of this.#bell.rings(signal)) {
      const changes: DraftChange[] = [];
      const wanted = new Map([...this.#current].filter(([id]) => isWanted(id)));
      for (const [id, draft] of sent) if (!this.#current.has(id)) changes.push({ ...draft, keep: 0, text: '' });
      for (const [id, draft] of wanted) {
        const known = sent.get(id);
        const keep = known && draft.text.startsWith(known.text) ? known.text.length : 0;
        if (known !== draft) changes.push({ ...draft, keep, text: draft.text.slice(keep) });
      }
      sent = wanted;
      if (changes.length === 0) continue;
      yield changes;
      await sleep(FRAME_MS);
    }
  }
}
