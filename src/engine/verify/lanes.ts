// Runs work side by side: in the run's own slot, and in those that stand free.

/** Returns what gives the slot back, or nothing if none is free. */
export type BorrowSlot = () => Promise<(() => void) | undefined>;

/**
 * Each item starts once the earlier ones that it waits for have ended. Lane 0 is the run's own, and is used whenever it
 * is free, so items that all wait for each other stay in it. The results are in the items' order.
 */
export async function inLanes<Item, Result>(
  items: Item[],
  waitsFor: (item: Item, earlier: Item) => boolean,
  borrowSlot: BorrowSlot,
  work: (item: Item, lane: number) => Promise<Result>,
): Promise<Result[]> {
  const [results, errors] = [[] as Result[], [] as unknown[]];
  const lanes = new Map<number, Promise<unknown>>();
  const [unstarted, unfinished] = [new Set(items.keys()), new Set(items.keys())];
  const isFree = (index: number) =>
    ![...unfinished].some((other) => other < index && waitsFor(items[index] as Item, items[other] as Item));

  while (lanes.size > 0 || (unstarted.size > 0 && errors.length === 0)) {
    const index = errors.length > 0 ? undefined : [...unstarted].find(isFree);
    let lane = 0;
    while (lanes.has(lane)) lane++;
    const busy = [...lanes.values()];
    const giveBack =
      index !== undefined && lane > 0 ? await borrowSlot().catch((error) => void errors.push(error)) : undefined;
    if (index === undefined || (lane > 0 && !giveBack)) {
      await Promise.race(busy);
      continue;
    }
    unstarted.delete(index);
    const running = work(items[index] as Item, lane)
      .then(
        (result) => {
          results[index] = result;
        },
        (error) => errors.push(error),
      )
      .finally(() => {
        giveBack?.();
        unfinished.delete(index);
        lanes.delete(lane);
      });
    lanes.set(lane, running);
  }
  if (errors.length > 0) throw errors[0];
  return results;
}
