// The board that Muster proposes for a folder.
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { withBomAndCrlf } from '../../support/files.ts';
import { startCli } from '../../support/processes.ts';
import { createWorld } from '../../support/world.ts';

const json = JSON.stringify;
const manifest = (more = {}) => json({ scripts: { test: 'vitest' }, devDependencies: { vitest: '*' }, ...more });
const npm = { 'package.json': manifest(), 'package-lock.json': '' };
const pnpm = { 'package.json': manifest(), 'pnpm-lock.yaml': '' };
const PNPM_INSTALL = 'pnpm install --frozen-lockfile';
const inVenv = (...installs: string[]) =>
  ['python3 -m venv .venv', ...installs.map((what) => `.venv/bin/pip install ${what}`)].join('\n');

/** A bare text is a step's command. */
const job = (steps: (string | object)[], more = {}) => ({
  steps: steps.map((step) => (typeof step === 'string' ? { run: step } : step)),
  ...more,
});
const CI = '.github/workflows/ci.yml';
const workflow = (jobs: object) => stringify({ on: 'push', jobs });

async function proposalIn(world, folder = '.') {
  const muster = await world.open({ works: false, hasBoard: false });
  return (await muster.call('suggestBoard', { query: { folder: join(world.repo, folder) } })).suggestion;
}
const proposalFor = async (files: object, folder?: string) => proposalIn(await createWorld({ files }), folder);

describe('the recipe', () => {
  test.each([
    ['npm', npm, 'npm ci', 'npm test'],
    ['pnpm, BOM and CRLF', { ...pnpm, 'package.json': withBomAndCrlf(`${manifest()}\n`) }, PNPM_INSTALL, 'pnpm test'],
    ['nothing to install', { 'package.json': json({ scripts: { test: 'node --test' } }) }, null, 'npm test'],
    [
      'yarn classic',
      { 'package.json': manifest(), 'yarn.lock': '# v1' },
      'yarn install --frozen-lockfile',
      'yarn test',
    ],
    [
      'yarn berry',
      { 'package.json': manifest(), 'yarn.lock': '#\n__metadata:\n' },
      'yarn install --immutable',
      'yarn test',
    ],
    [
      'packageManager, over a stale lockfile',
      { ...pnpm, 'package.json': manifest({ packageManager: 'yarn@4.1.0+sha512.ab' }), 'yarn.lock': '' },
      'yarn install --immutable',
      'yarn test',
    ],
    [
      'packageManager, with no lockfile',
      { 'package.json': manifest({ packageManager: 'pnpm@9.0.0' }) },
      'pnpm install',
      'pnpm test',
    ],
    ['bun', { 'package.json': manifest(), 'bun.lock': '' }, 'bun install --frozen-lockfile', 'bun run test'],
    ['a package that make tests', { ...npm, 'package.json': '{}', Makefile: 'test:\n' }, 'npm ci', 'make test'],
    [
      "cargo, beside npm's placeholder",
      { 'package.json': json({ scripts: { test: 'echo "Error: no test specified" && exit 1' } }), 'Cargo.toml': '' },
      null,
      'cargo test',
    ],
    ['go', { 'go.mod': '' }, null, 'go test ./...'],
    ['a go workspace', { 'go.work': 'go 1.22\nuse (\n\t./a\n\t./b // old\n)\n' }, null, 'go test ./a/... ./b/...'],
    [
      'uv, beside a broken package.json',
      { 'package.json': '{', 'pyproject.toml': '[dependency-groups]\ndev = ["pytest"]', 'uv.lock': '' },
      'uv sync',
      'uv run pytest',
    ],
    [
      'uv, with pytest in a group that it leaves out',
      { 'pyproject.toml': '[dependency-groups]\nbench = ["pytest-benchmark"]\ntests = ["pytest>8"]', 'uv.lock': '' },
      'uv sync --group tests',
      'uv run --group tests pytest',
    ],
    ['uv, with no pytest', { 'pyproject.toml': '', 'uv.lock': '' }, 'uv sync', 'uv run --with pytest pytest'],
    ['poetry', { 'pyproject.toml': '', 'poetry.lock': '' }, 'poetry install', 'poetry run pytest'],
    [
      'pip, with an extra',
      { 'pyproject.toml': '[project.optional-dependencies]\ntests = ["pytest"]' },
      inVenv("-e '.[tests]' pytest"),
      '.venv/bin/python -m pytest',
    ],
    [
      'pip, with no package',
      { 'pyproject.toml': '[tool.ruff]', 'requirements.txt': '', 'requirements-dev.txt': '' },
      inVenv('-r requirements-dev.txt -r requirements.txt pytest'),
      '.venv/bin/python -m pytest',
    ],
    [
      'unittest',
      { 'setup.py': '', 'tox.ini': 'commands = python -m unittest' },
      inVenv('-e .'),
      '.venv/bin/python -m unittest',
    ],
    ['make', { makefile: withBomAndCrlf('test: all\n\ttrue\n') }, null, 'make test'],
    ['no project', { 'README.md': '' }, null, undefined],
  ])('%s', async (_, files, setup, check) => {
    const world = await createWorld({ files });
    const checks = check ? [check] : [];
    expect(await proposalIn(world)).toEqual({
      name: 'repo',
      repo: world.repo,
      install: null,
      setup,
      checks,
      subfolder: null,
      merge: 'merge',
      ci_file: null,
    });
  });

  test('a lockfile that tasks will not have does not count, but before the first commit the folder does', async () => {
    const world = await createWorld({ files: { ...npm, '.gitignore': 'package-lock.json' } });
    expect((await proposalIn(world)).setup).toBe('npm install');
    const fresh = await createWorld({ files: npm, isRepo: false });
    fresh.git('init', '--quiet');
    expect((await proposalIn(fresh)).setup).toBe('npm ci');
  });
});

