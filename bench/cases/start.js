// What a user waits for before any work: a command that answers, and a server that is ready.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { NO_RELEASE_1, release1 } from '../support/release.js';
import { CHECKOUT } from '../support/rig.js';
import { interleaved, row } from '../support/rounds.js';

const ROUNDS = { rounds: 21 };

async function timed(work) {
  const since = performance.now();
  await work();
  return performance.now() - since;
}

export async function start(rig) {
  const old = release1(rig);
  if (!old) return [NO_RELEASE_1];
  const [repo, versions] = [rig.repository(), [CHECKOUT, old]];
  const beside = (measure) => interleaved(versions.map(measure), ROUNDS);

  const command = (args) => (built) => {
    const env = { PATH: process.env.PATH, HOME: rig.folder() };
    return () =>
      timed(() => execFileSync(process.execPath, [join(built, 'bin/muster.js'), ...args], { env, cwd: repo }));
  };
  const server = (read) => (built) => async () => {
    let muster;
    const ms = await timed(async () => {
      muster = await rig.muster({ repo, built });
    });
    const megabytes = muster.megabytes();
    await muster.stop();
    return read({ ms, megabytes });
  };
  const target = { atMost: 1 };
  return [
    row('--help, beside release 1', 'ms', ...(await beside(command(['--help']))), target),
    row('agent list, which opens the home', 'ms', ...(await beside(command(['agent', 'list']))), target),
    row('serve on a new home, until it is ready', 'ms', ...(await beside(server(({ ms }) => ms))), target),
    row('Its memory then', 'MB', ...(await beside(server(({ megabytes }) => megabytes))), target),
  ];
}
