import { setTimeout as sleep } from 'node:timers/promises';
import type { Draft, DraftChange } from '../../contract/events.ts';
import { Bell } from './bell.ts';

const FRAME_MS = 60;

/** What each session is in the middle of writing. It is only for watching, so it lives in memory. */
export class Drafts {
  readonly #current = new Map<string, Draft>();
  readonly #bell = new Bell();

  of(sessionId: string): Draft | undefined {
    return this.#current.get(sessionId);
  }

  /** Shows what `work` writes for as long as it lasts. */
  async during<Result>(
    sessionId: string,
    work: (show: (kind: Draft['kind'], text: string) => void) => Promise<Result>,
  ): Promise<Result> {
    let isOver = false;
    try {
      return await work((kind, text) => {
        if (isOver) return;
        this.#current.set(sessionId, { session_id: sessionId, kind, text });
        this.#bell.ring();
      });
    } finally {
      isOver = true;
      if (this.#current.delete(sessionId)) this.#bell.ring();
    }
  }

  /** The drafts as they stand, and then their changes. A slow follower skips states and falls no further behind. */
  async *follow(signal: AbortSignal): AsyncGenerator<DraftChange[]> {
    let sent = new Map<string, Draft>();
    for await (const _ of this.#bell.rings(signal)) {
      const changes: DraftChange[] = [];
      for (const [id, draft] of sent) if (!this.#current.has(id)) changes.push({ ...draft, keep: 0, text: '' });
      for (const [id, draft] of this.#current) {
        const known = sent.get(id);
        const keep = known && draft.text.startsWith(known.text) ? known.text.length : 0;
        if (known !== draft) changes.push({ ...draft, keep, text: draft.text.slice(keep) });
      }
      sent = new Map(this.#current);
      if (changes.length === 0) continue;
      yield changes;
      await sleep(FRAME_MS);
    }
  }
}
