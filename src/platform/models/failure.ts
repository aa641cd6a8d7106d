// Sorts the many ways in which providers fail into the few that Muster treats differently.
import { APICallError } from '@ai-sdk/provider';
import type { Model } from './catalog.ts';

export type FailureKind =
  /** Rate limit or overload: the whole provider should rest. */
  | 'rate_limit'
  /** A bad key or an empty balance: no call to this provider can work until a person acts. */
  | 'account'
  /** This model does not exist there, or is not allowed. */
  | 'no_such_model'
  | 'unreachable'
  | 'context_overflow'
  | 'stalled'
  /** A server error or a broken stream; the same request may work again. */
  | 'transient'
  /** The provider answered, and what the model wrote cannot be used. Another try may go better. */
  | 'bad_reply'
  /** A content filter, or the model itself, will not go on with this conversation. */
  | 'declined'
  /** The provider turned down this request. */
  | 'refused';

export interface ModelFailure {
  kind: FailureKind;
  message: string;
  retryAfterMs?: number;
}

// Google words an ordinary rate limit as "exceeded your current quota", so only OpenAI's code counts here.
const EMPTY_BALANCE =
  /insufficient[_ ](quota|balance|credits?|funds)|credit balance is too low|billing_(hard_limit|not_active|error)|余额不足/i;
const SPENDING_LIMIT =
  /specified (workspace )?API usage limits|spend_limit_(reached|exceeded)|organization_usage_limit_exceeded|credit_balance_exhausted|credits are depleted|openrouter_(key_limit|(guardrail|workspace)_budget)/i;
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)|invalid_api_key|authentication_error/i;
const OVERLOADED = /overloaded|rate[_ ]limit|too many requests|RESOURCE_EXHAUSTED/i;
const OVERFLOW =
  /context[_ ](length|window|size|limit)|(prompt|input) is too long|maximum (prompt|context) length|input token count.*exceeds|too many (input )?tokens|request_too_large|exceeded model token limit/i;
const UNUSABLE_MODEL = /model (does )?not (exist|found)|not a valid model|invalid model|does not support tools/i;
const NEVER_CONNECTED = /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|CONNECT_TIMEOUT|CERT|SSL|bad port/;
const LONGEST_RETRY_AFTER_MS = 7 * 24 * 3600 * 1000;

function retryAfterMs(headers: Record<string, string>, body: string, now: number): number | undefined {
  const header = headers['retry-after']?.trim() || undefined;
  const candidates = [
    Number(headers['retry-after-ms'] || undefined),
    Number(header) * 1000,
    Date.parse(header ?? '') - now,
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ];
  const delay = candidates.find(Number.isFinite);
  // "At once" from a server that keeps refusing would be a busy loop.
  return delay === undefined ? undefined : Math.min(delay > 0 ? Math.ceil(delay) : 1000, LONGEST_RETRY_AFTER_MS);
}

function causes(error: unknown): string {
  if (!(error instanceof Error)) return '';
  return `${(error as NodeJS.ErrnoException).code ?? ''} ${error.message} ${causes(error.cause)}`;
}

/** An error inside a 200 stream is a bare object, which may carry a status as its code. */
function readError(error: unknown) {
  if (APICallError.isInstance(error)) {
    const body = error.responseBody ?? '';
    const isStatusTextOnly = error.data === undefined && body !== '';
    // OpenRouter's own message says only that the provider behind it failed.
    const behind = /"raw": ?"((?:[^"\\]|\\.){1,400})/.exec(body)?.[1] ?? '';
    return {
      status: error.statusCode,
      headers: error.responseHeaders ?? {},
      body,
      said: isStatusTextOnly ? body : `${error.message} ${behind}`,
    };
  }
  const { message, code, statusCode } = (error ?? {}) as { message?: unknown; code?: unknown; statusCode?: unknown };
  const body = error instanceof Error ? '' : JSON.stringify(error);
  return {
    status: Number(statusCode ?? code) || undefined,
    headers: {} as Record<string, string>,
    body,
    said: typeof message === 'string' ? message : body,
  };
}

export function classifyFailure(
  error: unknown,
  { provider, name }: Pick<Model, 'provider' | 'name'>,
  now: number,
): ModelFailure {
  const { status = 200, headers, body, said } = readError(error);
  const text = `${said} ${body}`;
  const redacted = provider.apiKey && provider.apiKey.length > 7 ? said.replaceAll(provider.apiKey, '[key]') : said;
  const detail = `${status >= 300 ? `HTTP ${status}: ` : ''}${redacted.replaceAll(/\s+/g, ' ').trim().slice(0, 400)}`;
  const failure = (kind: FailureKind, message: string): ModelFailure => ({ kind, message });

  // OpenRouter's, while too much is under way at once.
  const isPassing = status === 402 && (!!headers['retry-after'] || text.includes('in_flight_budget'));
  if (!isPassing && (status === 402 || EMPTY_BALANCE.test(text) || SPENDING_LIMIT.test(text))) {
    return failure(
      'account',
      `The balance at "${provider.name}" is used up, or its spending limit is reached (${detail}). Add credit or raise the limit there, or choose another model.`,
    );
  }
  if (status === 401 || BAD_KEY.test(text)) {
    const remedy = provider.keyVariable
      ? `Enter a valid key in Provider settings, or set ${provider.keyVariable} to one and start Muster again.`
      : 'Enter a valid key in Provider settings, or name its variable as "api_key_env" in config.json.';
    return failure('account', `"${provider.name}" did not accept the key (${detail}). ${remedy}`);
  }
  if (isPassing || [429, 503, 529].includes(status) || (status === 200 && OVERLOADED.test(text))) {
    const message = `"${provider.name}" is rate-limited or overloaded (${detail}).`;
    return { kind: 'rate_limit', message, retryAfterMs: retryAfterMs(headers, body, now) };
  }
  if (status === 413 || OVERFLOW.test(text)) {
    return failure(
      'context_overflow',
      `The conversation does not fit ${name} (${detail}). Set the model's real "context" in config.json.`,
    );
  }
  if (status >= 300 && status < 400)
    return failure(
      'no_such_model',
      `${provider.baseUrl} redirects to ${headers.location}. Set the provider's "base_url" to where it really is.`,
    );
  if ((status === 403 && !/moderation|flagged|guardrail/i.test(text)) || status === 404 || UNUSABLE_MODEL.test(text)) {
    return failure(
      'no_such_model',
      `${name} is not available at ${provider.baseUrl} (${detail}). Check the model's id, the address and the key's access.`,
    );
  }
  if (status >= 400 && status < 500 && status !== 408 && status !== 409)
    return failure('refused', `${name} refused the request (${detail}).`);
  if (NEVER_CONNECTED.test(causes(error))) {
    return failure(
      'unreachable',
      `Cannot reach "${provider.name}" at ${provider.baseUrl} (${detail}). Check the address, the network and that the server runs.`,
    );
  }
  return failure('transient', `The reply from ${name} failed (${detail}).`);
}
