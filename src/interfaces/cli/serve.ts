import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import { MusterError } from '../../contract/errors.ts';
import type { Env } from '../../platform/config/home.ts';
import { sandboxWarning } from '../../platform/shell/sandbox.ts';
import { isLocalOnly } from '../http/guard.ts';
import { urlOf } from '../http/server.ts';
import { connect, signInLink, USUAL_PORT } from './connection.ts';
import { Terminal } from './format.ts';
import { t } from './language.ts';
import { stopSignal } from './signals.ts';

export interface ServeOptions {
  port?: number;
  host?: string;
  slots?: number;
  open: boolean;
  url?: string;
  jsonLogs?: boolean;
}

function addressesForOthers(port: string): string[] {
  return Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ internal, family }) => !internal && family === 'IPv4')
    .map(({ address }) => urlOf(address, port));
}

export async function serve(options: ServeOptions, env: Env): Promise<number> {
  const { port, host, slots, url } = options;
  if (url && !(/^https?:/.test(url) && URL.canParse(url) && env.MUSTER_DATABASE_URL))
    throw new MusterError(
      'invalid_input',
      t(
        '--url tells workers where this server is, as in http://build-1:6878. It needs MUSTER_DATABASE_URL.',
        '--url 告诉工作进程本服务器的地址，如 http://build-1:6878。它需要 MUSTER_DATABASE_URL。',
      ),
    );
  const terminal = new Terminal(options.jsonLogs);
  const logs = options.jsonLogs ? (await import('./log.ts')).createLog() : undefined;
  const closed = new AbortController();
  const stop = stopSignal();
  const { app, owner, client, close } = await connect(env, {
    host,
    slots,
    url,
    ...(logs && { onFault: logs.onFault }),
    ports: port === undefined ? [USUAL_PORT, 0] : [port],
  });
  if (!app || !owner) {
    const { workers } = await client.call('status', {});
    if (workers.length > 0 && workers.every(({ only_plans }) => only_plans))
      throw new MusterError(
        'home_in_use',
        t(
          `A "muster run" (pid ${owner?.pid}) has this home, since it found no server. Stop it with Ctrl-C and start the server again: its tasks then go on there.`,
          `一个 "muster run"（pid ${owner?.pid}）没有找到服务器，因此占用了这个主目录。请用 Ctrl-C 停止它，再启动服务器，它的任务会在服务器上继续。`,
        ),
      );
    throw new MusterError(
      'home_in_use',
      t(
        `Muster already serves this home: pid ${owner?.pid} at ${owner?.url}. "muster status" prints its link. Stop it, or set MUSTER_HOME to another folder.`,
        `Muster 已在为这个主目录提供服务：pid ${owner?.pid}，地址 ${owner?.url}。"muster status" 会给出它的链接。请停止它，或把 MUSTER_HOME 设为另一个文件夹。`,
      ),
    );
  }
  try {
    const { config, sandboxSupport } = app.engine;
    // A log is no place for the token.
    logs?.log.info({ url: owner.url, host_id: app.engine.hosts.ownId, slots: app.engine.worker?.slots }, 'listening');
    void logs?.logRuns(app.engine, app.eventsBefore, closed.signal).catch(logs.onFault);
    if (!logs)
      terminal.say(
        t(
          `Muster is running. This link signs a browser in:\n\n  ${terminal.paint('bold', signInLink(owner))}\n`,
          `Muster 正在运行。用这个链接在浏览器中登录：\n\n  ${terminal.paint('bold', signInLink(owner))}\n`,
        ),
      );
    if (host && !isLocalOnly(host) && !logs) {
      const others = new URL(owner.url).hostname === '127.0.0.1' ? addressesForOthers(new URL(owner.url).port) : [];
      if (others.length > 0)
        terminal.say(
          t(
            `From another machine:\n\n${others.map((url) => `  ${signInLink({ ...owner, url })}\n`).join('')}`,
            `从其他机器访问：\n\n${others.map((url) => `  ${signInLink({ ...owner, url })}\n`).join('')}`,
          ),
        );
      terminal.warn(
        t(
          'Whoever has the token can run commands here, and it travels unencrypted. Use a network that you trust, or an HTTPS proxy.',
          '持有令牌的人都能在本机运行命令，而令牌是明文传输的。请使用可信的网络或 HTTPS 代理。',
        ),
      );
    }
    const noSandbox = sandboxWarning(config.lastValid, await sandboxSupport());
    if (noSandbox && logs) logs.log.warn(String(noSandbox));
    else if (noSandbox) terminal.warn(noSandbox);
    const idle = app.engine.hosts.areMany
      ? t('It leaves the tasks to the workers. ', '任务交由工作进程处理。')
      : t('It has no slots, so it runs no task. ', '它没有槽位，不会运行任务。');
    if (!logs)
      terminal.say(
        t(
          `${app.engine.worker?.slots ? '' : idle}Ctrl-C stops it, and its tasks go on at the next start.`,
          `${app.engine.worker?.slots ? '' : idle}按 Ctrl-C 停止，任务会在下次启动时继续。`,
        ),
      );
    // Where there is no browser, the printed link serves.
    if (options.open)
      await (await import('open')).default(signInLink(owner)).then(
        (child) => child.on('error', () => {}),
        () => {},
      );
    if (!stop.aborted) await once(stop, 'abort');
    if (stop.reason === 'SIGTERM' && app.engine.hosts.areMany) await app.engine.worker?.drain('next_step');
    return 0;
  } finally {
    closed.abort();
    await close();
  }
}
