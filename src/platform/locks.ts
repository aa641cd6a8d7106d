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

  with<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    const result = (this.#tails.get(key) ?? Promise.resolve()).then(work);
    const forget = () => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key);
    };
    const tail = result.then(forget, forget);
    this.#tails.set(key, tail);
    return result;
  }
}
