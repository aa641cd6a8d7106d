// A receipt is true of its commit.
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/files.ts';
import { bash, finish, verdict, write } from '../../support/model.ts';
import { openProject } from '../../support/projects.ts';

const once = { max_attempts: 1, max_verification_rounds: 1 };

test('checks that ask git for the files, or for the difference, see the work', async () => {
  const { world, work } = await openProject();
  world.model.on('card', [[write('broken.js', 'let = ;'), finish()]]);
  const checks = [
    'git ls-files "*.js" | xargs -r -n1 node --check',
    'git diff --name-only main...HEAD | xargs -r -n1 node --check',
  ];
  const { card } = await work([{ key: 'card', checks, ...once }]);
  expect(card).toMatchObject({ status: 'failed', verification: { checks: [{ passed: false }, { passed: false }] } });
});

test('checks see the result as HEAD, a clean status, the target and its remote', async () => {
  const { world, work } = await openProject({ board: { copy: ['local.conf'] } });
  const pushed = world.git('rev-parse', 'main');
  world.git('update-ref', 'refs/remotes/origin/main', pushed);
  const tip = world.commit({ unpushed: '' });
  writeFiles(world.repo, { 'local.conf': 'not ignored' });
  world.model.on('card', [
    [write('README.md', 'Edited.\n'), bash('git commit -qam "my own commit"; touch later'), finish()],
  ]);
  const checks = [
    'git diff --exit-code; test -z "$(git status --porcelain)"',
    'git rev-parse HEAD main origin/main; git log -1 --format=%s',
  ];
  const { card } = await work([{ key: 'card', checks, ...once }]);
  expect(card.verification).toMatchObject({ passed: true, caveats: [{ kind: 'copied_files', names: ['local.conf'] }] });
  expect(card.verification.checks[1].output.split('\n')).toEqual([card.commit, tip, pushed, 'card']);
});

test('what the set-up built from the start commit does not pass for the work', async () => {
  const files = { '.gitignore': 'built\n', source: 'good' };
  const { world, work } = await openProject({ files, board: { setup: 'cp source built' } });
  world.model.on('card', [
    [write('source', 'bad'), finish()],
    [write('source', 'good too'), finish()],
  ]);
  const { card } = await work([{ key: 'card', checks: ['grep good built'] }]);
  expect(world.model.requests[1].last).toMatch(/fail on a clean copy[\s\S]*holds built[\s\S]*\$ grep good built/);
  expect(card.verification).toMatchObject({ passed: true, round: 1, caveats: [], checks: [{ output: 'good too' }] });
});

test.for([
  ['an ignored file', 'touch built', 'test -f built', 'built'],
  ['an empty folder', 'mkdir empty', 'test -d empty', 'empty/'],
])('a receipt that rests on %s says so first', async ([, command, check, name]) => {
  const { world, work } = await openProject({ files: { '.gitignore': 'built\n' } });
  world.model.on('card', [[bash(`touch a; ${command}`), finish()]]);
  const { card } = await work([{ key: 'card', checks: [`${check} && git diff --exit-code HEAD`], ...once }]);
  expect(world.model.requests).toHaveLength(2);
  expect(card.verification).toMatchObject({ passed: true, caveats: [{ kind: 'uncommitted_files', names: [name] }] });
  expect(card.verification.reason).toMatch(/^The checks fail on a clean copy/);
});

test('a check does not pass by what its own first run left behind', async () => {
  const { work } = await openProject({ files: { '.gitignore': 'cache\n' } });
  const { card } = await work([{ key: 'card', run: 'touch a', checks: ['test -f cache || ! touch cache'], ...once }]);
  expect(card.status).toBe('failed');
});

test('work that breaks the set-up goes back with its output', async () => {
  const { world, work } = await openProject({
    files: { lock: '1' },
    board: { setup: 'echo "lock is $(cat lock)"; grep -q 1 lock' },
  });
  world.model.on('card', [
    [write('lock', '2'), finish()],
    [write('lock', '12'), finish()],
  ]);
  const { card } = await work([{ key: 'card', checks: ['true'] }]);
  expect(world.model.requests[1].last).toMatch(/the set-up fails[\s\S]*lock is 2/);
  expect(card.verification).toMatchObject({ passed: true, round: 2 });
});

test('a check that is added to a completed task is not shown as passed, and runs before it lands', async () => {
  const { world, muster, work, land, filesOn, counted, runsOf } = await openProject();
  await work([{ key: 'card', run: counted('command', 'touch a'), checks: ['true'] }]);
  const changed = await muster.change('card', { checks: ['true', { semantic: 'It is right.' }] });
  expect(changed).toMatchObject({ pending_checks: ['It is right.'], verification: { passed: false } });
  expect((await muster.call('listCards', { id: muster.board.id })).items).toMatchObject([{ checked: false }]);

  world.model.verifier(() => verdict(false, 'It is wrong.'));
  expect(await land('card')).toMatchObject({ status: 'failed', landed: false, error: { code: 'checks_failed' } });
  expect([filesOn(), runsOf('command')]).toEqual([[], 1]);
});

test('a replaced check runs with no call to the agent, on request or as the task lands', async () => {
  const { world, muster, work, land, rest } = await openProject();
  world.model.on('card', [[write('a', 'a'), finish('Wrote a.')]]);
  const { card } = await work([{ key: 'card', checks: ['true'] }, { key: 'idle' }]);
  for (const key of ['card', 'idle']) {
    await muster.change(key, { checks: ['ls'] });
    await muster.command('recheck', key);
    expect((await rest())[key]).toMatchObject({
      pending_checks: [],
      verification: { passed: true, checks: [{ command: 'ls' }] },
    });
  }
  await muster.change('card', { checks: ['test -f a'] });
  expect(await land('card')).toMatchObject({
    landed: true,
    attempts: 1,
    commit: card.commit,
    result: 'Wrote a.',
    verification: { checks: [{ command: 'test -f a', passed: true }] },
  });
  expect(world.model.requests).toHaveLength(2);
});

test('a commit message holds no control character, and its subject is one line', async () => {
  const { world, work, land } = await openProject();
  world.model.otherwise(() => [write('a', 'a'), finish('\x1b[31mRed\x1b[0m\rOver\x07\r\n好')]);
  const { card } = await work([{ key: 'card', title: 'Two\nlines\x1b[2J' }]);
  world.commit({ other: '' });
  await land('card');
  expect(world.git('log', '-1', '--format=%B', card.commit)).toBe(
    `Two lines\n\nRed\nOver\n好\n\nMuster-Task: ${card.id}\nMuster-Agent: main`,
  );
  expect(world.git('log', '-1', '--format=%B', 'main').split('\n')[2]).toBe('Two lines');
});
