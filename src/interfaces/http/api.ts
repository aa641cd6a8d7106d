import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import type { App } from '../../app.ts';
import { type Route, type RouteName, routes } from '../../contract/api.ts';
import { errorInfo, MusterError, messageOf, requestErrorStatus } from '../../contract/errors.ts';
import { parseInput } from '../../contract/input.ts';
import { eventStream } from './event-stream.ts';
import { checkHostAndOrigin, requireToken } from './guard.ts';
import { handlersFor } from './handlers.ts';

const MAX_BODY_MEGABYTES = 32;

async function readJson(context: Context): Promise<unknown> {
  const text = await context.req.text();
  try {
    return text.trim() ? JSON.parse(text) : {};
  } catch (error) {
    throw new MusterError('invalid_input', `The body is not valid JSON: ${messageOf(error)}`);
  }
}

export function createApi(app: App, token: string): Hono {
  const api = new Hono();
  api.use(checkHostAndOrigin);
  api.use('/api/*', requireToken(token));
  api.use(
    bodyLimit({
      maxSize: MAX_BODY_MEGABYTES * 1024 * 1024,
      onError() {
        throw new MusterError('too_large', `A request can be at most ${MAX_BODY_MEGABYTES} MB. Split it up.`);
      },
    }),
  );

  const handlers = handlersFor(app);
  for (const [name, route] of Object.entries(routes) as [RouteName, Route][]) {
    const handle = handlers[name] as (input: object) => Promise<object>;
    api.on(route.method, route.path, async (context) => {
      const query = route.query && parseInput(route.query, context.req.query());
      const body = route.body && parseInput(route.body, await readJson(context));
      return context.json(await handle({ ...context.req.param(), query, body }), route.status ?? 200);
    });
  }
  api.get('/api/events', (context) => eventStream(context, app.engine.events));

  api.notFound((context) => {
    throw new MusterError('not_found', `There is no route ${context.req.method} ${context.req.path}.`);
  });
  api.onError((thrown, context) => {
    if (!(thrown instanceof MusterError)) console.error(thrown);
    const error = errorInfo(thrown);
    return context.json({ error }, requestErrorStatus[error.code as keyof typeof requestErrorStatus] ?? 400);
  });
  return api;
}
