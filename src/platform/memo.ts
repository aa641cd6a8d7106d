/** Remembers answers that cannot go stale, because the key holds all that they depend on. A failure is not kept. */
export class Memo {
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(private readonly size = 2000) {}

  of<Answer>(key: unknown[], find: () => Promise<Answer>): Promise<Answer> {
    const name = key.join('\0');
    let answer = this.#answers.get(name) as Promise<Answer> | undefined;
    if (!answer) {
      if (this.#answers.size >= this.size) this.#answers.clear();
      answer = find();
      this.#answers.set(name, answer);
      answer.catch(() => this.#answers.delete(name));
    }
    return answer;
  }
}
