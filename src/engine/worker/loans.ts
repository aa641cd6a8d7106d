// A run whose checks may go side by side borrows slots for them. A queued run comes before it, unless that is a spare one.

import type { Reader } from '../../platform/db/database.ts';
import type { Bell } from '../../platform/events/bell.ts';
import { claimableIn } from '../runs/claimable.ts';
import { findRuns, getRunRow } from '../runs/queries.ts';
import { type Run, SPARE_PRIORITY } from '../runs/run.ts';

interface Request {
  run: Run;
  grant(giveBack: () => void): void;
}

export class Loans {
  readonly #requests = new Set<Request>();
  readonly #lent = new Set<Request>();

  constructor(
    private readonly db: Reader,
    private readonly news: Bell,
  ) {}

  get count(): number {
    return this.#lent.size;
  }

  /** `grant` is given what returns the slot. The function that this returns withdraws the request. */
  ask(run: Run, grant: Request['grant']): () => void {
    const request = { run, grant };
    this.#requests.add(request);
    this.news.ring();
    return () => void this.#requests.delete(request);
  }

  /** `free` counts the slots that are neither in use nor lent. `lanes` are the only ones that the worker serves. */
  async lend(free: () => number, lanes?: ReadonlySet<string>): Promise<void> {
    if (this.#requests.size === 0 || free() <= 0) return;
    const ahead = await claimableIn(this.db, lanes).where('priority', '<', SPARE_PRIORITY).limit(free()).execute();
    for (const request of this.#requests) {
      if (free() <= ahead.length) return;
      if (!(await this.#boardHasRoom(request.run)) || free() <= ahead.length || !this.#requests.delete(request))
        continue;
      this.#lent.add(request);
      request.grant(() => {
        this.#lent.delete(request);
        this.news.ring();
      });
    }
  }

  async #boardHasRoom({ id, boardId }: Run): Promise<boolean> {
    const { board_slots } = await getRunRow(this.db, id);
    if (!board_slots) return true;
    const running = await findRuns(this.db, { board_id: boardId ?? '', status: 'running' });
    return running.length + [...this.#lent].filter(({ run }) => run.boardId === boardId).length < board_slots;
  }
}
