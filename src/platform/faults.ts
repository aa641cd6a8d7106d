import { ConnectionLost } from '../contract/client.ts';
import { isFullDisk, MusterError, wordsOf } from '../contract/errors.ts';
import type { Language } from '../contract/language.ts';
import { render, type Text } from '../contract/text.ts';
import { DatabaseAway } from './db/database.ts';
import { say } from './phrases.ts';

/** What to tell the user of an error. Nothing for a defect of Muster's, which is shown with its stack. */
export function explanationOf(error: unknown): Text | undefined {
  if (isFullDisk(error)) return say.makeRoom({ cause: wordsOf(error) });
  const isForeseen = error instanceof MusterError || error instanceof DatabaseAway || error instanceof ConnectionLost;
  return isForeseen ? error.words : undefined;
}

/** Errors of these kinds come only from a mistake in Muster's code. */
export const isDefect = (error: unknown) =>
  [TypeError, ReferenceError, RangeError].some((kind) => error instanceof kind && !('code' in error));

export function printFault(error: unknown, language: Language = 'en'): void {
  const explanation = explanationOf(error);
  console.error('muster:', explanation === undefined ? error : render(explanation, language));
}
