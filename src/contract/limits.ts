// The bounds on what comes in. docs/limits.md states them.
export const MAX_INPUT_MEGABYTES = 32;
export const MOST_PLAN_TASKS = 50_000;
export const MOST_ALIASES = 100_000;
export const DEEPEST_NESTING = 100;
export const MAX_METADATA_CHARACTERS = 100_000;

export const TOO_DEEP = `Lists and objects can be nested at most ${DEEPEST_NESTING} deep. Flatten them.`;

/** It goes level by level, since what is too deep would overflow a recursive walk. */
export function isTooDeep(value: unknown): boolean {
  let level = [value];
  for (let depth = 0; level.length > 0; depth++) {
    const nested = new Set(level.filter((each) => typeof each === 'object' && each !== null));
    if (nested.size > 0 && depth >= DEEPEST_NESTING) return true;
    level = [...nested].flatMap((each) => Object.values(each as object));
  }
  return false;
}
