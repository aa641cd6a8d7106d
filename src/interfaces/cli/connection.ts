// One process owns a home. Every command talks to the API: the owner's over HTTP, or its own when there is none.

import { readFile, rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import type { App, AppOptions } from '../../app.ts';
import { Client, ConnectionLost } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import type { WorkerOptions } from '../../engine/worker/worker.ts';
import { type Env, Home } from '../../platform/config/home.ts';
import { DatabaseDamaged } from '../../platform/db/database.ts';
import { tryFileLock } from '../../platform/db/sqlite.ts';
import { printFault } from '../../platform/faults.ts';
import type { Address } from '../http/server.ts';
import { limitHeapGrowth } from './heap.ts';
import { language, t } from './language.ts';
import type { Login } from './remote.ts';
import { loginOf, reach } from './remote.ts';

const OWNER_PATIENCE_MS = 20_000;
export const USUAL_PORT = 6878;

export interface Owner {
  url: string;
  token: string;
  pid: number;
}

/** What follows # is never sent to a server, so no proxy logs it. */
export const signInLink = ({ url, token }: Owner) => `${url}/#token=${token}`;

export interface Connection {
  client: Client;
  /** The process that listens. Absent when this one has only opened the home. */
  owner?: Owner;
  /** Present when the home is open in this process. */
  app?: App;
  close(): Promise<void>;
}

/** How to work the home if this process becomes its owner. */
export type Ownership = WorkerOptions & Address & Pick<AppOptions, 'onFault'>;

async function reachOwner(home: Home): Promise<{ owner?: Owner; connection?: Connection }> {
  const owner = await readFile(home.serverFile, 'utf8')
    .then((text): Owner => JSON.parse(text))
    .catch(() => undefined);
  const client = owner && new Client({ ...owner, language });
  const answers = await client
    ?.send('GET', '/api/status', undefined, { signal: AbortSignal.timeout(5000) })
    .catch(() => false);
  return { owner, connection: client && answers ? { client, owner, close: async () => {} } : undefined };
}

async function reachRemote(login: Login, env: Env): Promise<Connection> {
  const { client, pid } = await reach(login, env);
  return { client, owner: { ...login, pid }, close: async () => {} };
}

/** Leaves the home free for a server that is being restarted. */
export async function awaitOwner(env: Env, stop: AbortSignal): Promise<Connection> {
  for (; !stop.aborted; await sleep(250)) {
    const home = new Home(env);
    const login = loginOf(env, home);
    const connection = login
      ? await reachRemote(login, env).catch((error) =>
          error instanceof ConnectionLost ? undefined : Promise.reject(error),
        )
      : (await reachOwner(home)).connection;
    if (connection) return connection;
  }
  throw new MusterError(
    'home_in_use',
    t(
      'Stopped following. The tasks go on when "muster serve" is back.',
      '已停止跟踪。"muster serve" 恢复后，任务会继续。',
    ),
  );
}

export async function connect(env: Env, ownership?: Ownership): Promise<Connection> {
  const home = new Home(env);
  // A server serves its own home, whoever has logged in from it.
  const login = (!ownership || ownership.role === 'run') && loginOf(env, home);
  if (login) return reachRemote(login, env);
  const deadline = Date.now() + OWNER_PATIENCE_MS;
  for (;;) {
    const unlock = tryFileLock(home.ownerLock);
    if (unlock) {
      return openHome(home, env, unlock, ownership).catch((error) => {
        unlock();
        throw error;
      });
    }
    // The holder of the lock may be starting or stopping.
    const { owner, connection } = await reachOwner(home);
    if (connection) return connection;
    const health =
      owner &&
      env.MUSTER_DATABASE_URL &&
      (await fetch(`${owner.url}/healthz`, { signal: AbortSignal.timeout(5000) }).then(
        (response) => response.text(),
        () => '',
      ));
    if (health?.includes('no_database'))
      throw new MusterError(
        'home_in_use',
        t(
          `Muster (pid ${owner?.pid}) cannot reach PostgreSQL. It goes on by itself once that is back.`,
          `Muster（pid ${owner?.pid}）连不上 PostgreSQL。连接恢复后它会自行继续。`,
        ),
      );
    if (Date.now() > deadline) {
      throw new MusterError(
        'home_in_use',
        t(
          `${home.root} is held by a process${owner ? ` (pid ${owner.pid})` : ''} that does not answer. Stop it, or resume it if it is suspended.`,
          `${home.root} 被一个没有响应的进程${owner ? `（pid ${owner.pid}）` : ''}占用。请停止它；如果它被挂起了，请让它继续。`,
        ),
      );
    }
    await sleep(50);
  }
}

async function openHome(
  home: Home,
  env: Env,
  unlock: () => void,
  ownership: Ownership | undefined,
): Promise<Connection> {
  const [{ openApp }, { createApi }] = await Promise.all([import('../../app.ts'), import('../http/api.ts')]);
  await rm(home.serverFile, { force: true });
  const report = ownership?.onFault ?? ((error) => printFault(error, language));
  function onFault(error: unknown): void {
    report(error);
    // No run can be handed back without the database. This ends them as a kill would, and frees the home for a restore.
    if (error instanceof DatabaseDamaged) process.exit(1);
  }
  const server = ownership && (await (await import('../http/server.ts')).listen(home, ownership));
  const app = await openApp({ env, onFault, work: ownership && { ...ownership, git: server?.git } }).catch(
    async (error) => {
      await server?.close();
      throw error;
    },
  );
  const closeApp = () => app.close().finally(unlock);
  if (!server) {
    const client = new Client({
      url: 'http://localhost',
      token: 'in-process',
      language,
      fetch: createApi(app, 'in-process').request,
    });
    return { client, app, close: closeApp };
  }

  server.serve(app);
  const owner = { url: server.url, token: server.token, pid: process.pid };
  await writeFileAtomic(home.serverFile, `${JSON.stringify(owner)}\n`, { mode: 0o600 });
  async function close() {
    await rm(home.serverFile, { force: true });
    await server?.close();
    await closeApp();
  }
  limitHeapGrowth();
  return { client: new Client({ ...owner, language }), owner, app, close };
}

export async function withClient<Result>(
  env: Env,
  use: (client: Client, connection: Connection) => Promise<Result>,
): Promise<Result> {
  const connection = await connect(env);
  try {
    return await use(connection.client, connection);
  } finally {
    await connection.close();
  }
}
