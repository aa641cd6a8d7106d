import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import type { App } from '../../app.ts';
import { createApi } from './api.ts';

export interface Listening {
  url: string;
  token: string;
  close(): Promise<void>;
}

export async function listen(app: App, port: number): Promise<Listening> {
  const token = randomBytes(24).toString('base64url');
  const server = createServer(getRequestListener(createApi(app, token).fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    token,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
