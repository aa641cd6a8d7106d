// Runs work side by side: in the run's own slot, and in those that it can borrow.

import type { AskForSlot } from '../workspaces/engine.ts';

/** Lane 0 is the run's own slot. Whoever finds it taken gets it or a borrowed one, whichever is free first. */
class Lanes {
  readonly #taken = new Set<number>();
  readonly #waiting = new Set<() => void>();

  constructor(private readonly askForSlot: AskForSlot | undefined) {}

  take(): Promise<{ lane: number; leave(): void }> {
    return new Promise((resolve) => {
      const enter = (lane: number, afterwards: () => void) => {
        this.#waiting.delete(enterOwn);
        this.#taken.add(lane);
        resolve({ lane, leave: () => this.#taken.delete(lane) && afterwards() });
      };
      let withdraw: (() => void) | undefined;
      const enterOwn = () => {
        withdraw?.();
        enter(0, () => this.#waiting.values().next().value?.());
      };
      if (!this.#taken.has(0)) return enterOwn();
      this.#waiting.add(enterOwn);
      withdraw = this.askForSlot?.((giveBack) => {
        let lane = 1;
        while (this.#taken.has(lane)) lane++;
        enter(lane, giveBack);
      });
    });
  }
}

/**
 * Each item starts once the earlier ones that it waits for have ended, so items that all wait for each other stay in
 * lane 0. None starts after one has thrown. The results are in the items' order.
 */
export async function inLanes<Item, Result>(
  items: Item[],
  waitsFor: (item: Item, earlier: Item) => boolean,
  askForSlot: AskForSlot | undefined,
  work: (item: Item, lane: number) => Promise<Result>,
): Promise<Result[]> {
  const [results, errors, ends] = [[] as Result[], [] as unknown[], [] as Promise<void>[]];
  const lanes = new Lanes(askForSlot);
  async function run(item: Item, index: number): Promise<void> {
    await Promise.all(ends.filter((_, earlier) => waitsFor(item, items[earlier] as Item)));
    const { lane, leave } = await lanes.take();
    try {
      if (errors.length === 0) results[index] = await work(item, lane);
    } catch (error) {
      errors.push(error);
    }
    leave();
  }
  for (const [index, item] of items.entries()) ends.push(run(item, index));
  await Promise.all(ends);
  if (errors.length > 0) throw errors[0];
  return results;
}
