// The real package managers in the sandbox, for a user whose home already holds their stores, caches and settings.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { manifest, projects, toolchain, worldWith } from './projects.ts';
import { npmPackage, startRegistry } from './registry.ts';

const listing = (folder: string) =>
  execFileSync('find', [folder, '-printf', '%p %s %T@\n'], { maxBuffer: 1e8 }).toString();

/** Works one task in a new workspace, with a new private home, and returns what was downloaded for it. */
async function downloadsOfTask(world, registry, { install, setup = undefined, check }, key: string) {
  registry.downloads.length = 0;
  const tasks = [
    {
      key,
      run: `${check} && git status --porcelain >/tmp/status && cat /tmp/status >${key}`,
      checks: [check],
      max_attempts: 1,
    },
  ];
  const { json } = await world.cli('run', world.planFile({ install, setup, tasks }, `${key}.yaml`), '--json');
  expect(json.tasks[0].error).toBeNull();
  expect(json.tasks[0]).toMatchObject({ status: 'completed', verification: { sandbox: true } });
  // A check that passed only in the task's own folder would show here.
  expect(json.tasks[0].verification.caveats.map(({ kind }) => kind)).not.toContain('uncommitted_files');
  // A store in the project would show here.
  expect(world.fileOf(json.tasks[0], key)).toBe('');
  return [...new Set(registry.downloads)];
}

test.each(Object.entries(projects))('%s installs and tests, and a board downloads once', async (name, project) => {
  const registry = await startRegistry(project.kind);
  const world = await worldWith(name, project.files, project.settings(registry.url));
  await world.asUser(project.lock);
  const home = listing(world.userHome);

  expect(await downloadsOfTask(world, registry, project, 'first')).toEqual([expect.stringContaining('answer')]);
  expect(await downloadsOfTask(world, registry, project, 'second')).toEqual([]);
  // As a set-up it runs again, and has only the package cache to go by.
  const eachTime = { install: undefined, setup: project.install, check: project.check };
  expect(await downloadsOfTask(world, registry, eachTime, 'third')).toEqual([]);
  expect(listing(world.userHome)).toBe(home);
});

test.each(Object.entries(projects).filter(([, { kind }]) => kind === 'npm'))(
  'the proposal for %s installs once, and passes its trial',
  async (name, project) => {
    const registry = await startRegistry('npm');
    const world = await worldWith(name, project.files, project.settings(registry.url));
    await world.asUser(project.lock);
    expect((await world.cli('doctor', '--project', '--json')).json).toMatchObject({
      tried: { install: project.install, setup: null },
      trial: { status: 'passed' },
    });
  },
);

test('corepack fetches the pnpm that a project names, once for a board', async () => {
  const project = projects['pnpm-10'];
  const registry = await startRegistry('npm');
  const installed = join(toolchain('pnpm-10'), 'lib/node_modules/pnpm');
  const { version } = (await import(join(installed, 'package.json'))).default;
  const pack = ['-c', '--use-compress-program=gzip -1', '--transform=s,^\\.,package,', '.'];
  Object.assign(
    registry.pages,
    npmPackage(registry.origin, 'pnpm', version, execFileSync('tar', pack, { cwd: installed, maxBuffer: 1e8 })),
  );
  const files = { ...project.files, 'package.json': manifest({ packageManager: `pnpm@${version}` }) };
  const world = await worldWith('corepack', files, { ...project.settings(registry.url), 'bin/.keep': '' });
  // This registry signs nothing.
  Object.assign(world.env, { COREPACK_NPM_REGISTRY: registry.url.slice(0, -1), COREPACK_INTEGRITY_KEYS: '0' });
  world.env.PATH = `${world.userHome}/bin:${world.env.PATH}`;
  await world.asUser('corepack enable --install-directory ~/bin && pnpm install');

  expect(await downloadsOfTask(world, registry, project, 'first')).toEqual([
    `/npm/pnpm/-/pnpm-${version}.tgz`,
    '/npm/@own/answer/-/answer-1.0.0.tgz',
  ]);
  expect(await downloadsOfTask(world, registry, project, 'second')).toEqual([]);
});

test('a yarn project that commits its cache needs no download', async () => {
  const { files, settings, check } = projects['yarn-berry'];
  const registry = await startRegistry('npm');
  const own = { '.yarnrc.yml': 'enableGlobalCache: false\n', '.gitignore': '.yarn/install-state.gz\n' };
  const world = await worldWith('yarn-berry', { ...files, ...own }, settings(registry.url));
  await world.asUser('yarn install');
  const install = 'yarn install --immutable --immutable-cache';
  expect(await downloadsOfTask(world, registry, { install, check }, 'only')).toEqual([]);
});
