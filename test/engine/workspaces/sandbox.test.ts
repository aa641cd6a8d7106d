import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/files.ts';
import { needs } from '../../support/needs.ts';
import { sandboxesIn } from '../../support/sandbox.ts';
import { createWorld } from '../../support/world.ts';

async function outputOf(world, run: string) {
  const { card } = await world.run({ tasks: [{ key: 'card', run, max_attempts: 1 }] });
  expect(card.error).toBeNull();
  return card.result;
}

test("commands cannot see the home, the user's files or their credentials, nor write outside", async () => {
  needs('bubblewrap');
  const world = await createWorld({ env: { ANTHROPIC_API_KEY: 'made-up', GITHUB_TOKEN: 'made-up' } });
  const { home, userHome, repo } = world;
  writeFiles(userHome, { '.ssh/id_rsa': 'made-up', 'diary.txt': 'made-up' });
  world.git('remote', 'add', 'origin', 'https://user:made-up@example.com/x.git');
  const hidden = [
    `${home}/config.json`,
    `${userHome}/.ssh/id_rsa`,
    '~/.ssh/id_rsa',
    `${userHome}/diary.txt`,
    `${repo}/.git/config`,
  ];
  const closed = [`${repo}/.git/objects/x`, '/usr/x', '/x'];
  const output = await outputOf(
    world,
    `set +e; for f in ${hidden.join(' ')}; do [ -e $f ] && echo "sees $f"; done
     for f in ${closed.join(' ')}; do touch $f 2>/dev/null && echo "wrote $f"; done
     touch ${repo}/planted 2>/dev/null
     { env; cat /proc/*/environ; git remote -v; } 2>/dev/null | grep -a 'made[-]up'; echo end`,
  );
  expect(output).toBe('end');
  expect(existsSync(join(repo, 'planted'))).toBe(false);
});

test('registry and proxy settings come along without their tokens', async () => {
  needs('bubblewrap');
  const world = await createWorld({ env: { HTTPS_PROXY: 'http://user:made-up@proxy.example:3128' } });
  writeFiles(world.userHome, {
    '.npmrc': '\ufeffregistry=https://npm.example/\r\n//npm.example/:_authToken=made-up\r\n',
    '.config/pip/pip.conf': '[global]\nindex-url = https://user:made-up@pip.example/simple\n',
    '.cargo/config.toml': '[registries.own]\nindex = "sparse+https://cargo.example/"\ntoken = "made-up"\n',
  });
  const output = await outputOf(world, 'echo $HTTPS_PROXY; cd; cat .npmrc .config/pip/pip.conf .cargo/config.toml');
  for (const address of ['http://proxy.example:3128', 'npm.example', 'https://pip.example/simple', 'cargo.example']) {
    expect(output).toContain(address);
  }
  expect(output).not.toContain('made-up');
});

test('users can add paths and variables', async () => {
  needs('bubblewrap');
  const world = await createWorld({ env: { WANTED: 'passed' } });
  writeFiles(world.userHome, { 'data/in.txt': 'read', 'out/.keep': '' });
  world.configure({
    commands: { read_paths: '~/data', write_paths: ['~/out'], pass_env: ['WANTED'], env: { SET: 'set' } },
  });
  await outputOf(world, '! touch ~/data/x 2>/dev/null && echo $(cat ~/data/in.txt) $WANTED $SET > ~/out/out.txt');
  expect(readFileSync(join(world.userHome, 'out/out.txt'), 'utf8')).toBe('read passed set\n');
});

test.each([
  [true, 'reached'],
  [false, 'cut off'],
])('with network %s, a server outside is %s', async (network, expected) => {
  needs('bubblewrap');
  const world = await createWorld({ config: { commands: { network } } });
  const { port } = new URL(world.model.url);
  expect(await outputOf(world, `(: <>/dev/tcp/127.0.0.1/${port}) 2>/dev/null && echo reached || echo cut off`)).toBe(
    expected,
  );
});

test('each run has its own /tmp and port, and the board has one cache', async () => {
  needs('bubblewrap');
  const world = await createWorld();
  const { a, b } = await world.run({
    tasks: [
      { key: 'a', run: 'touch /tmp/mine ~/.cache/kept; echo $MUSTER_PORT' },
      { key: 'b', after: 'a', run: '[ ! -e /tmp/mine ] && [ -e ~/.cache/kept ] && echo $MUSTER_PORT', max_attempts: 1 },
    ],
  });
  expect([a.result, b.result]).toEqual([expect.stringMatching(/^\d+$/), expect.stringMatching(/^\d+$/)]);
  expect(a.result).not.toBe(b.result);
});

test.each([
  ['required', 'CI GRADLE_USER_HOME HOME MUSTER_PORT MUSTER_PROCESS_TAG PATH TMPDIR'],
  ['off', 'CI GIT_EDITOR HOME MUSTER_PORT MUSTER_PROCESS_TAG PATH TMPDIR'],
])('with the sandbox %s, commands get only %s', async (sandbox, names) => {
  const world = await createWorld({ config: { sandbox }, env: { NO_COLOR: '1', TERM: 'xterm', PORT: '3000' } });
  const list = "env | cut -d= -f1 | grep -vxE '_|(OLD)?PWD|SHLVL' | LC_ALL=C sort | xargs";
  expect(await outputOf(world, list)).toBe(names);
});

