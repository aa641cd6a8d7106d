// What is committed, as a new user gets it: with an empty home, and outside the checkout.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/platform/package-info.ts';
import { temporaryFolder, writeFiles } from '../support/files.ts';

const timeout = 600_000;
const npmSetting = (name: string) => execFileSync('npm', ['config', 'get', name], { encoding: 'utf8' }).trim();

function machine() {
  const root = temporaryFolder();
  // Only the way to the registry is kept, and its downloads.
  const kept = Object.entries(process.env).filter(([name]) =>
    /^(PATH|TMPDIR|NODE_EXTRA_CA_CERTS|\w+_PROXY)$/i.test(name),
  );
  const env = {
    ...Object.fromEntries(kept),
    HOME: root,
    npm_config_userconfig: npmSetting('userconfig'),
    npm_config_registry: npmSetting('registry'),
    npm_config_cache: npmSetting('cache'),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
  };
  const run = async (script: string) => (await promisify(execFile)('bash', ['-ec', script], { cwd: root, env })).stdout;

  async function servesTheBoard(command: string) {
    const child = spawn('bash', ['-c', `${command} --no-open --port 0`], {
      cwd: root,
      env,
      detached: true,
      stdio: 'ignore',
    });
    onTestFinished(() => void process.kill(-child.pid, 'SIGKILL'));
    const file = join(root, '.muster/server.json');
    await expect.poll(() => existsSync(file) || child.exitCode, { timeout }).toBe(true);
    const { url } = JSON.parse(readFileSync(file, 'utf8'));
    const assets = (await (await fetch(url)).text()).match(/\/assets\/[^"]+/g);
    expect(assets.join()).toMatch(/\.js.*\.css/);
    for (const asset of assets) expect((await fetch(url + asset)).status).toBe(200);
  }

  async function works(muster: string) {
    await servesTheBoard(`${muster} serve`);
    const { tasks } = JSON.parse(await run(`${muster} demo --json`));
    expect(tasks.map(({ landed }) => landed)).toEqual([true, true, true, true]);
    expect(await run(`${muster} pipeline list`)).toContain('bug-fix');
  }
  return { root, run, servesTheBoard, works };
}

test('a fresh clone starts, and its tarball gives the command and a typed library', { timeout }, async () => {
  const [developer, user] = [machine(), machine()];
  await developer.run(`git clone -q ${packagePath('.')} clone`);
  await developer.servesTheBoard('cd clone && npm start --');
  expect(await developer.run('cd clone && git status --porcelain')).toBe('');
  await developer.run(`cd clone && npm pack --pack-destination ${user.root}`);

  writeFiles(user.root, { 'package.json': '{"type": "module"}' });
  await user.run('npm install --engine-strict ./muster-*.tgz');
  await user.works('node_modules/.bin/muster');
  const [, example] = /```ts\n(.*?)```/s.exec(readFileSync(packagePath('docs/api.md'), 'utf8'));
  writeFileSync(join(user.root, 'example.ts'), example);
  writeFileSync(join(user.root, 'wrong.ts'), example.replace('item.status', 'item.colour'));
  const types = `--types node --typeRoots ${packagePath('node_modules/@types')}`;
  const compile = (file: string) =>
    user.run(`${packagePath('node_modules/.bin/tsc')} --strict --module nodenext ${types} ${file}`);
  await expect(compile('wrong.ts')).rejects.toMatchObject({
    stdout: expect.stringContaining("'colour' does not exist"),
  });
  await compile('example.ts');
  expect(await user.run('node example.js')).toMatch(/^hello (ready|running)\n$/);
  expect(await user.run(`node -p "require('muster/plan.schema.json').title"`)).toBe('Muster plan\n');
});

test('a git address installs the command', { timeout }, async () => {
  const user = machine();
  await user.run(`npm install --global --install-links --prefix ./prefix git+file://${packagePath('.')}`);
  await user.works('prefix/bin/muster');
});
