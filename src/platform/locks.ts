/** Runs work one piece at a time for each key, in order of arrival. */
export class Locks {
  readonly #tails = new Map<string, Promise<unknown>>();

  isHeld(key: string): boolean {
    return this.#tails.has(key);
  }

  /** Resolves when all the work that has been given so far has ended. */
  async idle(): Promise<void> {
    await Promise.all(this.#tails.values());
  }

  /** With `signal`, work that has not begun when it aborts gives up its place. */
  with<Result>(key: string, work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const before = this.#tails.get(key) ?? Promise.resolve();
    const result = (signal ? untilAborted(before, signal) : before).then(work);
    const forget = () => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key);
    };
    const tail = (signal ? Promise.allSettled([before, result]) : result).then(forget, forget);
    this.#tails.set(key, tail);
    return result;
  }
}

/** Stops waiting when the signal aborts. The work itself goes on. */
export function untilAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}