test('only a command that spells out $PORT gets it, and a setting comes first', async () => {
  const world = await createWorld();
  const run = await sandboxesIn(world);
  for (const word of ['$PORT', `\${PORT:-1}`])
    expect((await run(`echo ${word} $(printenv PORT) $MUSTER_PORT`)).output).toMatch(/^(\d+) \1 \1$/);
  expect((await run('echo $PORTAL$MUSTER_PORT; printenv PORT')).output).toMatch(/^\d+$/);
  world.configure({ commands: { env: { PORT: '3000' } } });
  expect((await run('echo $PORT')).output).toBe('3000');
});

test.each(['required', 'off'])('git waits for nobody and colours are removed, with the sandbox %s', async (sandbox) => {
  const world = await createWorld({ config: { sandbox } });
  const settings = '[core]\neditor = "sleep 600 #"\npager = sleep 600\n[user]\nname = Ada\nemail = ada@example.com\n';
  writeFiles(world.userHome, { '.gitconfig': settings });
  const output = await outputOf(
    world,
    `cd $(mktemp -d) && git init -q && git commit -q --allow-empty -m One && git commit -q --allow-empty --amend
     printf 'url=https://own.example\n' | git credential fill 2>/dev/null || git log --color --format='%Cred%an%Creset'`,
  );
  expect(output).toBe('Ada');
});

test("a folder of the user's under ~/.cache is seen beside the board's cache", async () => {
  needs('bubblewrap');
  const world = await createWorld({ config: { commands: { write_paths: ['~/.cache/browsers'] } } });
  writeFiles(world.userHome, { '.cache/browsers/one': 'mine' });
  const run = await sandboxesIn(world);
  expect((await run('cat ~/.cache/browsers/one; touch ~/.cache/pip/kept')).output).toBe('mine');
  world.configure({ commands: {} });
  expect((await run('ls ~/.cache/pip; [ ! -e ~/.cache/browsers ]')).output).toBe('kept');
});

test('a login is kept only as a reference to a variable that the sandbox has', async () => {
  needs('bubblewrap');
  const world = await createWorld({ env: { ONE: 'made-up-1', TWO: 'made-up-2', OTHER: 'made-up-3' } });
  const lines = [
    `//a.example/:_authToken=\${ONE:-made-up-0}`,
    '//b.example/:_authToken=made-up-2',
    `//c.example/:_authToken=\${OTHER}`,
    '//d.example/:_authToken=made-up-3',
    `@e:registry=\${OTHER}`,
  ];
  writeFiles(world.userHome, { '.npmrc': lines.join('\n') });
  const run = await sandboxesIn(world);
  const given = await run('cat ~/.npmrc; echo "//f.example/:_authToken=$ONE" >>~/.npmrc', {
    variables: ['ONE', 'TWO'],
  });
  expect(given.output).toBe(`//a.example/:_authToken=\${ONE}\n//b.example/:_authToken=\${TWO}`);
  expect(spawnSync('grep', ['-r', 'made-up', world.home]).status).toBe(1);
  expect((await run('cat ~/.npmrc 2>/dev/null; echo $ONE$TWO')).output).toBe('');

  world.configure({ commands: { pass_env: ['TWO'] } });
  expect((await run('cat ~/.npmrc')).output).toBe(`//b.example/:_authToken=\${TWO}`);
});

test("a toolchain under the user's home works, and the token beside it stays hidden", async () => {
  needs('bubblewrap');
  const world = await createWorld();
  const prefix = join(world.userHome, '.cargo');
  writeFiles(prefix, {
    'bin/tool': '#!/bin/sh\ncat "$(dirname "$0")/../lib/data"',
    'lib/data': 'works',
    'credentials.toml': '',
  });
  chmodSync(join(prefix, 'bin/tool'), 0o755);
  world.env.PATH = `${prefix}/bin:${process.env.PATH}`;
  expect(await outputOf(world, `[ ! -e ${prefix}/credentials.toml ] && tool`)).toBe('works');
});

test('without bubblewrap, "auto" goes on with a warning and "required" refuses', async () => {
  needs('bubblewrap');
  const world = await createWorld();
  const bin = join(world.root, 'bin');
  writeFiles(bin, {});
  for (const program of ['git', 'bash', 'grep', 'cut']) {
    symlinkSync(execFileSync('which', [program], { encoding: 'utf8' }).trim(), join(bin, program));
  }
  world.env.PATH = bin;
  const file = world.planFile({ tasks: [{ key: 'card', run: 'echo ran', checks: [':'] }] });
  expect(await world.cli('run', file)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('install bubblewrap'),
  });

  world.configure({ sandbox: 'auto' });
  const { code, stderr, json } = await world.cli('run', file, '--json');
  expect(code).toBe(0);
  expect(stderr).toContain('No sandbox');
  expect(json.tasks[0].verification.sandbox).toBe(false);
});
