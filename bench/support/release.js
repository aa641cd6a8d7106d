import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CHECKOUT } from './rig.js';

const COMMIT = '8e314bc4525b579ad6111d96e17e22a5b1bcddaa';

export const NO_RELEASE_1 =
  `Release 1 was not run: this copy lacks commit ${COMMIT.slice(0, 7)}. ` +
  'In a shallow clone, run `git fetch --unshallow`. Or set RELEASE_1 to the folder of a built copy.';

/** The folder of release 1, built here unless RELEASE_1 names one. Null if the history does not have it. */
export function release1(rig) {
  const named = process.env.RELEASE_1;
  if (named) {
    if (existsSync(join(named, 'dist/cli/main.js'))) return resolve(named);
    throw new Error(`RELEASE_1 names ${named}, which is not a built copy of Muster.`);
  }
  if (spawnSync('git', ['cat-file', '-e', COMMIT], { cwd: CHECKOUT }).status !== 0) return null;
  const [cwd, archive] = [rig.folder(), join(rig.folder(), 'release.tar')];
  execFileSync('git', ['archive', '--output', archive, COMMIT], { cwd: CHECKOUT });
  execFileSync('tar', ['-xf', archive], { cwd });
  execFileSync(process.execPath, ['scripts/ready.js'], { cwd });
  return cwd;
}
