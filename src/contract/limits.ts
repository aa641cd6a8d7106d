// The bounds on what comes in. docs/limits.md states them.

import { say } from './phrases.ts';
import type { Text } from './text.ts';

export const MAX_INPUT_MEGABYTES = 32;
export const MAX_INPUT_BYTES = MAX_INPUT_MEGABYTES * 1024 * 1024;
export const MOST_PLAN_TASKS = 50_000;
export const MOST_VALUES = 1_000_000;
export const MOST_ITEMS = 100_000;
export const DEEPEST_NESTING = 100;
export const MAX_METADATA_CHARACTERS = 100_000;
export const MOST_LINE_COMMENTS = 500;

export const TOO_DEEP = say.tooDeep({ most: DEEPEST_NESTING });
export const TOO_MANY_VALUES = say.tooManyValues({ most: MOST_VALUES });
const TOO_MANY_ITEMS = say.tooManyItems({ most: MOST_ITEMS });

/** The limit on its shape that a value is past, if any. It goes level by level, since a recursive walk could overflow. */
export function excessIn(value: unknown, mostValues = MOST_VALUES): Text | undefined {
  let level = [value];
  for (let depth = 0, count = 0; level.length > 0; depth++) {
    const next: unknown[] = [];
    for (const each of level) {
      if (typeof each !== 'object' || each === null) continue;
      if (depth >= DEEPEST_NESTING) return TOO_DEEP;
      const items = Array.isArray(each) ? each : Object.values(each);
      if (items.length > MOST_ITEMS) return TOO_MANY_ITEMS;
      count += items.length;
      if (count > mostValues) return TOO_MANY_VALUES;
      for (const item of items) next.push(item);
    }
    level = next;
  }
  return undefined;
}
