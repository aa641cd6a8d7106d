/** Rows a transaction. */
export const BATCH_SIZE = 500;
