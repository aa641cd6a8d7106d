// `muster worker`.

import { once } from 'node:events';
import { Hono } from 'hono';
import { type App, openApp } from '../../app.ts';
import { MusterError } from '../../contract/errors.ts';
import type { Worker } from '../../engine/worker/worker.ts';
import { type Env, Home } from '../../platform/config/home.ts';
import { tryFileLock } from '../../platform/db/sqlite.ts';
import { gitProblem } from '../../platform/git/git.ts';
import { sandboxWarning } from '../../platform/shell/sandbox.ts';
import { health } from '../http/monitoring.ts';
import { bind } from '../http/server.ts';
import { limitHeapGrowth } from './heap.ts';
import { t } from './language.ts';
import { createLog } from './log.ts';
import { stopSignal } from './signals.ts';

export interface JoinOptions {
  slots?: number;
  port?: number;
  host?: string;
}

/** Several workers can share a home's keys. Each takes the first data folder that is free, and so finds its files after a restart. */
function takeFolder(env: Env): { home: Home; unlock(): void } {
  for (let number = 1; ; number++) {
    const home = new Home(env, number);
    const unlock = tryFileLock(home.ownerLock);
    if (unlock) return { home, unlock };
  }
}

export async function work({ slots, port, host }: JoinOptions, env: Env): Promise<number> {
  if (!env.MUSTER_DATABASE_URL)
    throw new MusterError(
      'invalid_input',
      t(
        'A worker joins a PostgreSQL database. Set MUSTER_DATABASE_URL to the one that "muster serve" uses. On one machine, "muster serve" does the work itself.',
        '工作进程需要加入 PostgreSQL 数据库。请把 MUSTER_DATABASE_URL 设为 "muster serve" 所用的那个。只有一台机器时，"muster serve" 自己就会处理任务。',
      ),
    );
  if (host && port === undefined)
    throw new MusterError(
      'invalid_input',
      t('--host says where /healthz listens. Add --port.', '--host 指定 /healthz 的监听地址。请加上 --port。'),
    );
  const problem = await gitProblem(env);
  if (problem) throw new MusterError('invalid_input', problem);
  const [stop, closed] = [stopSignal(), new AbortController()];
  const { log, onFault, logRuns } = createLog();
  const { home, unlock } = takeFolder(env);
  let app: App | undefined;
  const probes = new Hono().get('/healthz', (context) =>
    app ? health(context, app) : context.json({ status: 'starting' }, 503),
  );
  const server = port === undefined ? undefined : await bind(probes.fetch, host ?? '127.0.0.1', [port]);
  let logging: Promise<void> | undefined;
  try {
    app = await openApp({ env, home, onFault, work: { slots, role: 'worker' } });
    const { engine, eventsBefore } = app;
    limitHeapGrowth();
    const { worker } = engine;
    const { problem: noModel, slots: taken } = (worker as Worker).facts;
    log.info({ host_id: engine.hosts.ownId, folder: home.data, slots: taken, port: server?.port }, 'joined');
    for (const warning of [noModel, sandboxWarning(engine.config.lastValid, await engine.sandboxSupport())])
      if (warning) log.warn(String(warning));
    logging = logRuns(engine, eventsBefore, closed.signal).catch(onFault);
    if (!stop.aborted) await once(stop, 'abort');
    log.info('draining');
    await worker?.drain('next_step');
    return 0;
  } finally {
    closed.abort();
    await Promise.all([logging, server?.close()]);
    await app?.close();
    unlock();
    if (app) log.info('stopped');
  }
}
