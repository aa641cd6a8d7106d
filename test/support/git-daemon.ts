import { spawn } from 'node:child_process';
import { createServer } from 'node:net';
import { onTestFinished } from 'vitest';

/** Serves the repositories in a folder on loopback, to anyone. Returns the folder's address. */
export async function serveRepositories(folder: string): Promise<string> {
  const server = createServer({ pauseOnConnect: true }, (socket) => {
    const args = ['daemon', '--inetd', '--export-all', `--base-path=${folder}`];
    spawn('git', args, { stdio: [socket, socket, 'ignore'], env: { PATH: process.env.PATH } });
    socket.destroy();
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return `git://127.0.0.1:${server.address().port}`;
}
