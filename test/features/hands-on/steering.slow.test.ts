import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, call, finish, gate, say, write } from '../../support/model.ts';
import { openProject } from '../../support/projects.ts';

const checks = ['! grep -q bad a.txt'];

test('take over pauses at the next step, and hand back tells the agent what changed', async () => {
  const { world, muster, land } = await openProject();
  const held = gate();
  world.model.on('card', [write('a.txt', 'agent\n'), held.thenReply(write('b.txt', 'b\n'))]);
  await muster.submit({ tasks: [{ key: 'card', checks }] });
  await world.model.asked('card', 2);
  expect((await muster.command('takeOver', 'card')).taken_over).toBe('pausing');
  held.open();
  const { workspace } = await muster.until('card', { taken_over: 'paused' });
  await expect.poll(() => existsSync(join(workspace, '../handed-over'))).toBe(true);
  writeFileSync(join(workspace, 'a.txt'), 'person\n');
  await muster.command('handBack', 'card', { text: 'Keep mine.' });
  const task = await muster.until('card', { status: 'completed' });
  expect(world.model.requests.at(-1).text).toMatch(/Keep mine\.[\s\S]*they edited a\.txt\.[\s\S]*-agent\n\+person/);
  expect([world.fileOf(task, 'a.txt'), task.verification.edited_by_hand, task.attempts, task.taken_over]).toEqual([
    'person',
    ['a.txt'],
    1,
    null,
  ]);
  const { seqs } = await muster.call('listRewindPoints', { id: task.id });
  for (const [seq, content, named] of [
    [seqs.at(-1), 'person', ['a.txt']],
    [2, 'agent', undefined],
  ]) {
    await muster.command('rewind', 'card', { seq });
    const rewound = await muster.until('card', { status: 'completed' });
    expect([world.fileOf(rewound, 'a.txt'), rewound.verification.edited_by_hand]).toEqual([content, named]);
  }
  await expect(muster.command('handBack', 'card')).rejects.toThrow('Nobody has taken');
  await expect(muster.command('takeOver', 'card')).rejects.toThrow('is not at work');
  expect((await land('card')).landed).toBe(true);
});

test("a person's edit made while the checks ran is kept, and must pass them too", async () => {
  const { world, muster, shared } = await openProject();
  world.model.on('card', [write('a.txt', 'agent\n'), finish(), finish(), write('a.txt', 'mended\n')]);
  await muster.submit({
    tasks: [
      { key: 'card', checks: [`touch ${shared}/in; until test -e ${shared}/go; do sleep 0.05; done`, ...checks] },
    ],
  });
  await expect.poll(() => existsSync(`${shared}/in`)).toBe(true);
  await muster.command('takeOver', 'card');
  writeFileSync(`${shared}/go`, '');
  const { workspace } = await muster.until('card', { taken_over: 'paused' });
  writeFileSync(join(workspace, 'a.txt'), 'bad\n');
  await muster.command('handBack', 'card');
  const task = await muster.until('card', { status: 'completed' });
  expect((await muster.events('card', 'VERIFIED')).map(({ data }) => data.passed).slice(-2)).toEqual([false, true]);
  expect([world.fileOf(task, 'a.txt'), task.verification.edited_by_hand]).toEqual(['mended', ['a.txt']]);
});

test('an edit of a finished task is named on the receipt that it lands with', async () => {
  const { world, work, land } = await openProject();
  world.model.on('card', [write('a.txt', 'agent\n')]);
  const { card } = await work([{ key: 'card', checks }]);
  expect(card.verification.edited_by_hand).toBeUndefined();
  writeFileSync(join(card.workspace, 'mine.txt'), 'mine\n');
  world.commit({ 'moved.txt': 'm' });
  expect(await land('card')).toMatchObject({ landed: true, verification: { edited_by_hand: ['mine.txt'] } });
});

