import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, call, delegate, gate, say, write } from '../../support/model.ts';
import { needs } from '../../support/needs.ts';
import { createWorld } from '../../support/world.ts';

const lines = (first: string, last: string) => `${first}\n2\n3\n4\n5\n${last}\n`;

test('only what a sub-agent changed comes back, with deletions, modes and binaries, and siblings undo nothing', async () => {
  needs('bubblewrap');
  const world = await createWorld({
    files: { list: lines('1', '6'), gone: '', 'run.sh': '', '.gitignore': 'deps\n', '.env': 'x' },
  });
  world.model.on('card', [
    [write('draft', 'uncommitted'), bash('git log --oneline | wc -l')],
    delegate('batch', ['a', 'b']),
    bash('git log --oneline | wc -l; ls deps'),
  ]);
  world.model.on('a', [
    bash(
      'sed -i 1s/1/A/ list; rm gone; chmod +x run.sh; printf "\\0\\1" > 图.bin; touch deps/junk; git commit -qam mine; deps/tool',
    ),
  ]);
  world.model.on('b', [bash('sed -i 6s/6/B/ list; echo echo > run.sh; cat draft; ln -s list link')]);
  // As a virtual environment does, the tool remembers where it was installed.
  const setup = 'mkdir deps; echo "head -1 $PWD/list" > deps/tool; chmod +x deps/tool';
  const { card } = await world.run({ setup, tasks: [{ key: 'card' }] });

  expect(world.model.requestsFor('a')[1].last).toMatch(/^A\n/);
  expect(world.model.requestsFor('b')[1].last).toContain('uncommitted');
  expect(world.model.requestsFor('card')[3].last).toMatch(/1\ntool\n/);
  expect(`${world.fileOf(card, 'list')}\n`).toBe(lines('A', 'B'));
  expect(world.filesOf(card)).toEqual(['.env', '.gitignore', 'draft', 'link', 'list', 'run.sh', '图.bin']);
  expect(world.git('ls-tree', card.commit, 'link', 'run.sh').match(/^\d+/gm)).toEqual(['120000', '100755']);
  expect([world.fileOf(card, 'run.sh'), world.fileOf(card, '图.bin')]).toEqual(['echo', '\0\x01']);
  expect(readdirSync(join(world.home, 'workspaces'))).toEqual([card.id]);
});

test("a conflict leaves the parent's version in place and is reported with both", async () => {
  const world = await createWorld({ files: { text: 'old\n', kept: 'old\n' } });
  world.model.on('card', [
    delegate('batch', ['a', 'b']),
    ({ json }) => call('read', { path: json.results[1].conflicts.at(-1).their_file }),
  ]);
  world.model.on('a', [bash('echo A > text; echo A > kept; echo A > place')]);
  world.model.on('b', [bash('echo B > text; rm kept; mkdir place; echo B > place/in; echo B > clean')]);
  const { card } = await world.run({ tasks: [{ key: 'card' }] });
  const [, reported, read] = world.model.requestsFor('card');
  expect(reported.json.results[1]).toMatchObject({
    files_merged: ['clean'],
    conflicts: [
      { path: 'kept', yours: 'A\n', theirs: '(no such file)' },
      { path: 'place/in', theirs: 'B\n' },
      { path: 'text', yours: 'A\n', theirs: 'B\n' },
    ],
  });
  expect(read.last).toBe('B\n');
  expect(['text', 'kept', 'place', 'clean'].map((path) => world.fileOf(card, path)).join('')).toBe('AAAB');
});

