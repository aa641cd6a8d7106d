/** One pass over one layer. Each batch is a transaction of its own, so running work gets its turns in between. */
export interface Sweep {
  /** What is older has expired. */
  before: number;
  isDry: boolean;
  signal: AbortSignal;
}

export const BATCH_SIZE = 500;
