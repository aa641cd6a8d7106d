// The API can run shell commands, so a request must come from someone who has the token, and not from a foreign page.
import { createHash, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { MusterError } from '../../contract/errors.ts';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

/** A foreign Host is how a page reaches loopback through its own DNS name. */
export const checkHostAndOrigin: MiddlewareHandler = (context, next) => {
  const { host, hostname } = new URL(context.req.url);
  if (!LOOPBACK_NAMES.includes(hostname))
    throw new MusterError('forbidden', `Requests for the host "${host}" are refused.`);
  const origin = context.req.header('origin');
  if (origin !== undefined && origin !== `http://${host}`)
    throw new MusterError('forbidden', `Requests from "${origin}" are refused.`);
  return next();
};

export function requireToken(token: string): MiddlewareHandler {
  const digest = (text: string) => createHash('sha256').update(text).digest();
  const expected = digest(token);
  return (context, next) => {
    const given = /^Bearer (.+)$/i.exec(context.req.header('authorization') ?? '')?.[1] ?? '';
    if (timingSafeEqual(digest(given), expected)) return next();
    throw new MusterError(
      'unauthorized',
      'Send "Authorization: Bearer <token>", with the token from server.json in the home.',
    );
  };
}
