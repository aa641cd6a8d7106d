/** Tells any number of listeners that something has changed, without saying what. */
export class Bell {
  readonly #listeners = new Set<() => void>();

  readonly ring = (): void => {
    for (const listener of this.#listeners) listener();
  };

  /** Yields at once, and again whenever the bell has rung since it last did, until the signal aborts. */
  async *rings(signal: AbortSignal): AsyncGenerator<void> {
    let wake = () => {};
    const listener = () => wake();
    this.#listeners.add(listener);
    signal.addEventListener('abort', listener);
    try {
      while (!signal.aborted) {
        const rung = new Promise<void>((resolve) => {
          wake = resolve;
        });
        yield;
        await rung;
      }
    } finally {
      this.#listeners.delete(listener);
      signal.removeEventListener('abort', listener);
    }
  }
}
