import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { Workspace } from '../../../src/engine/workspaces/workspace.ts';
import { BranchMove } from '../../../src/platform/git/branch-move.ts';
import { TestClock } from '../../support/clock.ts';
import { commitFiles, gitIn, writeFiles } from '../../support/files.ts';
import { serveRepositories } from '../../support/git-daemon.ts';
import { bash, delegate, finish } from '../../support/model.ts';
import { needs } from '../../support/needs.ts';
import { createWorld } from '../../support/world.ts';

const LOCAL = ['-c', 'protocol.file.allow=always'];
const UPDATE = 'git submodule -q update --init --recursive';
const IS_CLEAN = 'test -z "$(git status --porcelain 2>&1)"';

const command = (run: string, more = {}) => ({ tasks: [{ key: 'card', run, max_attempts: 1, ...more }] });
const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

/** The project has vendor/lib, which has deep, each by a relative address. */
async function withSubmodules(options = {}) {
  const world = await createWorld(options);
  const upstream = join(world.root, 'upstream');
  for (const name of ['deep', 'lib']) {
    writeFiles(join(upstream, name), {});
    gitIn(join(upstream, name))('init', '--quiet', '--initial-branch=main');
    commitFiles(join(upstream, name), { [`${name}.txt`]: `${name} 1\n`, '.gitignore': '*.o\n' }, `Begin ${name}`);
  }
  const lib = gitIn(join(upstream, 'lib'));
  lib(...LOCAL, 'submodule', 'add', '../deep', 'deep');
  commitFiles(join(upstream, 'lib'), {}, 'Add deep');
  lib('tag', 'v1');
  world.git('remote', 'add', 'origin', join(upstream, 'project'));
  world.git(...LOCAL, 'submodule', 'add', '../lib', 'vendor/lib');
  world.git(...LOCAL, 'submodule', 'update', '--init', '--recursive');
  world.commit({}, 'Add lib');
  const usersLib = join(world.repo, 'vendor/lib');
  return Object.assign(world, {
    upstream,
    usersLib,
    moveLib() {
      commitFiles(usersLib, { 'lib.txt': 'lib 2\n' });
      return world.commit({}, 'Move lib');
    },
    /** As for a user who cloned without submodules, from where a sandbox can reach them. */
    async forgetLib() {
      world.git('submodule', 'deinit', '--all', '--force');
      rmSync(join(world.repo, '.git/modules'), { recursive: true });
      world.git('remote', 'set-url', 'origin', `${await serveRepositories(upstream)}/project`);
    },
  });
}

function workspaceOf({ repo, env }, task) {
  const root = dirname(task.workspace);
  return new Workspace(root, { id: basename(root), folder: repo, gitDir: join(repo, '.git'), target: 'main' }, env);
}

/** A finished task's workspace, in which a test may write as an agent would. */
async function finished(world, plan = {}) {
  const { card } = await world.run({ ...command('touch work'), ...plan });
  expect(card).toMatchObject({ status: 'completed' });
  return { card, workspace: workspaceOf(world, card), lib: join(card.workspace, 'vendor/lib') };
}

async function collect(world) {
  const muster = await world.open({ clock: new TestClock(Date.now() + 8 * 86_400_000), works: false });
  const report = await muster.call('collectGarbage', { body: { dry_run: false } });
  await muster.close();
  return report;
}

test.each(['required', 'off'])(
  "nested submodules are filled from the user's copies, for work and for landing, with the sandbox %s",
  async (sandbox) => {
    const world = await withSubmodules({ config: { sandbox } });
    rmSync(world.upstream, { recursive: true });
    writeFiles(world.usersLib, { 'lib.txt': 'uncommitted\n' });
    const usersFiles = () => globSync('**', { cwd: join(world.repo, '.git/modules'), dot: true }).sort();
    const before = usersFiles();
    const look = `${IS_CLEAN}; cd vendor/lib; cat lib.txt deep/deep.txt; git describe --tags; git -C deep log --format=%s`;
    const muster = await world.open();
    const { warnings } = await muster.submit({
      setup: `git submodule -q sync --recursive && ${UPDATE}`,
      ...command(`set -e; (${look}); touch work`, { checks: ['grep "deep 1" vendor/lib/deep/deep.txt'] }),
    });
    const { card } = await muster.settled();
    expect(warnings).toEqual([]);
    expect(card).toMatchObject({ status: 'completed', result: 'lib 1\ndeep 1\nv1\nBegin deep' });
    expect(world.git('diff', '--name-only', 'main', card.commit)).toBe('work');

    world.git('commit', '--allow-empty', '--message', 'Move on');
    await muster.command('land', 'card');
    await muster.until('card', { landed: true });
    expect([read(world.usersLib, 'lib.txt'), usersFiles()]).toEqual(['uncommitted\n', before]);
  },
);

