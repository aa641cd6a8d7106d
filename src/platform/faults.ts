import { isFullDisk, MusterError, messageOf } from '../contract/errors.ts';
import { DatabaseAway } from './db/database.ts';

/** What to tell the user of an error. Nothing for a defect of Muster's, which is shown with its stack. */
export function explanationOf(error: unknown): string | undefined {
  if (isFullDisk(error)) return `${messageOf(error)}. Make room on the disk, and try again.`;
  return error instanceof MusterError || error instanceof DatabaseAway ? error.message : undefined;
}

/** Errors of these kinds come only from a mistake in Muster's code. */
export const isDefect = (error: unknown) =>
  [TypeError, ReferenceError, RangeError].some((kind) => error instanceof kind && !('code' in error));

export const printFault = (error: unknown) => console.error('muster:', explanationOf(error) ?? error);
