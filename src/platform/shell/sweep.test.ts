import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../../test/support/files.ts';
import { needs } from '../../../test/support/needs.ts';
import { standInFor } from '../../../test/support/stand-in.ts';
import { newId } from '../ids.ts';
import { findProgram } from './programs.ts';
import { endLeftoverProcesses, SWEEP, TAG_VARIABLE } from './sweep.ts';

function start(env = {}) {
  const child = spawn('sleep', ['600'], { env: { PATH: process.env.PATH, ...env }, stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  return { pid: child.pid, ended: once(child, 'exit'), isAlive: () => child.signalCode === null };
}

/** Sweeps where there is no /proc, as on macOS, with this script as /bin/ps. */
function sweepWithPs(script: string) {
  needs('bubblewrap');
  const { path } = standInFor('ps', script);
  const system = ['--dev-bind', '/', '/', '--tmpfs', '/proc', '--ro-bind', path, realpathSync('/bin/ps')];
  const sweep = ['bash', '--norc', '-c', `export OWN=$$; ${SWEEP}\nsweep task_1/`];
  return spawnSync('bwrap', [...system, ...sweep], { encoding: 'utf8' });
}

test("a sweep ends its workspace's processes, and no others", async () => {
  const id = newId('task');
  const [own, other] = [`${id}/shell`, `${id}-landing/shell`].map((tag) => start({ [TAG_VARIABLE]: tag }));
  await endLeftoverProcesses(id, process.env);
  await own.ended;
  expect(other.isAlive()).toBe(true);
});

test('a sweep that cannot search /proc says so', async () => {
  const folder = temporaryFolder();
  symlinkSync(findProgram('bash', process.env), join(folder, 'bash'));
  await expect(endLeftoverProcesses('task_1', { PATH: folder })).rejects.toMatchObject({
    code: 'needs_setup',
    message: expect.stringMatching(/may still be running.*grep.*cannot be read/s),
  });
});

test('from the lines of ps, it takes what is tagged and what descends from that', async () => {
  const [tagged, child, grandchild, other, plain] = Array.from({ length: 5 }, () => start());
  const mark = join(temporaryFolder(), 'listed');
  const { status } = sweepWithPs(`
    echo "  $OWN     1 bash -c sweep task_1/"
    echo "${other.pid}     1 node a.js PATH=/bin ${TAG_VARIABLE}=task_12/shell"
    printf '${plain.pid} ${other.pid} /bin/sleep \\377 600\\n'
    [ ! -e ${mark} ] || exit 0
    touch ${mark}
    echo "${grandchild.pid} ${child.pid} /bin/sleep 600"
    echo "${child.pid} ${tagged.pid} /bin/sh -c 'sleep 600'"
    echo " ${tagged.pid}     1 node server.js --port 80 HOME=/a b ${TAG_VARIABLE}=task_1/shell CI=true"`);
  await Promise.all([tagged.ended, child.ended, grandchild.ended]);
  expect([status, other.isAlive(), plain.isAlive()]).toEqual([0, true, true]);
});

test.each([
  ['is refused', 'echo "/bin/ps: Operation not permitted" >&2; exit 126'],
  ['lists nothing', 'true'],
  ['fails half way', 'echo "$OWN 1 bash"; exit 1'],
])('a sweep whose ps %s does not succeed', (_, script) => {
  expect(sweepWithPs(script)).toMatchObject({ status: 1, stderr: expect.stringContaining('cannot be read') });
});
