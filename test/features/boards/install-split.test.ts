// Which part of a set-up may run once: in a proposal, and as an offer to a board that has no install.
import { describe, expect, test } from 'vitest';
import { createWorld } from '../../support/world.ts';

const json = JSON.stringify;
const manifest = (scripts = {}, more = {}) => json({ scripts: { test: 'vitest', ...scripts }, ...more });
const npm = (scripts = {}, more = {}) => ({ 'package.json': manifest(scripts, more), 'package-lock.json': '' });
const members = (scripts: object) => ({
  'package.json': manifest({}, { workspaces: ['packages/*'] }),
  'packages/a/package.json': manifest(scripts),
  'examples/package.json': manifest({ postinstall: 'make' }),
});
const backend = (name: string) => ({ 'pyproject.toml': `[build-system]\nbuild-backend = "${name}"` });
const VENV = 'python3 -m venv .venv';

async function proposalsFor(files: object) {
  const world = await createWorld({ files });
  const muster = await world.open({ works: false, hasBoard: false });
  const ask = async (split?: boolean) =>
    (await muster.call('suggestBoard', { query: { folder: world.repo, split } })).suggestion;
  return { muster, whole: await ask(), split: await ask(true) };
}

describe('the proposal', () => {
  test.each([
    ['npm', npm(), 'npm ci', null],
    [
      'scripts that build nothing',
      npm({ prepare: 'is-ci || husky', preinstall: 'npx only-allow npm' }),
      'npm ci',
      null,
    ],

    ['scripts that are turned off', { ...npm({ prepare: 'tsc' }), '.npmrc': 'ignore-scripts=true' }, 'npm ci', null],
    [
      "a build in the CI's job",
      { ...npm(), '.gitlab-ci.yml': 'a: {script: [npm ci, npm run build, npm test]}' },
      'npm ci',
      'npm run build',
    ],
    ['members that build nothing', { ...members({}), 'package-lock.json': '' }, 'npm ci', null],

    [
      'yarn berry, which runs no prepare',
      { 'package.json': manifest({ prepare: 'tsc' }), 'yarn.lock': '__metadata:' },
      'yarn install --immutable',
      null,
    ],
    ['uv', { ...backend('hatchling.build'), 'uv.lock': 'source = { editable = "." }' }, 'uv sync', null],
    ['poetry', { 'pyproject.toml': '', 'poetry.lock': '' }, 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install', null],
    [
      'pip',
      {
        'setup.py': '',
        'requirements.txt': '-r requirements/base.txt\na>=1 ; os_name != "nt"',
        'requirements/base.txt': 'b # ./c',
      },
      `${VENV}\n.venv/bin/pip install -r requirements.txt -e . pytest`,
      null,
    ],
    ['mix', { 'mix.exs': '' }, 'mix deps.get', null],
  ])('is split for %s', async (_, files, install, setup) => {
    expect((await proposalsFor(files)).split).toMatchObject({ install, setup });
  });

  test.each([
    ['a script that builds', npm({ prepare: 'husky && tsc' })],
    ["pnpm's members that build", { ...members({ prepare: 'tsc' }), 'pnpm-lock.yaml': '' }],
    ["yarn's members that build", { ...members({ postinstall: 'tsc' }), 'yarn.lock': '' }],
    ['a build before the install', npm({ preinstall: 'node gen.js' })],
    ['a native addon', { ...npm(), 'binding.gyp': '' }],
    ['patch-package', npm({ postinstall: 'patch-package' })],
    ['a dependency that is copied from the project', npm({}, { dependencies: { a: 'file:./a' } })],
    ["Prisma's client", npm({}, { dependencies: { '@prisma/client': '6' } })],
    ['a C extension', { 'setup.py': 'setup(ext_modules=[])' }],
    ['a Rust extension', { ...backend('maturin'), 'uv.lock': '' }],
    [
      "a uv member's extension",
      { 'pyproject.toml': '', 'a/setup.py': 'cythonize()', 'uv.lock': 'source = { editable = "a" }' },
    ],
    ['a build hook', { 'pyproject.toml': '[tool.hatch.build.hooks.custom]', 'uv.lock': '' }],
    ['a package that pip copies', { 'requirements.txt': './lib' }],
    ['requirements in a file of another name', { 'requirements.txt': '-r deps.txt', 'deps.txt': '' }],
    [
      'a Poetry that is told to keep out of the project',
      { 'pyproject.toml': '', 'poetry.lock': '', 'poetry.toml': 'virtualenvs.in-project = false' },
    ],
  ])('stays a set-up for %s', async (_, files) => {
    const { whole, split } = await proposalsFor(files);
    expect(split).toEqual({ ...whole, install: null, setup: expect.any(String) });
  });

  test('is whole for a program that does not ask for the split, and either makes a board as it is', async () => {
    const { muster, whole, split } = await proposalsFor(npm());
    expect(await muster.call('createBoard', { body: whole })).toMatchObject({ install: null, setup: 'npm ci' });
    expect(await muster.call('createBoard', { body: split })).toMatchObject({
      install: 'npm ci',
      setup: null,
    });
  });
});

describe('a board', () => {
  async function offers() {
    const files = {
      ...npm(),
      'web/package.json': manifest({}),
      'requirements.txt': '',
      'setup.py': '',
    };
    const muster = await (await createWorld({ files })).open({ works: false });
    const { id } = muster.board;
    return async (body: object) => {
      await muster.call('changeBoard', { id, body });
      return (await muster.call('offerInstall', { id })).offer;
    };
  }

  test('is offered the install that its set-up begins with, and the rest keeps its meaning', async () => {
    const offerFor = await offers();
    const activate = '. .venv/bin/activate';
    for (const [replaces, install, setup] of [
      ['npm ci', 'npm ci', null],
      ['npm ci --no-audit && npm run build', 'npm ci --no-audit', 'npm run build'],
      [
        '# First\nHUSKY=0 npm ci && \\\n  make\n# Then\nmake "a && b"',
        '# First\nHUSKY=0 npm ci',
        'make\n# Then\nmake "a && b"',
      ],
      ['npm ci\na; b', 'npm ci', 'set -e\na; b'],
      ['npm ci\ncd web\nmake', 'npm ci', 'cd web\nmake'],
      ['cd web && npm i && make', 'cd web && npm i', 'cd web\nmake'],
      ['(cd web && npm i)\nnpm ci\nmake', '(cd web && npm i)\nnpm ci', 'make'],
      [`${VENV}\n${activate}\npip install -e .\nmake`, `${VENV}\n${activate}\npip install -e .`, `${activate}\nmake`],
      [
        `${VENV} && .venv/bin/pip install a && .venv/bin/pip install .`,
        `${VENV} && .venv/bin/pip install a`,
        '.venv/bin/pip install .',
      ],
    ])
      expect.soft(await offerFor({ setup: replaces })).toEqual({ install, setup, replaces });
  });

  test('is offered nothing that would be wrong', async () => {
    const offerFor = await offers();
    for (const setup of [
      null,
      'make\nnpm ci',
      'npm ci || npm install',
      'npm ci && make || true',
      'npm ci &',
      'npm ci $FLAGS',
      'npm ci > log',
      'npm install --global a',
      'npm ci --prefix=web',
      'cd .. && npm ci',
      'cd missing && npm ci',
      '(cd web && npm i && make)',
      'export A=1\nnpm ci',
      'pip install -r requirements.txt',
      `${VENV}\npip install -r requirements.txt`,
      `${VENV}\n.venv/bin/pip install -U pip\n.venv/bin/pip install .`,
    ])
      expect.soft(await offerFor({ setup }), setup).toBeNull();
    expect(await offerFor({ setup: 'npm ci', copy: ['.npmrc'] })).toBeNull();
    expect(await offerFor({ copy: [], install: 'true' })).toBeNull();
  });
});