describe('the CI file', () => {
  test('gives the build between the install and the tests, from the job that runs them', async () => {
    const files = {
      '.github/workflows/bundles.yml': workflow({ test: job(['pnpm install', 'pnpm build:umd', 'pnpm test:umd']) }),
      '.github/workflows/broken.yml': 'jobs: [',
      [CI]: withBomAndCrlf(
        workflow({
          lint: job(['pnpm install', 'pnpm build:types', 'pnpm lint']),
          unit: job([{ uses: 'actions/checkout@v4' }, PNPM_INSTALL, 'pnpm build', 'pnpm run test', 'pnpm build:min']),
        }),
      ),
    };
    expect(await proposalFor({ ...pnpm, ...files })).toMatchObject({
      setup: `${PNPM_INSTALL}\npnpm build`,
      checks: ['pnpm test'],
      merge: 'merge',
      ci_file: CI,
    });
  });

  test('gives nothing that is not a plain build for this machine', async () => {
    const steps = [
      'npm ci',
      `npm run build -- --target \${{ matrix.target }}`,
      'npm run build -- $TARGET',
      'npm run build > log',
      'sudo make build',
      'apt-get install build-essential',
      'docker build .',
      'make docker-build',
      'npm run build:deploy',
      'npm run build:docs',
      'npm publish ./build',
      'npm run lint',
      'cargo build',
      'if true; then\n  npm run build:maybe\nfi',
      'cd site && npm ci && npm run build',
      'cd /opt && make build',
      { run: 'npm run build', 'working-directory': 'elsewhere' },
      { run: 'npm run build:windows', if: "runner.os == 'Windows'" },
      { run: 'npm run build:signed', env: { KEY: `\${{ secrets.KEY }}` } },
      'npm test',
    ];
    const proposal = await proposalFor({ ...npm, 'site/package.json': '{}', [CI]: workflow({ test: job(steps) }) });
    expect(proposal).toMatchObject({ setup: 'npm ci', checks: ['npm test'], ci_file: null });
  });

  test.each([
    [
      'scripts of several lines',
      CI,
      {
        ...npm,
        'api/a': '',
        [CI]: workflow({ a: job(['npm ci && npx prisma generate # first\ncd api\nmake \\\n  gen', 'npm test']) }),
      },
      'npm ci\nnpx prisma generate\n(cd api && make gen)',
    ],
    [
      "an action of the project's own",
      CI,
      {
        ...npm,
        'tools/action.yml': stringify({ runs: job(['npm ci', 'npm run build']) }),
        [CI]: workflow({ a: job([{ uses: './tools' }, 'npm test']) }),
      },
      'npm ci\nnpm run build',
    ],
    [
      'a job that hands its build on',
      CI,
      {
        ...npm,
        [CI]: workflow({
          types: job(['npm run build:types']),
          build: job(['npm ci', 'npm run build', { uses: 'actions/upload-artifact@v4' }]),
          test: job(['npm ci', 'npm test'], { needs: ['types', 'build'] }),
        }),
      },
      'npm ci\nnpm run build',
    ],
    ...['.gitea/workflows/a.yml', '.forgejo/workflows/a.yaml'].map((file) => [
      file,
      file,
      { 'go.mod': '', [file]: workflow({ a: job(['go generate ./...', 'go build ./...', 'go test -race ./...']) }) },
      'go generate ./...',
    ]),
    [
      'GitLab',
      '.gitlab-ci.yml',
      {
        ...npm,
        '.gitlab-ci.yml': [
          '.node: {before_script: [npm ci]}',
          '.generate: &generate [npm run codegen]',
          'compile: {stage: build, extends: .node, script: npm run build, artifacts: {paths: [dist]}}',
          'unit: {extends: [.node], script: [*generate, npm test], rules: !reference [.node, rules]}',
        ].join('\n'),
      },
      'npm ci\nnpm run build\nnpm run codegen',
    ],
  ])('is followed through %s', async (_, ci_file, files, setup) => {
    expect(await proposalFor(files)).toMatchObject({ setup, ci_file });
  });
});

