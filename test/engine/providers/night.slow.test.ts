// What a machine does to a night's work, with real processes.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Client } from '../../../src/contract/client.ts';
import { packagePath } from '../../../src/platform/package-info.ts';
import { createCluster } from '../../support/cluster.ts';
import { writeFiles } from '../../support/files.ts';
import { bash, call, finish, gate } from '../../support/model.ts';
import { byKey, createWorld } from '../../support/world.ts';

const NOBODY = 65534;

/** Root has no limit on processes, so then it runs as nobody, who may still read the checkout. */
async function serveWithLimits(world) {
  const caps = '+dac_read_search';
  const asUser =
    process.getuid() === 0 ? ['setpriv', `--reuid=${NOBODY}`, `--inh-caps=${caps}`, `--ambient-caps=${caps}`] : [];
  if (asUser.length > 0) execFileSync('chown', ['-R', String(NOBODY), world.root]);
  const [program, ...args] = [
    ...asUser,
    process.execPath,
    packagePath('bin/muster.js'),
    'serve',
    '--no-open',
    '--port',
    '0',
  ];
  const server = spawn(program, args, { env: world.env, cwd: world.repo });
  onTestFinished(() => server.kill('SIGKILL') && once(server, 'close'));
  let output = '';
  for (const stream of [server.stdout, server.stderr]) stream.on('data', (chunk) => (output += chunk));
  await expect.poll(() => output).toContain('Ctrl-C');
  const prlimit = (...args: string[]) => {
    const [program, ...rest] = [...asUser, 'prlimit', `--pid=${server.pid}`, ...args];
    return execFileSync(program, rest, { encoding: 'utf8' }).trim();
  };
  const usual = prlimit('--nproc', '--raw', '--noheadings', '--output=SOFT');
  return {
    client: new Client(JSON.parse(readFileSync(join(world.home, 'server.json'), 'utf8'))),
    limitProcesses: (most = usual) => prlimit(`--nproc=${most}:`),
  };
}

test('a machine that is out of processes costs no attempt, at the start of a task or in the middle', async () => {
  const world = await createWorld({ config: { sandbox: 'off' } });
  const middle = gate();
  world.model.on('midway', [bash('touch a'), middle.thenReply(call('grep', { pattern: 'fixture' })), finish()]);
  const { client, limitProcesses } = await serveWithLimits(world);
  const { id } = await client.call('createBoard', { body: { name: 'night', repo: world.repo } });
  const add = (key: string, more = {}) => client.call('createTask', { id, body: { key, max_attempts: 1, ...more } });
  const [midway, fresh] = [await add('midway', { checks: ['test -e a'] }), await add('fresh', { run: 'touch b' })];
  const tasks = async () => byKey(await client.all('listTasks', { id }));
  await client.call('start', { id: midway.id, body: {} });
  await world.model.asked('midway', 2);

  limitProcesses('1');
  middle.open();
  await client.call('start', { id: fresh.id, body: {} });
  const waits = { waiting: { reason: 'outage', message: expect.stringMatching(/out of processes.*EAGAIN/) } };
  await expect.poll(tasks).toMatchObject({ midway: waits, fresh: waits });
  limitProcesses();
  const done = { status: 'completed', attempts: 1 };
  await expect.poll(tasks).toMatchObject({ midway: done, fresh: done });
  expect(world.model.requestsFor('midway').at(-1).last).toContain('A fixture.');
});

/** Passes connections on to the database, until it is cut. After that nothing comes back, as when a cable is pulled. */
async function startCable(url: string) {
  const target = new URL(url);
  const sockets = [];
  let isCut = false;
  const server = createServer((near) => {
    const far = connect(Number(target.port), target.hostname);
    sockets.push(near, far);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ])
      from.on('error', () => {}).on('data', (chunk) => isCut || to.write(chunk));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  return { url: Object.assign(new URL(url), { port: server.address().port }).href, cut: () => (isCut = true) };
}

test('a worker that is cut off from the database ends its command before another begins it', async () => {
  const { postgres, homeOf, worker, submit, until } = await createCluster({ hasOrigin: true });
  const shared = homeOf('shared');
  writeFiles(shared, {});
  const config = { commands: { write_paths: [shared] } };
  const cable = await startCable(postgres.url);
  await worker('cut', { config, env: { MUSTER_DATABASE_URL: cable.url } });
  const run = `cd ${shared}; if mkdir first; then flock lock sleep 600; else flock --nonblock lock true; fi`;
  await submit({ tasks: [{ key: 'card', run, max_attempts: 1 }] });
  await expect.poll(() => existsSync(join(shared, 'lock'))).toBe(true);
  await worker('other', { config });
  cable.cut();
  await until('card', { status: 'completed', attempts: 1 });
});
