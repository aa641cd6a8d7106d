// The programs that some tests need. As root on Debian they are installed. Otherwise those tests are skipped, except in CI.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { findProgram } from '../../src/platform/shell/programs.ts';
import { probeSandbox } from '../../src/platform/shell/sandbox.ts';

const POSTGRES = '/usr/lib/postgresql';

/** The headless shell comes first, since the tests take half as long in it. */
export const chromiumPath = () =>
  process.env.CHROMIUM ??
  ['chromium-headless-shell', 'chromium', 'google-chrome'].map((name) => findProgram(name, process.env)).find(Boolean);

const programs = {
  bubblewrap: { packages: 'bubblewrap', isThere: async () => (await probeSandbox(process.env)).kind === 'bubblewrap' },
  Chromium: { packages: 'chromium-headless-shell fonts-noto-cjk', isThere: chromiumPath },
  'git-lfs': { packages: 'git-lfs', isThere: () => findProgram('git-lfs', process.env) },
  PostgreSQL: {
    packages: 'postgresql',
    isThere: () =>
      existsSync(POSTGRES) && readdirSync(POSTGRES).some((version) => existsSync(`${POSTGRES}/${version}/bin/initdb`)),
  },
};

export const remedyFor = (name: string) =>
  `${name} is missing or cannot start. Install it: sudo apt install ${programs[name].packages}`;

/** Returns whether the program is there in the end. */
export async function provide(name: keyof typeof programs): Promise<boolean> {
  const { packages, isThere } = programs[name];
  if (!(await isThere()) && process.getuid?.() === 0 && existsSync('/etc/debian_version')) {
    console.error(`Installing ${packages}…`);
    const script = `apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ${packages}`;
    execFileSync('sh', ['-c', script], { stdio: ['ignore', 'ignore', 'inherit'] });
  }
  if (await isThere()) return true;
  if (process.env.CI) throw new Error(`In CI no test is skipped. ${remedyFor(name)}`);
  return false;
}
