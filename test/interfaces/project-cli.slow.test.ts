// A project from the terminal: its trial, its board, and landing what was shown.
import { chmodSync, existsSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../src/platform/package-info.ts';
import { writeFiles } from '../support/files.ts';
import { finish, gate, write } from '../support/model.ts';
import { processesWith, startCli } from '../support/processes.ts';
import { createWorld } from '../support/world.ts';

const nodeProject = (check: string, folder = '') => ({
  [`${folder}package.json`]: JSON.stringify({ scripts: { test: check } }),
  [`${folder}package-lock.json`]: '{"lockfileVersion": 3, "packages": {"": {}}}',
});
const cliIn = (world, cwd: string, ...args: string[]) => startCli(args, { env: world.env, cwd }).ended;
const count = (text: string, part: string) => text.split(part).length - 1;
const lastLine = (text: string) => text.trimEnd().split('\n').at(-1).trim();

test('a trial of the proposal fails with a remedy, is edited, and is saved only once it passes', async () => {
  const world = await createWorld({ files: nodeProject('cat ../../.env', 'apps/web/') });
  writeFiles(world.repo, { '.env': 'A=1\n' });
  const doctor = (...args) => cliIn(world, join(world.repo, 'apps/web'), 'doctor', '--project', ...args);
  const failed = await doctor('--save', '--check', 'printf "\\033[2J"; cat .env');
  expect(failed.code).toBe(1);
  expect(failed.stdout).not.toContain('\x1b');
  expect(failed.stdout).toMatch(/has no board, so this tries.*Sub-folder apps\/web.*✓ install .*npm ci.*\(\d/s);
  expect(failed.stdout).toMatch(/✗ check .*exit code 1.*│ cat: \.env.*\.env is missing.*Nothing was saved/s);
  expect(lastLine(failed.stdout)).toMatch(/^muster doctor --project --install '.*npm ci' --check '.*' --save$/);
  expect((await world.cli('status', '--json')).json.boards).toEqual([]);

  const { code, json } = await doctor('--copy', '.env', '--save', '--json');
  expect([code, json.trial.status, json.checks[0].name, json.next]).toEqual([0, 'passed', 'node', 'muster serve']);
  expect((await world.cli('board', 'show', '--json')).json).toMatchObject({
    ...json.tried,
    copy: ['.env'],
    subfolder: 'apps/web',
  });
});

test("a saved trial takes the history's style, and the board's checks can be given more time", async () => {
  const world = await createWorld({ files: nodeProject('true') });
  for (let number = 1; number <= 10; number++) world.git('commit', '--allow-empty', '-m', `Mend a fault (#${number})`);
  const set = async (...flags: string[]) => (await world.cli('board', 'set', '--json', ...flags)).json;
  expect((await world.cli('doctor', '--project', '--save')).stdout).toContain('Work lands by squash');
  expect(await set('--check-timeout', '1800')).toMatchObject({ merge: 'squash', checks: [{ timeout_seconds: 1800 }] });
  expect((await set('--no-check', '--check-timeout', '5')).error.message).toContain('no check to time');
});

test('a server that finds a "muster run" in its home says so', async () => {
  const world = await createWorld();
  writeFiles(world.root, { 'plan.yaml': 'tasks: [{key: a, run: sleep 600}]' });
  const run = world.start('run', join(world.root, 'plan.yaml'));
  await expect.poll(() => existsSync(join(world.home, 'server.json'))).toBe(true);
  const { code, stderr } = await world.cli('serve', '--no-open', '--port', '0');
  expect([code, stderr]).toEqual([1, expect.stringContaining('A "muster run" (pid')]);
  await run.kill('SIGINT');
});

test.each(['alone', 'with a server'])('Ctrl-C ends a trial %s, and leaves nothing', async (how) => {
  const world = await createWorld();
  if (how !== 'alone') await world.serve();
  const trial = world.start('doctor', '--project', '--check', `bash -c 'sleep 600; :' ${world.root}-"marker"`);
  await expect.poll(() => processesWith(`${world.root}-marker`)).not.toEqual([]);
  expect((await world.cli('status', '--json')).json.boards).toEqual([]);
  expect(await trial.kill('SIGINT')).toMatchObject({ code: 1, stdout: expect.stringContaining('Stopped.') });
  expect(processesWith(`${world.root}-marker`)).toEqual([]);
  const workspaces = join(world.home, 'workspaces');
  expect(existsSync(workspaces) ? readdirSync(workspaces) : []).toEqual([]);
  expect(count(world.git('worktree', 'list'), '\n')).toBe(0);
});

test('a trial that cannot start says why', async () => {
  const world = await createWorld();
  const refusal = (text: string) => ({ code: 2, stderr: expect.stringContaining(text) });
  expect(await world.cli('doctor', '--no-check')).toMatchObject(refusal('--no-check is for a trial'));
  expect(await world.cli('doctor', '--project', '--setup-env', 'A=b')).toMatchObject(refusal('--setup-env: Give'));
  expect(await world.cli('doctor', '--project')).toMatchObject(refusal('nothing to try'));
  expect(await world.cli('doctor', '--project', '--repo', world.userHome)).toMatchObject(refusal('no git repository'));
});

test('board set changes and empties settings, and finds the board of a moved folder', async () => {
  const [world, other] = [await createWorld(), await createWorld({ files: { other: '' } })];
  world.git('branch', 'next');
  await world.cli('run', world.planFile({ tasks: [{ key: 'a', run: 'touch a' }] }));
  await cliIn(world, other.repo, 'task', 'add', 'Idle');
  const set = async (flags: string) => (await world.cli('board', 'set', '--json', ...flags.split(' '))).json;
  expect(
    await set('--setup a --setup b --check c --setup-env T --copy .env --subfolder ./x/ --land auto --target next'),
  ).toMatchObject({ setup: 'a\nb', checks: [{ shell: 'c' }], setup_env: ['T'], subfolder: 'x', target: 'next' });
  const emptied = await set('--no-setup --no-check --no-setup-env --no-copy --no-subfolder');
  expect(emptied).toMatchObject({ setup: null, checks: [], setup_env: [], copy: [], subfolder: null, land: 'auto' });

  const [moved, otherMoved] = [`${world.repo}-moved`, `${other.repo}-moved`];
  renameSync(world.repo, moved);
  renameSync(other.repo, otherMoved);
  const moveTo = (folder: string) => cliIn(world, folder, 'board', 'set', '--repo', '.', '--json');
  expect((await cliIn(world, moved, 'task', 'list')).stderr).toContain('muster board set --repo .');
  expect((await cliIn(world, moved, 'board', 'show', '--board', emptied.id)).stdout).toContain('folder is missing');
  expect((await moveTo(otherMoved)).json.error.message).toContain('Add --board');
  expect((await moveTo(moved)).json).toMatchObject({ id: emptied.id, repo: moved, health: { folder_missing: false } });
  expect((await moveTo(otherMoved)).json.repo).toBe(otherMoved);
  expect((await cliIn(world, moved, 'status', '--json')).json.boards).toHaveLength(2);
});

test('a board is offered an install with the command to type, and its flags change only what they name', async () => {
  const world = await createWorld({ files: nodeProject('true') });
  const made = await world.cli('doctor', '--project', '--setup', 'npm ci', '--setup', 'touch built', '--save');
  const { id, install } = (await world.cli('board', 'show', '--json')).json;
  expect([made.code, install]).toEqual([0, null]);
  const command = `muster board set --board ${id} --install 'npm ci' --setup 'touch built'\n`;
  for (const { stdout } of [made, await world.cli('board', 'show')]) expect(stdout).toContain(command);

  const set = async (...flags: string[]) => (await world.cli('board', 'set', '--json', ...flags)).json;
  expect((await set('--install-input', 'a')).error.message).toContain('--install-input: There is no install');
  expect((await set('--install', 'a', '--install-input', '../a')).error.message).toContain(
    '--install-input: Give a path',
  );
  expect(await set('--install', 'npm ci', '--hooks')).toMatchObject({
    install: 'npm ci',
    hooks: true,
    install_offer: null,
  });
  expect((await set('--install-input', '*.lock')).install).toEqual({ run: 'npm ci', inputs: ['*.lock'] });
  expect((await set('--install', 'a', '--install', 'b')).install).toEqual({ run: 'a\nb', inputs: ['*.lock'] });
  expect((await world.cli('board', 'show')).stdout).toMatch(/Install +a\n +b\nInputs +\*\.lock\n.*Hooks +pre-commit/s);
  expect(await set('--no-install-input', '--no-hooks')).toMatchObject({ install: 'a\nb', hooks: false });
  expect(await set('--no-install')).toMatchObject({ install: null, setup: 'npm ci\ntouch built' });
});

test('a red target is said once, with its output and the ways on', async () => {
  const world = await createWorld({ files: { 'check.sh': 'echo "Error: it is red"; exit 1' } });
  const tasks = ['a', 'b', 'c'].map((key) => ({ key, checks: 'sh check.sh' }));
  const { code, stdout } = await world.cli('run', world.planFile({ tasks }));
  expect([code, count(stdout, '│ Error: it is red'), count(stdout, 'muster task unblock')]).toEqual([1, 1, 1]);
  expect(stdout).toContain("muster doctor --project --check 'sh check.sh'\n");
  expect((await world.cli('board', 'show')).stdout).toMatch(/red target.*│ Error: it is red/s);
});

test('a missing set-up is said once, and the trial of a bare board is the proposal', async () => {
  const world = await createWorld({ files: nodeProject('true') });
  const task = { run: 'touch a', checks: 'echo "Error: not installed" | tr a-z A-Z; false', max_attempts: 1 };
  const { stdout } = await world.cli('run', world.planFile({ tasks: ['a', 'b'].map((key) => ({ key, ...task })) }));
  expect([count(stdout, '│ ERROR: NOT INSTALLED'), count(stdout, 'Muster proposes `npm ci`')]).toEqual([1, 1]);
  expect(stdout).toContain('muster doctor --project\n');
  const trial = await world.cli('doctor', '--project');
  expect([trial.code, lastLine(trial.stdout)]).toEqual([0, 'muster doctor --project --save']);
});

test('show, diff and land name all that will land, and hold to the commit that was seen', async () => {
  const world = await createWorld({ files: { 'run.sh': 'true\n' } });
  const tasks = [
    { key: 'a', run: 'printf "x\\033[2Jy\\n" > a.txt' },
    { key: 'b', after: 'a', run: 'touch b.txt', checks: 'test -f b.txt' },
  ];
  const { workspace, commit } = (await world.cli('run', world.planFile({ tasks }), '--json')).json.tasks[1];
  chmodSync(join(workspace, 'run.sh'), 0o755);
  symlinkSync('a.txt', join(workspace, 'link'));
  expect((await world.cli('task', 'show', 'b')).stdout).toMatch(
    /Landing commit \w{12} would change 4 files .* on main.*work of #1 a.*person's edits.*link {2}symbolic link.*run\.sh {2}made executable/s,
  );
  const diff = await world.cli('task', 'diff', 'b');
  expect(diff.stdout).toContain('+x␛[2Jy');
  expect((await world.cli('task', 'diff', 'b', '--own')).stdout).not.toContain('a/a.txt');
  expect((await world.cli('land', 'a', 'b', '--commit', commit)).stderr).toContain('one task');
  expect(await world.cli('land', 'b', '--commit', commit)).toMatchObject({ code: 2 });

  const landed = await world.cli(.../muster (land .*)/.exec(diff.stderr)[1].split(' '));
  expect(landed.stdout).toMatch(/Landing #2 changes 4 files.*checked again, with a person's edits.*2 landed/s);
  expect([landed.code, world.git('show', 'main:link')]).toEqual([0, 'a.txt']);
  world.git('reset', '--hard', 'main~1');
  expect((await world.cli('task', 'list')).stdout).toMatch(/#2 .*removed from main/);
});

test('work that changes on its way waits for another look, also when the landing is taken over', async () => {
  const world = await createWorld();
  const resolving = gate();
  world.model.on('a', [write('README.md', 'Mine.\n'), finish(), write('README.md', 'Both.\n'), finish()]);
  world.model.on('b', [write('b.txt', 'Mine.\n'), finish(), resolving.thenReply(write('b.txt', 'Both.\n')), finish()]);
  await world.cli('run', world.planFile({ tasks: [{ key: 'a' }, { key: 'b' }] }));
  world.commit({ 'README.md': 'Theirs.\n', 'b.txt': 'Theirs.\n' });
  const server = await world.serve();
  const landing = world.start('land', 'a', 'b');
  await expect.poll(() => landing.output.stdout).toMatch(/a {2}has changed since you approved/);
  await server.kill();
  resolving.open();
  const { code, stdout } = await landing.ended;
  expect([code, world.git('show', 'main:README.md')]).toEqual([1, 'Theirs.']);
  expect(stdout).toContain('muster task diff 1 --since-approved\n');
  expect(stdout).toContain('muster task diff 2 --since-approved\n');
  expect((await world.cli('task', 'diff', '1', '--since-approved')).stdout).toContain('+Both.');

  await world.cli('task', 'retry', '1', '-m', 'Change it.');
  expect((await world.cli('task', 'cancel', '1')).stdout).toMatch(/keeps the result that it had.*\n.*muster land 1/);
  expect(await world.cli('land', '1')).toMatchObject({ code: 0 });
});

test('a check that has not run reads as neither passed nor failed, until a recheck', async () => {
  const world = await createWorld();
  writeFiles(world.repo, { '.env': 'A=1\n' });
  const muster = await world.open();
  await muster.submit({ copy: '.env', tasks: [{ key: 'a', run: 'touch a', checks: 'true' }] });
  await muster.settled();
  await muster.change('a', { checks: ['true', 'test -f a'] });
  await muster.close();
  const { stdout } = await world.cli('task', 'show', 'a');
  expect(stdout).toMatch(/completed: not checked yet.*Receipt\n {2}! .*\.env.*○ test -f a \(not run\)/s);

  const mcp = new Client({ name: 'test', version: '1' });
  const server = { command: process.execPath, args: [packagePath('bin/muster.js'), 'mcp'], env: world.env };
  await mcp.connect(new StdioClientTransport({ ...server, cwd: world.repo }));
  onTestFinished(() => mcp.close());
  const { content } = await mcp.callTool({ name: 'get_task', arguments: { task: 'a' } });
  expect(JSON.parse(content[0].text)).toMatchObject({ outcome: 'not checked yet', verification: { passed: null } });

  expect((await world.cli('task', 'recheck', 'a')).stderr).toContain('muster serve');
  await world.serve();
  await expect.poll(async () => (await world.cli('task', 'list')).stdout).toContain('proven');
});

test('a flaky check is named, and a task whose parent was reverted says how to go on', async () => {
  const world = await createWorld();
  writeFiles(world.root, { 'marks/keep': '' });
  const mark = join(world.root, 'marks/ran');
  world.configure({ commands: { write_paths: [join(world.root, 'marks')] } });
  const a = { key: 'a', run: 'touch a', checks: `test -f ${mark} || { touch ${mark}; false; }` };
  await world.cli('run', world.planFile({ land: 'auto', tasks: [a] }));
  expect((await world.cli('task', 'show', 'a')).stdout).toContain('flaky: it failed, and passed');
  expect((await world.cli('board', 'show')).stdout).toMatch(/Flaky checks.*then passed once/s);

  world.git('revert', '--no-edit', '--mainline=1', 'HEAD');
  const { stdout } = await world.cli('run', world.planFile({ tasks: [a, { key: 'b', after: 'a', run: 'true' }] }));
  expect(stdout).toMatch(/! a .*reverted on main.*parent reverted.*To bring that work back: muster land 1\n/s);
});

test('a receipt tells new failures from old ones', async () => {
  const world = await createWorld({ files: { 'results.txt': 'not ok 1 - old\n' } });
  const run = 'echo "not ok 2 - fresh" >> results.txt';
  const checks = 'cat results.txt; seq 200; false';
  await world.cli('run', world.planFile({ tasks: [{ key: 'a', run, checks, max_attempts: 1 }] }));
  expect((await world.cli('task', 'show', 'a')).stdout).toMatch(/These failures are new:\n +fresh\n +not ok 1 - old/);
});