test.each(['completed', 'failed', 'running'])(
  'a %s task is rewound: files and conversation go back, what is left is kept, and nothing is refunded',
  async (status) => {
    const { world, muster } = await openProject();
    const held = gate();
    const last = { completed: finish(), failed: [write('a.txt', 'bad'), finish()], running: held.thenReply(finish()) }[
      status
    ];
    world.model.on('card', [write('a.txt', 'one\n'), bash('echo two > a.txt; echo b > b.txt; rm README.md'), last]);
    await muster.submit({ tasks: [{ key: 'card', checks, max_attempts: 1, max_verification_rounds: 1 }] });
    await world.model.asked('card', 3);
    const before = await muster.until('card', { status });
    world.commit({ 'moved.txt': 'm' });
    const { session_id, seqs } = await muster.call('listRewindPoints', { id: before.id });
    expect(seqs.slice(0, 2)).toEqual([1, 2]);
    await expect(muster.command('rewind', 'card', { seq: 0 })).rejects.toThrow('cannot go back to message 0');

    world.model.on('card', [undefined, write('c.txt', 'c\n')]);
    await muster.command('comment', 'card', { text: 'Not read yet.' });
    await muster.command('rewind', 'card', { seq: 2, session_id, text: 'Leave the README.' });
    await world.model.asked('card', 5);
    const task = await muster.until('card', { status: 'completed' });
    const { text } = world.model.requestsFor('card')[3];
    expect(text).toMatch(/Not read yet\.[\s\S]*Leave the README\./);
    expect(text).not.toContain('Your own edits are kept');
    expect(JSON.stringify(world.model.requestsFor('card')[3].messages)).not.toContain('echo two');
    expect([world.filesOf(task), world.fileOf(task, 'a.txt')]).toEqual([
      ['README.md', 'a.txt', 'c.txt', 'moved.txt'],
      'one',
    ]);
    expect(world.git('log', '--format=%h', task.commit, '--', 'b.txt')).toBe('');
    const [{ data }] = await muster.events('card', 'REWOUND');
    expect(world.git('show', `${data.ref}:b.txt`)).toBe('b');
    expect((await muster.call('getTranscript', { id: session_id })).items.length).toBeGreaterThan(2);
    expect(task.spent.tokens).toBeGreaterThanOrEqual(before.spent.tokens + 220);
    await expect(muster.command('rewind', 'card', { seq: 1, session_id })).rejects.toThrow('another conversation');

    world.model.on('card', [write('a.txt', 'anew\n')]);
    await muster.command('rewind', 'card', { seq: 1 });
    await world.model.asked('card', 7);
    expect(world.filesOf(await muster.until('card', { status: 'completed' }))).toEqual([
      'README.md',
      'a.txt',
      'moved.txt',
    ]);
    world.git('fsck', '--no-dangling');
  },
);

test('a rewind into steps that only read has the files of then, and so has a second one', async () => {
  const { world, muster, work } = await openProject();
  const look = (limit: number) => call('read', { path: 'a.txt', limit });
  world.model.on('card', [write('a.txt', 'one'), look(1), look(2), look(3), write('b.txt', 'b')]);
  const { card } = await work([{ key: 'card', checks }]);
  const seqs = async () => (await muster.call('listRewindPoints', { id: card.id })).seqs;
  expect(await seqs()).toEqual([1, 2, 3, 4, 5, 6]);
  for (const [seq, name] of [
    [4, 'c.txt'],
    [3, 'd.txt'],
  ]) {
    world.model.on('card', [...Array(seq - 1).fill(finish()), write(name, 'new')]);
    await muster.command('rewind', 'card', { seq });
    expect(world.filesOf(await muster.until('card', { status: 'completed' }))).toEqual(['README.md', 'a.txt', name]);
  }
});

test('a rewind keeps out what the set-up made, and is refused once the work has landed', async () => {
  const { world, muster, work, land } = await openProject({ board: { setup: 'echo made > made.txt' } });
  world.model.on('card', [bash('echo one > a.txt'), write('b.txt', 'b')]);
  await work([{ key: 'card', checks }]);
  world.model.on('card', []);
  await muster.command('rewind', 'card', { seq: 2 });
  await world.model.asked('card', 4);
  const task = await muster.until('card', { status: 'completed' });
  expect(world.filesOf(task)).toEqual(['README.md', 'a.txt']);
  expect(readFileSync(join(task.workspace, 'made.txt'), 'utf8')).toBe('made\n');
  await land('card');
  await expect(muster.command('rewind', 'card', { seq: 1 })).rejects.toThrow('Revert it first');
});

