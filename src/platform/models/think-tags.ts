const [OPEN, CLOSE] = ['<think>', '</think>'];

export interface Piece {
  isThought: boolean;
  text: string;
}

/** Parts the thinking from the answer, for servers that leave both in the content. Only a tag at the very start counts. */
export class ThinkTags {
  #state: 'start' | 'thinking' | 'answer' = 'start';
  /** What may yet turn out to be a tag. */
  #held = '';

  add(more: string): Piece[] {
    let text = this.#held + more;
    this.#held = '';
    if (this.#state === 'start') {
      const start = text.trimStart();
      if (start.length < OPEN.length && OPEN.startsWith(start)) {
        this.#held = text;
        return [];
      }
      this.#state = start.startsWith(OPEN) ? 'thinking' : 'answer';
      if (this.#state === 'thinking') text = start.slice(OPEN.length);
    }
    if (this.#state === 'answer') return [{ isThought: false, text }];

    const end = text.indexOf(CLOSE);
    if (end >= 0) {
      this.#state = 'answer';
      return [
        { isThought: true, text: text.slice(0, end) },
        { isThought: false, text: text.slice(end + CLOSE.length) },
      ];
    }
    const tail = text.slice(Math.max(0, text.lastIndexOf('<')));
    if (CLOSE.startsWith(tail)) this.#held = tail;
    return [{ isThought: true, text: text.slice(0, text.length - this.#held.length) }];
  }

  end(): Piece[] {
    return [{ isThought: this.#state === 'thinking', text: this.#held }];
  }
}
