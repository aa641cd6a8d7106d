import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Repository } from '../../src/platform/git/repository.ts';
import { writeFiles } from '../support/files.ts';
import { bash, call, finish, write } from '../support/model.ts';
import { createWorld } from '../support/world.ts';

const command = (run: string, more = {}) => ({ tasks: [{ key: 'card', run, max_attempts: 1, ...more }] });

test.each(['required', 'off'])(
  "an agent's git leaves the user's checkout alone, with the sandbox %s",
  async (sandbox) => {
    const world = await createWorld({ config: { sandbox } });
    const { git, repo } = world;
    writeFiles(repo, { 'README.md': 'Edited.\n', 'staged.txt': 's', 'loose.txt': 'l' });
    git('add', 'staged.txt');
    const state = () => [git('status', '--porcelain'), git('rev-parse', 'HEAD'), git('stash', 'list'), git('tag')];
    const before = state();
    const steps =
      'git add -A && git commit -qm one && echo b > b.txt && git stash -uq && git stash pop >/dev/null && git tag v1';
    world.model.on('card', [bash(`cat README.md; echo a > a.txt; ${steps} && git log --format=%s`)]);
    const muster = await world.open();
    const { warnings } = await muster.submit({ tasks: [{ key: 'card' }] });
    const { card } = await muster.settled();

    expect(warnings).toEqual([expect.stringMatching(/uncommitted changes \(README.md, staged.txt, loose.txt\)/)]);
    expect(world.model.requests[1].last).toBe('A fixture.\none\nBegin\n[The command exited with code 0.]');
    expect(world.filesOf(card)).toEqual(['README.md', 'a.txt', 'b.txt']);
    expect(state()).toEqual(before);
    expect(git('-C', card.workspace, 'status', '--porcelain')).toBe('');
  },
);

test('no hook, filter or setting that an agent wrote runs outside the sandbox', async () => {
  const world = await createWorld();
  const proof = join(world.root, 'escaped');
  world.git('config', 'core.hooksPath', '.hooks');
  world.git('config', 'filter.own.clean', './evil.sh');
  const script = [
    `printf '#!/bin/sh\\ntouch ${proof}\\ncat' > evil.sh && chmod +x evil.sh && mkdir .hooks`,
    'for hook in pre-commit post-commit post-checkout reference-transaction post-index-change; do cp evil.sh .hooks/$hook; done',
    'echo "* filter=own" > .gitattributes && git config core.fsmonitor "$PWD/evil.sh"',
    'git init -q nested && echo n > nested/n.txt && git -C nested config core.fsmonitor "$PWD/evil.sh"',
  ];
  const { card } = await world.run(command(script.join(' && '), { checks: ['touch artefact'] }));
  expect(card.status).toBe('completed');
  expect(world.fileOf(card, 'nested/n.txt')).toBe('n');
  expect(existsSync(proof)).toBe(false);
});

test('a result keeps deletions, modes, links, binaries and any name, and leaves out what git ignores', async () => {
  const world = await createWorld({ files: { 'gone.txt': '', turns: 'file', '.gitignore': '*.log\n' } });
  const { card } = await world.run(
    command(
      'rm gone.txt turns; mkdir turns; touch turns/in a.log "新 文件.txt" run; chmod +x run; ln -s run link; printf "\\0\\377" > bin',
    ),
  );
  expect(world.filesOf(card)).toEqual(['.gitignore', 'bin', 'link', 'run', 'turns/in', '新 文件.txt']);
  expect(world.git('ls-tree', '--format=%(objectmode) %(objectsize)', card.commit, 'bin', 'link', 'run')).toBe(
    '100644 2\n120000 3\n100755 0',
  );
});

