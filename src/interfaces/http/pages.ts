// The web app's files. They hold nothing secret, so they need no token.
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono } from 'hono';
import { packagePath } from '../../platform/package-info.ts';

export function pages(): Hono {
  const root = packagePath('dist/web');
  const app = new Hono();
  app.get('*', async (context, next) => {
    await next();
    // An asset's name holds a hash of its content.
    const isAsset = context.req.path.startsWith('/assets/') && context.res.ok;
    context.header('cache-control', isAsset ? 'max-age=31536000, immutable' : 'no-cache');
  });
  app.get('/assets/*', serveStatic({ root }), (context) => context.text('There is no such file.', 404));
  return app.get('*', serveStatic({ root, path: 'index.html' }));
}