test('the diff since the last review leaves out the earlier work and the target, and a tick lasts until its file changes', async () => {
  const { world, muster, work, rest, changes, shown } = await openProject();
  const held = gate();
  world.model.on('card', [
    [write('a.txt', 'a'), write('b.txt', 'b'), bash('rm README.md')],
    finish(),
    write('b.txt', 'b2'),
    held.thenReply(finish()),
  ]);
  const { card } = await work([{ key: 'card', checks }]);
  await expect(shown('card', { view: 'since_review' })).rejects.toThrow('no review to compare with');
  const { tree } = await changes('card');
  for (const path of ['a.txt', 'b.txt', 'README.md']) await muster.command('markSeen', 'card', { path, tree });
  world.commit({ 'moved.txt': 'm' });
  await muster.command('retry', 'card', { text: 'Change b.' });
  await world.model.asked('card', 4);
  expect(await shown('card', { view: 'since_review' })).toEqual(['b.txt']);
  held.open();
  expect((await rest()).card.reviewed_commit).toBe(card.commit);
  expect(await shown('card', { view: 'since_review' })).toEqual(['b.txt']);
  expect((await changes('card')).seen.sort()).toEqual(['README.md', 'a.txt']);
  await muster.command('markSeen', 'card', { path: 'a.txt', tree, seen: false });
  expect((await changes('card')).seen).toEqual(['README.md']);
});

test('a question is answered from the conversation and the files, changes nothing and opens no attempt', async () => {
  const { world, muster, work } = await openProject();
  world.model.on('card', [[say('Tabs, since the Makefile needs them.'), write('a.txt', 'tabs\n')]]);
  const { card } = await work([{ key: 'card', checks }]);
  world.model.otherwise([[call('read', { path: 'a.txt' }), write('a.txt', 'changed')], say('For the Makefile.')]);
  const { question_id } = await muster.command('ask', 'card', {
    text: 'Why?',
    line: { path: 'a.txt', line: 1, code: 'tabs' },
  });
  await expect
    .poll(() => muster.events('card', 'QUESTION_ANSWERED'))
    .toMatchObject([{ data: { question_id, text: 'For the Makefile.' } }]);
  const { brief, results } = world.model.requests.at(-1);
  expect(brief).toMatch(/since the Makefile needs them[\s\S]*\+tabs[\s\S]*On a\.txt, line 1:[\s\S]*Why\?$/);
  expect(results).toEqual(['tabs\n', expect.stringContaining('There is no tool "write"')]);
  await expect
    .poll(async () =>
      (await muster.call('search', { query: { text: 'For the Makefile' } })).hits.map(({ kind }) => kind),
    )
    .toContain('comment');
  const after = await muster.task('card');
  expect(after).toMatchObject({
    status: 'completed',
    commit: card.commit,
    attempts: 1,
    spent: { tokens: card.spent.tokens + 220 },
  });
  expect((await muster.call('listAttempts', { id: card.id })).items).toHaveLength(1);

  await muster.change('card', { budget: { budget_tokens: 500 } });
  await muster.command('ask', 'card', { text: 'And then?' });
  await expect
    .poll(async () => (await muster.events('card', 'QUESTION_ANSWERED'))[1]?.data)
    .toMatchObject({ text: '', error: { code: 'budget_exhausted' } });
  await muster.add('later');
  await expect(muster.command('ask', 'later', { text: 'Why?' })).rejects.toThrow('has not finished');
});

test('a question about a failed task reads the files that it left, from the CLI with no server', async () => {
  const { world, muster, work } = await openProject();
  world.model.on('card', [write('a.txt', 'bad\n')]);
  await work([{ key: 'card', checks, max_attempts: 1, max_verification_rounds: 1 }]);
  await muster.close();
  world.model.otherwise([call('read', { path: 'a.txt' }), ({ results }) => say(`It says ${results[0]}`)]);
  expect(await world.cli('task', 'ask', '1', 'Why', 'did', 'it', 'fail?')).toMatchObject({
    code: 0,
    stdout: 'It says bad\n',
  });
  expect((await world.cli('task', 'rewind', '1')).stdout).toMatch(/^1 +agent +write a\.txt/);
});

test('work that had no files at first can go back to its first reply', async () => {
  const { world, muster, work } = await openProject();
  world.model.on('card', [write('a.txt', 'a')]);
  await work([{ key: 'card' }]);
  world.model.on('card', [write('b.txt', 'b')]);
  await muster.command('rewind', 'card', { seq: 1 });
  await world.model.asked('card', 4);
  expect(world.filesOf(await muster.until('card', { status: 'completed' }))).toEqual(['README.md', 'b.txt']);
});