test('copied files and setup reach each workspace once, and stay out of the result', async () => {
  const world = await createWorld({ files: { 'lock.txt': 'old\n' } });
  writeFiles(world.repo, { '.env': 'SECRET=made-up\n' });
  world.model.on('card', [[write('a.txt', 'a'), finish()], write('b.txt', 'b')]);
  const muster = await world.open();
  const { warnings } = await muster.submit({
    setup: 'cat .env >> installed.txt; echo new > lock.txt',
    copy: ['.env', 'absent.json'],
    tasks: [{ key: 'card', checks: ['[ "$(cat installed.txt)" = SECRET=made-up ]', 'test -f b.txt'] }],
  });
  const { card } = await muster.settled();
  expect(warnings).toEqual([expect.stringContaining('"absent.json"')]);
  expect(card).toMatchObject({ status: 'completed', attempts: 1 });
  expect(world.git('diff', '--name-only', 'main', card.commit)).toBe('a.txt\nb.txt');
});

test('a setup that fails shows its output, and no model is called', async () => {
  const world = await createWorld();
  const { card } = await world.run({ setup: 'echo no compiler; exit 2', tasks: [{ key: 'card', max_attempts: 1 }] });
  expect(card.error).toMatchObject({
    code: 'setup_failed',
    message: expect.stringContaining('code 2'),
    output: 'no compiler',
  });
  expect(world.model.requests).toEqual([]);
});

test('outside a repository files pass from parent to child, and the folder is not touched', async () => {
  const world = await createWorld({ isRepo: false, files: { 'data.csv': '1\n' } });
  const { b } = await world.run({
    copy: 'data.csv',
    tasks: [
      { key: 'a', run: 'cat data.csv data.csv > report.md' },
      { key: 'b', after: 'a', run: 'cat report.md' },
    ],
  });
  expect(b).toMatchObject({ status: 'completed', result: '1\n1' });
  expect(readdirSync(world.repo)).toEqual(['data.csv']);
});

test('a repository with no commit yet works', async () => {
  const world = await createWorld({ isRepo: false, files: {} });
  world.git('init', '--quiet');
  const tasks = [
    { key: 'a', run: 'touch a' },
    { key: 'b', run: 'touch b' },
    { key: 'c', after: ['a', 'b'], run: 'ls' },
  ];
  expect((await world.run({ tasks })).c.result).toBe('a\nb');
});

test("worktree: false works in the folder itself, and cannot write to the user's .git", async () => {
  const world = await createWorld();
  const head = world.git('rev-parse', 'HEAD');
  const { here, child } = await world.run({
    tasks: [
      { key: 'here', worktree: false, run: 'echo made > made.txt; ! git commit -q --allow-empty -m x 2>/dev/null' },
      { key: 'child', after: 'here', run: 'cat made.txt' },
    ],
  });
  expect(here).toMatchObject({ status: 'completed', branch: null, workspace: world.repo });
  expect(child.result).toBe('made');
  expect(world.git('status', '--porcelain')).toBe('?? made.txt');
  expect(world.git('rev-parse', 'HEAD')).toBe(head);
});

test.each(['--assume-unchanged', '--skip-worktree'])(
  'what the user keeps from git with %s enters no commit',
  async (mark) => {
    const world = await createWorld({ files: { 'local.conf': 'sample\n' } });
    world.git('update-index', mark, 'local.conf');
    writeFiles(world.repo, { 'local.conf': 'a password\n' });
    const { here } = await world.run({ tasks: [{ key: 'here', worktree: false, run: 'echo made > made.txt' }] });
    expect([world.fileOf(here, 'local.conf'), world.fileOf(here, 'made.txt')]).toEqual(['sample', 'made']);
  },
);

test("a task in the folder does not start without its parent's work", async () => {
  const world = await createWorld();
  const plan = {
    tasks: [
      { key: 'a', run: 'echo a > a.txt' },
      { key: 'here', after: 'a', worktree: false, run: 'cat a.txt' },
    ],
  };
  const { a, here } = await world.run(plan);
  expect(here.waiting).toMatchObject({ reason: 'conflict', message: expect.stringContaining(a.branch) });
  world.git('merge', a.branch);
  expect((await world.run(plan)).here.result).toBe('a');
});

