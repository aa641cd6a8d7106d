// A small project for each package manager, and a user who has it installed. `bash .ci/run toolchains` provides them.
import { exec } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { TestRunner } from 'vitest';
import { writeFiles } from '../support/files.ts';
import { needs } from '../support/needs.ts';
import { createWorld } from '../support/world.ts';

export const manifest = (more = {}) =>
  JSON.stringify({
    name: 'app',
    version: '1.0.0',
    license: 'MIT',
    scripts: { test: 'node test.js' },
    dependencies: { '@own/answer': '1.0.0' },
    ...more,
  });

const node = {
  kind: 'npm',
  files: {
    'package.json': manifest(),
    'test.js': "require('assert').equal(require('@own/answer'), 42);",
    '.gitignore': 'node_modules\n.pnp.*\n.yarn/install-state.gz\n',
  },
  settings: (url: string) => ({ '.npmrc': `registry=${url}\n` }),
};
const pnpm = { ...node, lock: 'pnpm install', install: 'pnpm install --frozen-lockfile', check: 'pnpm test' };
const python = {
  kind: 'python',
  files: {
    'pyproject.toml': '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["answer"]\n',
    'test.py': 'import answer\nassert answer.value == 42\n',
    '.gitignore': '.venv\n',
  },
};
const pipInstall = 'python3 -m venv .venv && .venv/bin/pip install --disable-pip-version-check answer';

/** `lock` is what the user ran before, in their own home, and `settings` are the files there that name their registry. */
export const projects = {
  npm: { ...node, lock: 'npm install', install: 'npm ci', check: 'npm test' },
  'pnpm-10': pnpm,
  'pnpm-11': pnpm,
  'pnpm-12': pnpm,
  'yarn-classic': {
    ...node,
    settings: (url: string) => ({ '.yarnrc': `# yarn lockfile v1\n\nregistry "${url}"\n` }),
    lock: 'yarn install',
    install: 'yarn install --frozen-lockfile',
    check: 'yarn test',
  },
  'yarn-berry': {
    ...node,
    settings: (url: string) => ({
      '.yarnrc.yml': `npmRegistryServer: "${url}"\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n`,
    }),
    lock: 'yarn install',
    install: 'yarn install --immutable',
    check: 'yarn test',
  },
  bun: {
    ...node,
    settings: (url: string) => ({ '.bunfig.toml': `[install]\nregistry = "${url}"\n` }),
    lock: 'bun install',
    install: 'bun install --frozen-lockfile',
    check: 'bun run test',
  },
  pip: {
    ...python,
    settings: (url: string) => ({ '.config/pip/pip.conf': `[global]\nindex-url = ${url}\ntrusted-host = 127.0.0.1\n` }),
    lock: pipInstall,
    install: pipInstall,
    check: '.venv/bin/python test.py',
  },
  uv: {
    ...python,
    settings: (url: string) => ({ '.config/uv/uv.toml': `[[index]]\nname = "own"\nurl = "${url}"\ndefault = true\n` }),
    lock: 'uv sync && uv tool install answer',
    install: 'uv sync --locked',
    check: 'uv run test.py && uvx answer',
  },
  cargo: {
    kind: 'cargo',
    files: {
      'Cargo.toml':
        '[package]\nname = "app"\nedition = "2021"\nversion = "1.0.0"\n[dependencies]\nanswer = { version = "1", registry = "own" }\n',
      'src/lib.rs': '#[test]\nfn answers() { assert_eq!(answer::VALUE, 42); }\n',
      '.gitignore': 'target\n',
    },
    settings: (url: string) => ({ '.cargo/config.toml': `[registries.own]\nindex = "sparse+${url}"\n` }),
    lock: 'cargo fetch',
    install: 'cargo fetch --locked',
    check: 'cargo test --lib',
  },
  go: {
    kind: 'go',
    files: {
      'go.mod': 'module app\n\ngo 1.20\n\nrequire own.example/answer v1.0.0\n',
      'main.go': 'package main\n\nimport "own.example/answer"\n\nfunc main() { println(answer.Value) }\n',
      'main_test.go':
        'package main\n\nimport ("testing"; "own.example/answer")\n\nfunc TestAnswer(t *testing.T) { if answer.Value != 42 { t.Fail() } }\n',
    },
    // Only root could otherwise remove the test's folder.
    settings: (url: string) => ({ '.config/go/env': `GOPROXY=${url}\nGONOSUMDB=own.example\nGOFLAGS=-modcacherw\n` }),
    lock: 'go mod tidy',
    install: 'go mod download',
    check: 'go test -vet=off ./...',
  },
};

export function toolchain(name: string): string {
  const { TOOLCHAINS, CI } = process.env;
  const remedy = 'TOOLCHAINS is not set. Run: bash .ci/run toolchains';
  if (!TOOLCHAINS && CI) throw new Error(remedy);
  return TOOLCHAINS ? join(TOOLCHAINS, name) : TestRunner.getCurrentTest().context.skip(remedy);
}

/** Its user has that package manager on their PATH, and `settings` in their home. */
export async function worldWith(name: string, files: object, settings: object) {
  needs('bubblewrap');
  const { PATH, HOME, PYENV_ROOT, RUSTUP_HOME = join(HOME, '.rustup') } = process.env;
  const env = { PATH: `${toolchain(name)}/bin:${toolchain('common')}/bin:${PATH}`, PYENV_ROOT, RUSTUP_HOME };
  const world = await createWorld({ files, env });
  writeFiles(world.userHome, settings);
  return Object.assign(world, {
    /** Runs a command as the user does, outside Muster, and commits what it leaves. */
    async asUser(command: string, variables = {}) {
      // For root, yarn would otherwise keep its cache outside the home.
      const env = { ...world.env, XDG_CACHE_HOME: join(world.userHome, '.cache'), ...variables };
      await promisify(exec)(command, { cwd: world.repo, env }).catch((error) => {
        throw new Error(`${error.message}\n${error.stdout}`);
      });
      world.commit({});
    },
  });
}
