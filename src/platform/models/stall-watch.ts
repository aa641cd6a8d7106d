import type { Text } from '../../contract/text.ts';
import type { Clock } from '../clock.ts';
import { say } from './phrases.ts';

/** For how many timeouts a server may send pings and nothing else. */
const PATIENCE = 12;

/** A model may think for long with nothing to show but keep-alive pings. A dead connection sends not even those. */
export class StallWatch {
  /** What was wrong, once the stream has stalled. */
  stall?: Text;
  #cancel = () => {};
  #progressAt: number;
  #isStopped = false;

  constructor(
    private readonly clock: Clock,
    private readonly seconds: number,
    private readonly onStall: () => void,
  ) {
    this.#progressAt = clock.now();
    this.noteBytes();
  }

  noteBytes(): void {
    if (this.#isStopped) return;
    this.#cancel();
    this.#cancel = this.clock.after(this.seconds * 1000, () =>
      this.#giveUp(say.nothingCame({ seconds: this.seconds })),
    );
    const longest = this.seconds * PATIENCE;
    if (this.clock.now() - this.#progressAt > longest * 1000) this.#giveUp(say.onlyPings({ seconds: longest }));
  }

  noteProgress(): void {
    this.#progressAt = this.clock.now();
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancel();
  }

  #giveUp(stall: Text): void {
    this.stall = stall;
    this.stop();
    this.onStall();
  }
}
