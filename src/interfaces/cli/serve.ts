import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import open from 'open';
import { MusterError } from '../../contract/errors.ts';
import type { Env } from '../../platform/config/home.ts';
import { sandboxWarning } from '../../platform/shell/sandbox.ts';
import { isLoopback } from '../http/guard.ts';
import { urlOf } from '../http/server.ts';
import { connect, signInLink } from './connection.ts';
import { Terminal } from './format.ts';
import { stopSignal } from './signals.ts';

const USUAL_PORT = 6878;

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
      '--url tells workers where this server is, as in http://build-1:6878. It needs MUSTER_DATABASE_URL.',
    );
  const terminal = new Terminal(options.jsonLogs);
  const logs = options.jsonLogs ? (await import('./log.ts')).createLog() : undefined;
  const closed = new AbortController();
  const stop = stopSignal();
  const { app, owner, close } = await connect(env, {
    ...{ host, slots, url, ...(logs && { onFault: logs.onFault }) },
    ports: port === undefined ? [USUAL_PORT, 0] : [port],
  });
  if (!app || !owner) {
    throw new MusterError(
      'home_in_use',
      `Muster already serves this home: pid ${owner?.pid} at ${owner?.url}. "muster status" prints its link. Stop it, or set MUSTER_HOME to another folder.`,
    );
  }
  try {
    const { config, sandboxSupport } = app.engine;
    // A log is no place for the token.
    logs?.log.info({ url: owner.url, host_id: app.engine.hosts.ownId, slots: app.engine.worker?.slots }, 'listening');
    void logs?.logRuns(app.engine, app.eventsBefore, closed.signal).catch(logs.onFault);
    if (!logs)
      terminal.say(
        `Muster is running. This link signs a browser in:\n\n  ${terminal.paint('bold', signInLink(owner))}\n`,
      );
    if (host && !isLoopback(host) && !logs) {
      const others = new URL(owner.url).hostname === '127.0.0.1' ? addressesForOthers(new URL(owner.url).port) : [];
      if (others.length > 0)
        terminal.say(
          `From another machine:\n\n${others.map((url) => `  ${signInLink({ ...owner, url })}\n`).join('')}`,
        );
      terminal.warn(
        'Whoever has the token can run commands here, and it travels unencrypted. Use a network that you trust, or an HTTPS proxy.',
      );
    }
    const noSandbox = sandboxWarning(config.lastValid, await sandboxSupport());
    if (noSandbox) (logs?.log ?? terminal).warn(noSandbox);
    const idle = app.engine.hosts.areMany
      ? 'It leaves the tasks to the workers. '
      : 'It has no slots, so it runs no task. ';
    if (!logs)
      terminal.say(`${app.engine.worker?.slots ? '' : idle}Ctrl-C stops it, and its tasks go on at the next start.`);
    // Where there is no browser, the printed link serves.
    if (options.open)
      await open(signInLink(owner)).then(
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