describe('a sub-folder', () => {
  const workspace = {
    ...pnpm,
    'pnpm-workspace.yaml': stringify({ packages: ['./apps/*/', '!apps/old'] }),
    'apps/web/package.json': manifest(),
    'apps/web/src/package.json': json({ type: 'module' }),
    'apps/plain/package.json': '{}',
    'apps/old/package.json': manifest(),
    'site/package.json': manifest(),
    'site/package-lock.json': '',
    'tool/go.mod': '',
    'docs/a.md': '',
    'pyproject.toml': '[tool.uv.workspace]\nmembers = ["api"]',
    'uv.lock': '',
    'api/pyproject.toml': '[dependency-groups]\ndev = ["pytest"]',
  };

  test.each([
    ['apps/web', PNPM_INSTALL, 'cd apps/web && pnpm test'],
    ['apps/web/src', PNPM_INSTALL, 'cd apps/web && pnpm test'],
    ['apps/plain', PNPM_INSTALL, 'pnpm test'],
    ['apps/old', 'cd apps/old && npm install', 'cd apps/old && npm test'],
    ['site', 'cd site && npm ci', 'cd site && npm test'],
    ['tool', null, 'cd tool && go test ./...'],
    ['api', 'cd api && uv sync', 'cd api && uv run pytest'],
    ['docs', PNPM_INSTALL, 'pnpm test'],
  ])('%s is named, and gets its own install and tests', async (subfolder, setup, check) => {
    const world = await createWorld({ files: workspace });
    expect(await proposalIn(world, subfolder)).toMatchObject({ repo: world.repo, subfolder, setup, checks: [check] });
  });

  test("gets the build of its own job, and not its neighbour's", async () => {
    const jobOf = (name: string) => job([PNPM_INSTALL, `pnpm --filter ${name} build`, `pnpm --filter ${name} test`]);
    const files = { ...workspace, [CI]: workflow({ plain: jobOf('plain'), web: jobOf('web') }) };
    expect((await proposalFor(files, 'apps/web')).setup).toBe(`${PNPM_INSTALL}\npnpm --filter web build`);
  });

  test.each([
    ['apps/web', false],
    ["-my app's $HOME!", false],
    ["-my app's $HOME!", true],
  ])('`muster serve` in %s proposes a board whose commands pass (split: %s)', async (subfolder, split) => {
    const steps = ['npm ci', 'npm run generate', 'npm run build', 'npm test'];
    const scripts = { generate: 'echo made > made', build: 'cp made built', test: 'grep made built' };
    const files = {
      '.gitignore': 'made\nbuilt\nnode_modules\n',
      [CI]: workflow({ a: job(steps, { defaults: { run: { 'working-directory': subfolder } } }) }),
      [`${subfolder}/package.json`]: json({ scripts }),
      [`${subfolder}/package-lock.json`]: json({ lockfileVersion: 3, packages: { '': {} } }),
      [`${subfolder}/.npmrc`]: 'offline=true\naudit=false\nupdate-notifier=false\n',
      [`${subfolder}/AGENTS.md`]: 'Mind the web.',
    };
    const world = await createWorld({ files });
    world.start = (...args) => startCli(args, { env: world.env, cwd: join(world.repo, subfolder) });
    const { client } = await world.serve();
    const { ci_file, ...body } = (await client.call('suggestBoard', { query: { split } })).suggestion;
    expect([body.subfolder, ci_file, !!body.install]).toEqual([subfolder, CI, split]);

    const board = await client.call('createBoard', { body });
    const { id } = await client.call('createTask', { id: board.id, body: { title: 'card' } });
    await client.call('start', { id, body: {} });
    await expect
      .poll(() => client.call('getTask', { id }))
      .toMatchObject({ status: 'completed', checks: [{ shell: body.checks[0] }] });
    expect(world.model.requests[0].system).toContain('Mind the web.');
  });
});