test("a clone is made only when it is needed, holds the files of the call, and cannot reach the parent's", async () => {
  needs('bubblewrap');
  const world = await createWorld();
  const [begin, end] = [gate(), gate()];
  const muster = await world.open();
  const parentFolder = async () => (await muster.task('card')).workspace;
  world.model.on('card', [
    [bash('(while :; do date +%N > /tmp/beat; sleep 0.05; done) >/dev/null 2>&1 &'), delegate('spawn', ['kid'])],
    write('later', ''),
    end.thenReply(call('find', {})),
    bash('a=$(cat /tmp/beat); until [ "$a" != "$(cat /tmp/beat)" ]; do :; done; echo ALIVE'),
  ]);
  world.model.on('kid', [
    async () =>
      begin.opened.then(async () => [
        bash(`ls; touch ${await parentFolder()}/one`),
        write(`${await parentFolder()}/two`, ''),
      ]),
    async () => say(readdirSync(await parentFolder()).join()),
  ]);
  await muster.submit({ tasks: [{ key: 'card' }] });
  await Promise.all([world.model.asked('card', 3), world.model.asked('kid')]);
  expect(existsSync(join(world.home, 'workspaces', (await muster.subAgents('card')).kid.id))).toBe(false);

  begin.open();
  await expect.poll(() => muster.subAgents('card')).toMatchObject({ kid: { result: '.git,README.md,later' } });
  expect(world.model.requestsFor('kid')[1].results[0]).not.toContain('later');
  end.open();
  expect(world.filesOf((await muster.settled()).card)).toEqual(['README.md', 'later', 'one', 'two']);
  expect(world.model.requestsFor('card')[4].last).toMatch(/^ALIVE/);
});

test("a task in the user's folder and a chat get their sub-agents' files too", async () => {
  const world = await createWorld();
  world.model.otherwise([delegate('batch', ['kid']), say('Done.'), say('Done.')]);
  world.model.on('kid', [bash('ls > seen.txt'), say('Listed.')]);
  const muster = await world.open();
  await muster.submit({ tasks: [{ key: 'card', worktree: false }] });
  await muster.settled();
  expect(world.git('status', '--short')).toBe('?? seen.txt');
  await muster.message('Go.');
  expect(readFileSync(join(world.home, 'agents/main/workspace/seen.txt'), 'utf8')).toContain('SOUL.md');
});

test('a later step has what an earlier one installed, and no clone outlasts the chain', async () => {
  const world = await createWorld({ files: { '.gitignore': 'deps\n' } });
  world.model.on('card', [delegate('chain', ['install', 'use'])]);
  world.model.on('install', [bash('mkdir deps; echo library > deps/file; touch manifest')]);
  world.model.on('use', [bash('cat deps/file manifest')]);
  const { card } = await world.run({ tasks: [{ key: 'card' }] });
  expect(world.model.requestsFor('use')[1].last).toMatch(/^library\n.*code 0/);
  expect(readdirSync(join(world.home, 'workspaces'))).toEqual([card.id]);
});

test("a member that a split adds builds on the splitter's files, and a key that is taken drops no work", async () => {
  const world = await createWorld({ files: { text: 'old\n' } });
  world.model.on('card', [delegate('swarm', ['first'])]);
  world.model.on('first', [
    [write('text', 'scaffold\n'), call('split', { tasks: [{ key: 'first', prompt: 'fill' }] })],
    say('Split.'),
  ]);
  world.model.on('fill', [bash('echo filled >> text'), say('Filled.')]);
  const { card } = await world.run({ tasks: [{ key: 'card' }] });
  expect(world.model.requestsFor('card')[1].json.results.map(({ key, conflicts }) => [key, conflicts])).toEqual([
    ['first', undefined],
    ['first-2', undefined],
  ]);
  expect(world.fileOf(card, 'text')).toBe('scaffold\nfilled');
});

test('a file that clashed on its way through a later node is not reported as merged', async () => {
  const world = await createWorld({ files: { text: 'old\n' } });
  world.model.on('card', [delegate('dag', ['a', 'b', { key: 'c', prompt: 'c', after: ['b'] }])]);
  for (const key of 'abc') world.model.on(key, [bash(`echo ${key} >> text`)]);
  await world.run({ tasks: [{ key: 'card' }] });
  const { results } = world.model.requestsFor('card')[1].json;
  expect(results.map(({ files_merged, conflicts }) => [files_merged, conflicts?.length])).toEqual([
    [['text'], undefined],
    [undefined, undefined],
    [undefined, 1],
  ]);
});
