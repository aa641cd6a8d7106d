import { z } from 'zod';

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

export const ErrorInfo = z.looseObject({ code: z.string(), message: z.string() }).meta({ id: 'Error' });
export type ErrorInfo = z.infer<typeof ErrorInfo>;

/** An error whose message is written for the user: it names the cause and the remedy. */
export class MusterError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function errorInfo(error: unknown): ErrorInfo {
  if (error instanceof MusterError) return { ...error.details, code: error.code, message: error.message };
  return { code: 'internal', message: messageOf(error) };
}

/** The message of what `attempt` throws, if it throws. */
export function problemOf(attempt: () => unknown): string | null {
  try {
    attempt();
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

/** As Node or git reports it. A failed check that only quotes such words does not count. */
export const isFullDisk = (error: unknown) =>
  ['internal', 'git_failed'].includes(errorInfo(error).code) &&
  /no space left on device|out of diskspace/i.test(messageOf(error));

/** Nothing is returned for what is missing or broken. That shows, with its cause, when the work runs. */
export function ifUsable<Result>(find: () => Result): Result | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof MusterError) return undefined;
    throw error;
  }
}
