import { z } from 'zod';
import { Sentence, type Text, type Unrendered, verbatim } from './text.ts';

/** Why a request was refused. */
export const requestErrorStatus = {
  invalid_input: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  stale_version: 409,
  illegal_move: 409,
  cycle: 409,
  already_exists: 409,
  not_writable: 409,
  home_in_use: 409,
  too_large: 413,
  too_many_tries: 429,
  internal: 500,
} as const;

/** Why an attempt at a task failed or stopped. */
export type WorkErrorCode =
  | 'budget_exhausted'
  | 'checks_failed'
  | 'command_failed'
  | 'git_failed'
  | 'inconclusive'
  | 'landing_failed'
  | 'model_refused'
  | 'model_stalled'
  | 'model_unavailable'
  | 'needs_setup'
  | 'no_progress'
  | 'setup_failed'
  | 'worker_lost';

export type ErrorCode = keyof typeof requestErrorStatus | WorkErrorCode;

export const ErrorInfo = z.looseObject({ code: z.string(), message: Sentence }).meta({ id: 'Error' });
export type ErrorInfo = z.infer<typeof ErrorInfo>;

/** An error whose words are for a person, in any language. Its `message` is their English. */
export class WordedError extends Error {
  readonly #words: Text;

  constructor(words: Text, options?: ErrorOptions) {
    super(String(words), options);
    this.#words = words;
  }

  get words(): Text {
    return this.#words;
  }
}

/** An error with a code of the API. It names the cause and the remedy. */
export class MusterError extends WordedError {
  constructor(
    readonly code: ErrorCode,
    words: Text,
    readonly details: Record<string, unknown> = {},
  ) {
    super(words);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export const wordsOf = (error: unknown): Text =>
  error instanceof WordedError ? error.words : verbatim(messageOf(error));

export function errorInfo(error: unknown): Unrendered<ErrorInfo> {
  if (error instanceof MusterError) return { ...error.details, code: error.code, message: error.words };
  return { code: 'internal', message: wordsOf(error) };
}

/** The words of what `attempt` throws, if it throws. */
export function problemOf(attempt: () => unknown): Text | null {
  try {
    attempt();
    return null;
  } catch (error) {
    return wordsOf(error);
  }
}

export const NO_SPACE = /no space left on device|out of diskspace/i;

/**
 * As Node or git reports it. In a checkout, git names only the file that it could not write.
 * A failed check that quotes such words does not count.
 */
export const isFullDisk = (error: unknown) =>
  ['internal', 'git_failed'].includes(errorInfo(error).code) &&
  (NO_SPACE.test(messageOf(error)) || /unable to write (file|new[ _]index file)/i.test(messageOf(error)));

/** Nothing is returned for what is missing or broken. That shows, with its cause, when the work runs. */
export function ifUsable<Result>(find: () => Result): Result | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof MusterError) return undefined;
    throw error;
  }
}

/** For a `catch` whose caller meets the same refusal later, or can do without the result. */
export const ignoreRefusal = (error: unknown) => (error instanceof MusterError ? undefined : Promise.reject(error));