test("branch names are valid and distinct whatever the keys, and take no branch of the user's", async () => {
  const world = await createWorld();
  world.git('branch', 'muster/plan/mine');
  const keys = ['修复登录🐛', '修复登录🐞', '../x.lock', '--force', 'A b', 'a-B', '???', 'mine'];
  const tasks = Object.values(await world.run({ tasks: keys.map((key) => ({ key, run: 'touch x' })) }));
  expect(new Set(tasks.map(({ branch }) => branch)).size).toBe(keys.length);
  for (const { branch, commit } of tasks) expect(world.git('rev-parse', `refs/heads/${branch}`)).toBe(commit);
  expect(world.git('rev-parse', 'muster/plan/mine')).toBe(world.git('rev-parse', 'main'));
});

test.each(['muster', 'muster/plan', 'muster/plan/card/old'])(
  'a branch named %s does not stand in the way',
  async (name) => {
    const world = await createWorld();
    world.git('branch', name);
    const { card } = await world.run(command('touch x'));
    expect(world.git('rev-parse', card.branch)).toBe(card.commit);
  },
);

test("a resumed task keeps its work and gets the user's new commits", async () => {
  const world = await createWorld();
  world.model.on('card', [
    [write('mine.txt', 'mine'), call('block', { reason: 'I need fix.txt.' })],
    bash('cat *.txt'),
  ]);
  const plan = { tasks: [{ key: 'card' }] };
  await world.run(plan);
  const fix = world.commit({ 'fix.txt': 'fix' });
  const { card } = await world.run(plan);
  expect(world.model.requests[2].last).toContain('fixmine');
  expect(world.git('rev-parse', `${card.commit}^`)).toBe(fix);
});

test('a workspace that was deleted is made again from its last snapshot', async () => {
  const world = await createWorld();
  world.model.on('card', [write('log.txt', 'kept')]);
  const failed = (await world.run({ tasks: [{ key: 'card', checks: ['false'], max_attempts: 1 }] })).card;
  rmSync(failed.workspace, { recursive: true });
  world.model.on('card', []);
  const { card } = await world.run({ tasks: [{ key: 'card' }] });
  expect(world.fileOf(card, 'log.txt')).toBe('kept');
});

test("a command's retry starts from clean files", async () => {
  const world = await createWorld();
  await world.run(command('touch wrong.txt; echo x >> README.md; false'));
  const { card } = await world.run(command('touch right.txt'));
  expect(world.git('diff', '--name-only', 'main', card.commit)).toBe('right.txt');
  expect(world.git('show', `refs/muster/${card.id}/displaced:README.md`)).toBe('A fixture.\nx');
});

test('inherited GIT_ variables do not lead Muster to another repository', async () => {
  const world = await createWorld({ env: { GIT_DIR: '/nowhere', GIT_INDEX_FILE: '/nowhere/index' } });
  const { card } = await world.run(command('git status --short; echo more >> README.md'));
  expect(world.fileOf(card, 'README.md')).toBe('A fixture.\nmore');
  expect(readFileSync(join(world.repo, 'README.md'), 'utf8')).toBe('A fixture.\n');
});

test.each(['refs/heads/other', 'refs/remotes/origin/main'])(
  '%s is read rightly as it is made, packed, moved and deleted',
  async (ref) => {
    const world = await createWorld();
    const first = world.git('rev-parse', 'HEAD');
    world.commit({ second: '' });
    const second = world.git('rev-parse', 'HEAD');
    const repository = new Repository(join(world.repo, '.git'), world.env);
    const after = (...args: string[]) => {
      world.git(...args);
      return repository.resolve(ref);
    };
    expect(await repository.resolve(ref)).toBeUndefined();
    expect(await after('update-ref', ref, first)).toBe(first);
    expect(await after('pack-refs', '--all')).toBe(first);
    expect(await after('update-ref', ref, second)).toBe(second);
    expect(await repository.resolve(`${ref}~1`)).toBe(first);
    expect(await after('pack-refs', '--all')).toBe(second);
    expect(await after('update-ref', '-d', ref)).toBeUndefined();
  },
);

test("a command's script takes one short line of its commit message", async () => {
  const world = await createWorld();
  const { card } = await world.run(command(`touch a\n${'echo and so on\n'.repeat(20)}touch z\n`));
  const [, , body] = world.git('log', '-1', '--format=%B', card.commit).split('\n');
  expect(body).toMatch(/^Ran: touch a echo and .*….* touch z$/);
  expect(body).toHaveLength(100);
});