test('a copy with its own .git serves, even with no .gitmodules', async () => {
  const world = await createWorld();
  writeFiles(join(world.repo, '库 a'), {});
  gitIn(join(world.repo, '库 a'))('init', '--quiet');
  commitFiles(join(world.repo, '库 a'), { 'a.txt': 'embedded' });
  world.commit({});
  const { card } = await world.run(command(`${IS_CLEAN} && cat "库 a/a.txt"`));
  expect(card.result).toBe('embedded');
  writeFiles(card.workspace, { '库 a/新.txt': '' });
  expect(await workspaceOf(world, card).submoduleEdits()).toEqual(['库 a/新.txt']);
});

test('only the submodules that the user lacks stay empty, and the warning names them', async () => {
  const world = await withSubmodules();
  gitIn(world.usersLib)('submodule', 'deinit', '--all');
  rmSync(join(world.repo, '.git/modules/vendor/lib/modules'), { recursive: true });
  world.git(...LOCAL, 'submodule', 'add', '../deep', 'ahead');
  world.git('update-index', '--cacheinfo', `160000,${'1'.repeat(40)},ahead`);
  world.git('commit', '--message', 'Pull without updating');
  const muster = await world.open();
  const { warnings } = await muster.submit(command(`${IS_CLEAN} && find ahead vendor/lib/deep vendor/lib/lib.txt`));
  expect(warnings).toEqual([expect.stringMatching(/: ahead, vendor\/lib\/deep\. Run "git submodule update --init/)]);
  expect((await muster.settled()).card.result).toBe('ahead\nvendor/lib/deep\nvendor/lib/lib.txt');
});

test('the set-up can fetch a submodule by its relative address, and only later changes are edits', async () => {
  const world = await withSubmodules();
  await world.forgetLib();
  const checks = ['git status && git -C vendor/lib/deep log'];
  const { workspace, lib } = await finished(world, { setup: UPDATE, ...command('touch work', { checks }) });
  expect([read(lib, 'deep/deep.txt'), await workspace.submoduleEdits()]).toEqual(['deep 1\n', []]);
  writeFiles(lib, { 'deep/deep.txt': 'edited', 'built.o': '' });
  rmSync(join(lib, 'lib.txt'));
  expect(await workspace.submoduleEdits()).toEqual(['vendor/lib/deep/deep.txt', 'vendor/lib/lib.txt']);
});

test('edits are named, except what the submodule ignores and what the set-up or a check wrote', async () => {
  const world = await withSubmodules();
  const { workspace, lib } = await finished(world, {
    setup: 'cd vendor/lib; echo patched >> lib.txt; touch generated deep/generated',
    ...command('touch vendor/lib/built.o', { checks: ['cd vendor/lib; touch report deep/report; rm lib.txt'] }),
  });
  expect([read(lib, 'lib.txt'), await workspace.submoduleEdits()]).toEqual(['lib 1\npatched\n', []]);
  writeFiles(lib, { 'new.txt': '', generated: 'edited' });
  rmSync(join(lib, 'deep/deep.txt'));
  expect(await workspace.submoduleEdits()).toEqual([
    'vendor/lib/generated',
    'vendor/lib/new.txt',
    'vendor/lib/deep/deep.txt',
  ]);
});

test('a commit inside a submodule is an edit, enters no snapshot, and its settings run nothing', async () => {
  const world = await withSubmodules();
  const proof = join(world.root, 'escaped');
  const script = [
    'touch work; cd vendor/lib; echo more >> lib.txt; git commit -qam mine',
    `git config core.fsmonitor "touch ${proof}"; git config filter.own.clean "touch ${proof}"`,
    'echo "* filter=own" > .git/info/attributes; touch lib.txt',
  ];
  const { card } = await world.run(command(script.join('\n')));
  expect(await workspaceOf(world, card).submoduleEdits()).toEqual(['vendor/lib', 'vendor/lib/lib.txt']);
  expect(world.git('diff', '--name-only', 'main', `refs/muster/${card.id}/snapshot`)).toBe('work');
  expect(existsSync(proof)).toBe(false);
});

test("a submodule's broken settings stop neither a snapshot nor a new start", async () => {
  const world = await withSubmodules();
  const { card, workspace } = await finished(world, command('touch work; echo "[broken" > vendor/lib/.git/config'));
  expect([world.git('diff', '--name-only', 'main', card.commit), await workspace.submoduleEdits()]).toEqual([
    'work',
    [],
  ]);
  writeFiles(card.workspace, { 'vendor/lib/new.txt': '' });
  const newer = world.moveLib();
  await workspace.reset(newer, newer, 'work');
  expect(await workspace.submoduleEdits()).toContain('vendor/lib/new.txt');
});

test('a repository that replaces a file is committed as its files', async () => {
  const world = await createWorld({ files: { place: '' } });
  const commit = 'git -c user.name=a -c user.email=a@b commit -qm one';
  const { card } = await world.run(command(`rm place; git init -q place; cd place; touch in; git add .; ${commit}`));
  expect(world.filesOf(card)).toEqual(['place/in']);
});

test('removing a submodule is carried, and lands without deleting its folder', async () => {
  const world = await withSubmodules();
  writeFiles(world.usersLib, { mine: 'mine' });
  const { card } = await world.run({ land: 'auto', ...command('rm -rf vendor/lib; git rm -q vendor/lib') });
  expect([card.landed, world.filesOf(card)]).toEqual([true, ['.gitmodules', 'README.md']]);
  expect(read(world.usersLib, 'mine')).toBe('mine');
});

test.each(['filled', 'empty'])('clean-up keeps a folder with an edit in a submodule that is %s', async (state) => {
  const world = await withSubmodules();
  if (state === 'empty') await world.forgetLib();
  const { card } = await world.run(command('echo only > vendor/lib/new.txt'));
  expect(await collect(world)).toMatchObject({
    workspaces: [],
    kept: [{ reason: expect.stringContaining('edits inside submodules (vendor/lib/new.txt)') }],
  });
  expect(read(card.workspace, 'vendor/lib/new.txt')).toBe('only\n');

  rmSync(card.workspace, { recursive: true });
  expect(await collect(world)).toMatchObject({ workspaces: { length: 1 }, kept: [] });
});

test('clean-up removes a folder whose submodules are unedited, and keeps a stash made in one', async () => {
  const world = await withSubmodules();
  const { card } = await finished(world, command('cd vendor/lib; echo stashed > lib.txt; git stash -q'));
  expect(await collect(world)).toMatchObject({ workspaces: { length: 1 }, kept: [] });
  const stashes = globSync(`**/${card.id}/git_*/refs/stash`, { cwd: world.home, absolute: true });
  expect(stashes.map((ref) => world.git('--git-dir', join(ref, '../..'), 'show', 'stash:lib.txt'))).toEqual([
    'stashed',
  ]);
});

test.each(['filled', 'fetched by the set-up'])(
  'a submodule that is %s follows the target when a newer one is merged in',
  async (state) => {
    const world = await withSubmodules();
    const older = world.git('rev-parse', 'main');
    const newer = world.moveLib();
    gitIn(world.usersLib)('push', 'origin', 'HEAD:refs/heads/next');
    if (state !== 'filled') await world.forgetLib();
    world.git('reset', '--hard', older);
    const look = bash(`git status --porcelain; cat vendor/lib/lib.txt vendor/lib/deep/deep.txt`);
    world.model.on('card', [[bash('touch work'), finish()], look]);
    const muster = await world.open();
    await muster.submit({ setup: state === 'filled' ? 'true' : UPDATE, tasks: [{ key: 'card' }] });
    await muster.settled();
    world.git('reset', '--hard', newer);
    await muster.command('retry', 'card', { text: 'Look again.' });
    await expect.poll(() => world.model.requests.at(-1).last).toMatch(/^lib 2\ndeep 1\n/);
    expect(await workspaceOf(world, (await muster.settled()).card).submoduleEdits()).toEqual([]);
  },
);

test('edits outlast a new start, and are still edits after the set-up has run again', async () => {
  const world = await withSubmodules();
  const { workspace, lib } = await finished(world);
  writeFiles(lib, { 'new.txt': 'only' });
  const newer = world.moveLib();
  await workspace.reset(newer, newer, 'work');
  await workspace.snapshots.noteLeftovers(newer);
  expect(await workspace.submoduleEdits()).toEqual(['vendor/lib', 'vendor/lib/lib.txt', 'vendor/lib/new.txt']);

  await workspace.linkGit('private-gitlink');
  gitIn(workspace.files)('submodule', 'update');
  expect([read(lib, 'lib.txt'), await workspace.submoduleEdits()]).toEqual(['lib 2\n', ['vendor/lib/new.txt']]);
});

test.each(['the target drops the submodule', 'the work starts over'])('edits are set aside when %s', async (when) => {
  const world = await withSubmodules();
  const { workspace, lib } = await finished(world);
  writeFiles(lib, { 'new.txt': 'only' });
  const startsOver = when === 'the work starts over';
  if (!startsOver) world.git('rm', 'vendor/lib');
  const tip = world.commit({});
  await workspace.reset(tip, tip, 'work', { startsOver });
  expect([existsSync(join(lib, 'new.txt')), existsSync(join(lib, 'lib.txt'))]).toEqual([false, startsOver]);
  const [folder] = readdirSync(workspace.at('submodule-edits'));
  expect(read(workspace.at('submodule-edits'), folder, 'vendor/lib/new.txt')).toBe('only');
  expect((await collect(world)).kept).toEqual([{ path: workspace.root, reason: expect.stringContaining('earlier') }]);
});

test.each([
  ['the parent has no folder', undefined],
  ["the parent works in the user's folder", undefined, false],
  ['its parent has them filled', 'echo patched >> vendor/lib/lib.txt'],
  ['the set-up fetched them', UPDATE],
])("a sub-agent's clone has the submodules when %s", async (_, setup, worktree = true) => {
  needs('bubblewrap');
  const world = await withSubmodules();
  if (setup === UPDATE) await world.forgetLib();
  const isPatched = setup?.includes('patched');
  world.model.on('card', [delegate('batch', ['a'])]);
  world.model.on('a', [
    bash('git status --porcelain; tail -1 vendor/lib/lib.txt; git -C vendor/lib/deep log --format=%s; touch work'),
  ]);
  const { card } = await world.run({ setup, tasks: [{ key: 'card', worktree }] });
  expect(world.model.requestsFor('a')[1].last).toBe(
    `${isPatched ? ' M vendor/lib\npatched' : 'lib 1'}\nBegin deep\n[The command exited with code 0.]`,
  );
  expect(world.git('diff', '--name-only', 'main', card.commit)).toBe('work');
});

test("work in the user's own folder records the commit that a submodule is at", async () => {
  const world = await withSubmodules();
  const mine = commitFiles(world.usersLib, { 'lib.txt': 'mine' });
  const { card } = await world.run(command('touch work', { worktree: false }));
  expect(world.git('rev-parse', `${card.commit}:vendor/lib`)).toBe(mine);
});

test('submodules still work after the project has moved, also where checks look', async () => {
  const world = await withSubmodules();
  const { card } = await finished(world);
  const repo = join(world.root, 'moved');
  renameSync(world.repo, repo);
  const workspace = workspaceOf({ ...world, repo }, card);
  await workspace.reconnect();
  const view = await workspace.seenAs(card.commit, 'work');
  await view.linkGit('private-gitlink');
  const git = gitIn(card.workspace);
  expect([git('status', '--porcelain'), git('-C', 'vendor/lib/deep', 'log', '--format=%s')]).toEqual([
    '',
    'Begin deep',
  ]);
  expect(await view.borrowedFolders()).toContain(join(repo, '.git/modules/vendor/lib/modules/deep/objects'));
  expect(await workspace.submoduleEdits()).toEqual([]);
});

test("a landing that moves a submodule leaves the user's files and commits in it alone", async () => {
  const world = await withSubmodules();
  const muster = await world.open();
  await muster.submit(command('touch work'));
  const { card } = await muster.settled();
  const older = world.git('rev-parse', 'main');
  world.git('checkout', card.branch);
  const moved = world.moveLib();
  world.git('checkout', 'main');
  const mine = commitFiles(world.usersLib, { mine: 'committed' });
  writeFiles(world.usersLib, { 'lib.txt': 'uncommitted' });
  world.git('config', 'submodule.recurse', 'true');

  const move = new BranchMove(workspaceOf(world, card).repository, world.repo, 'main', older, moved);
  expect(await move.obstacle()).toBeUndefined();
  world.git('add', 'vendor/lib');
  expect(await move.obstacle()).toMatchObject({ files: ['vendor/lib'] });
  world.git('reset', '--no-recurse-submodules');
  await move.perform('Land');
  expect(world.git('rev-parse', 'main')).toBe(moved);
  expect([gitIn(world.usersLib)('rev-parse', 'HEAD'), read(world.usersLib, 'lib.txt')]).toEqual([mine, 'uncommitted']);
});

test.each(['vendor/lib', 'vendor'])("a file at %s does not land over the user's submodule", async (path) => {
  const world = await withSubmodules();
  writeFiles(world.usersLib, { mine: 'mine' });
  const { card } = await world.run({ land: 'auto', ...command(`rm -rf ${path}; touch ${path}`) });
  expect(card.waiting.message).toContain('vendor/lib');
  expect(read(world.usersLib, 'mine')).toBe('mine');
});
