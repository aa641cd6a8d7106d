import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { hostname } from 'node:os';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import writeFileAtomic from 'write-file-atomic';
import type { App } from '../../app.ts';
import { MusterError, wordsOf } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import type { Home } from '../../platform/config/home.ts';
import { createApi } from './api.ts';
import { gitRoutes } from './git.ts';
import { callerOf } from './guard.ts';
import { pages } from './pages.ts';
import { say } from './phrases.ts';
import { isForPreview, servePreview, upgradePreview } from './preview.ts';
import { isForTerminal, upgradeTerminal } from './terminal.ts';

const KEEP_ALIVE_MS = 120_000;
const EVERY_ADDRESS = ['0.0.0.0', '::'];

export interface Address {
  host?: string;
  /** The first free port is taken. 0 means any. */
  ports?: number[];
  /** How workers reach it, if not by that. */
  url?: string;
}

export interface Listening {
  url: string;
  token: string;
  git: { url: string; token: string };
  /** Starts answering. Requests that came sooner have waited. */
  serve(app: App): void;
  close(): Promise<void>;
}

/** The token outlasts the process, so that an open tab finds its way back after a restart. */
async function tokenOf({ tokenFile }: Home): Promise<string> {
  const stored = (await readFile(tokenFile, 'utf8').catch(() => '')).trim();
  if (/^[\w-]{32,}$/.test(stored)) return stored;
  const token = randomBytes(24).toString('base64url');
  await writeFileAtomic(tokenFile, `${token}\n`, { mode: 0o600 });
  return token;
}

export const urlOf = (host: string, port: number | string) =>
  `http://${host.includes(':') ? `[${host}]` : host}:${port}`;

function cannotListen(error: unknown, host: string, port: number): MusterError {
  const causes: Record<string, Text> = {
    EADDRINUSE: say.portInUse({ port }),
    EACCES: say.portForbidden({ port }),
  };
  const otherwise = say.cannotListen({ host, cause: wordsOf(error) });
  return new MusterError('invalid_input', causes[(error as NodeJS.ErrnoException).code ?? ''] ?? otherwise);
}

export interface Bound {
  port: number;
  close(): Promise<void>;
}

/** Java's client offers an upgrade to HTTP/2 with every request. Node would take each for one that Muster means to accept. */
class WebSocketsOnly extends IncomingMessage {
  declare asksToUpgrade: boolean | null;

  get upgrade(): boolean {
    return (
      !!this.asksToUpgrade &&
      /^websocket$/i.test(this.headers.upgrade ?? '') &&
      (isForPreview(this) || isForTerminal(this))
    );
  }

  set upgrade(asks: boolean | null) {
    this.asksToUpgrade = asks;
  }
}

/** What is no request to the API or for a page. */
interface OtherTraffic {
  /** Returns whether it answers the request. */
  take(request: IncomingMessage, response: ServerResponse): boolean;
  upgrade(request: IncomingMessage, socket: Socket, head: Buffer): void;
}

export async function bind(
  fetch: Parameters<typeof getRequestListener>[0],
  host: string,
  ports: number[],
  others?: OtherTraffic,
): Promise<Bound> {
  const answer = getRequestListener(fetch);
  // After Node's five seconds, a client that had been busy would send its next request on a closed connection.
  const server = createServer(
    { keepAliveTimeout: KEEP_ALIVE_MS, IncomingMessage: WebSocketsOnly },
    (request, response) => others?.take(request, response) || answer(request, response),
  );
  const upgraded = new Set<Socket>();
  if (others)
    server.on('upgrade', (request, socket: Socket, head) => {
      upgraded.add(socket.on('error', () => {}).on('close', () => upgraded.delete(socket)));
      others.upgrade(request, socket, head);
    });
  for (const [index, port] of ports.entries()) {
    try {
      await once(server.listen(port, host), 'listening');
      break;
    } catch (error) {
      if (index === ports.length - 1) throw cannotListen(error, host, port);
    }
  }
  return {
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      for (const socket of upgraded) socket.destroy();
      await closed;
    },
  };
}

/** This comes before the app opens, so that no work is begun by a process that then cannot listen. */
export async function listen(home: Home, { host = '127.0.0.1', ports = [0], url }: Address): Promise<Listening> {
  const [token, gitToken] = [await tokenOf(home), randomBytes(24).toString('base64url')];
  let serve: Listening['serve'] = () => {};
  const opened = new Promise<App>((resolve) => {
    serve = resolve;
  });
  const site = opened.then((app) => {
    const api = createApi(app, token, host).route('/', pages());
    return app.engine.hosts.areMany
      ? new Hono().route('/git', gitRoutes(app, gitToken)).mount('/', api.fetch, { replaceRequest: false })
      : api;
  });
  const withApp = (connection: { destroy(): void }, work: (app: App) => Promise<void>) =>
    void opened.then((app) =>
      work(app).catch((error) => {
        connection.destroy();
        app.engine.onFault(error);
      }),
    );
  // A terminal's request passes the same guards as any other.
  const admit = async (app: App, { headers }: IncomingMessage, given: string) => {
    const url = `http://${headers.host}/api/boards`;
    const shown = { authorization: `Bearer ${given}`, ...(headers.origin && { origin: headers.origin }) };
    const status = URL.canParse(url) ? (await (await site).request(url, { headers: shown })).status : 400;
    return status === 200 ? callerOf(app, token, given) : status;
  };
  const { port, close } = await bind(async (request, env) => (await site).fetch(request, env), host, ports, {
    take(request, response) {
      if (isForPreview(request)) withApp(response, (app) => servePreview(app, request, response));
      return isForPreview(request);
    },
    upgrade: (request, socket, head) =>
      withApp(socket, (app) =>
        isForPreview(request)
          ? upgradePreview(app, request, socket, head)
          : upgradeTerminal(app, request, socket, head, (given) => admit(app, request, given)),
      ),
  });
  const isEverywhere = EVERY_ADDRESS.includes(host);
  return {
    url: urlOf(isEverywhere ? '127.0.0.1' : host, port),
    token,
    serve,
    close,
    git: { url: url?.replace(/\/+$/, '') ?? urlOf(isEverywhere ? hostname() : host, port), token: gitToken },
  };
}
