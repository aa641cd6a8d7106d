import { expect, test } from 'vitest';
import { columnOf, columns, dropOn } from '../../../src/contract/moves.ts';
import { bash, finish, gate, never, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

async function open(options = {}) {
  const world = await createWorld();
  return { world, muster: await world.open(options) };
}

test('result and metadata are edited only once a task has ended, key by key, with an event', async () => {
  const { world, muster } = await open();
  const held = gate();
  world.model.on('card', held.thenReply(finish('First.', { metadata: { kept: 1, changed: { a: 1 }, gone: true } })));
  await muster.add('card');
  const refusal = { code: 'illegal_move', message: expect.stringContaining('completed, failed or cancelled') };
  await expect(muster.change('card', { result: 'Early.' })).rejects.toMatchObject(refusal);
  await muster.command('start', 'card');
  await muster.until('card', { status: 'running' });
  await expect(muster.change('card', { title: 'Lost', metadata: {} })).rejects.toMatchObject(refusal);
  held.open();
  const done = await muster.until('card', { status: 'completed', title: 'card' });

  const metadata = { changed: { b: null }, gone: null, absent: null, zero: 0, empty: '', no: false };
  const edited = await muster.change('card', { title: 'card', result: 'Second.', metadata });
  expect(edited.metadata).toEqual({ kept: 1, changed: { b: null }, zero: 0, empty: '', no: false });
  await muster.change('card', { result: 'Second.', metadata: { kept: 1 } });
  expect((await muster.events('card', 'EDITED')).map(({ data }) => data)).toEqual([
    {
      fields: ['result', 'metadata'],
      changes: { result: { old: 'First.', new: 'Second.' }, metadata: { old: done.metadata, new: edited.metadata } },
    },
  ]);
  expect(await muster.task('card')).toMatchObject({ version: done.version + 1, commit: done.commit });
});

test('a bad edit is refused by name and changes nothing', async () => {
  const { muster } = await open();
  const parent = await muster.add('parent');
  const card = await muster.add('card', { after: [parent.id], model: 'local/big' });
  const cases = [
    ['card', { version: card.version + 1, title: 'New' }, 'stale_version', `version ${card.version}`],
    ['card', { version: undefined, title: 'New' }, 'invalid_input', '"version"'],
    ['card', { status: 'completed' }, 'invalid_input', 'by a command'],
    ['card', { title: ' ' }, 'invalid_input', 'title: This cannot be empty'],
    ['card', { metadata: null }, 'invalid_input', 'metadata'],
    ['card', { run: 'true' }, 'invalid_input', 'calls no model'],
    ['parent', { title: 'New', after: [card.id] }, 'cycle', 'New → card → New'],
  ];
  for (const [key, changes, code, message] of cases)
    await expect(muster.change(key, changes)).rejects.toMatchObject({
      code,
      message: expect.stringContaining(message),
    });
  expect(await muster.tasks()).toEqual({ parent, card });
  expect(await muster.change('card', { run: 'true', model: null, after: [] })).toMatchObject({
    run: 'true',
    agent: null,
    after: [],
  });
});

test("a child that has not begun gets its parent's edited result", async () => {
  const { world, muster } = await open();
  await muster.submit({ tasks: [{ key: 'parent', run: 'echo wrong' }] });
  const { parent } = await muster.settled();
  await muster.call('changeBoard', { id: muster.board.id, body: { paused: true } });
  await muster.add('child', { after: [parent.id] });
  await muster.command('start', 'child');
  await muster.change('parent', { result: 'Corrected by hand.' });
  await muster.call('changeBoard', { id: muster.board.id, body: { paused: false } });
  await muster.until('child', { status: 'completed', attempts: 1 });
  expect(world.model.requests[0].brief).toContain('Corrected by hand.');
});

test('a paused board stops at the next step, starts nothing and holds up no other board', async () => {
  const { world, muster } = await open({ slots: 1 });
  const held = gate();
  world.model.on('first', [held.thenReply(bash('echo once >> log.txt'))]);
  await muster.submit({ tasks: [{ key: 'first' }, { key: 'second' }] });
  await expect.poll(() => world.model.requests.length).toBe(1);
  await muster.call('changeBoard', { id: muster.board.id, body: { paused: true } });
  held.open();
  await muster.add('third');
  await muster.command('start', 'third');

  const other = await muster.call('createBoard', { body: { name: 'other' } });
  const { items } = await muster.call('submitPlan', { id: other.id, body: { tasks: [{ key: 'free', run: 'true' }] } });
  await expect.poll(() => muster.call('getTask', { id: items[0].id })).toMatchObject({ status: 'completed' });
  expect(Object.values(await muster.settled()).map(({ status }) => status)).toEqual(['ready', 'ready', 'ready']);
  expect(world.model.requests).toHaveLength(1);

  await muster.call('changeBoard', { id: muster.board.id, body: { paused: false } });
  await muster.until('third', { status: 'completed' });
  const first = await muster.until('first', { status: 'completed', attempts: 1 });
  expect(world.fileOf(first, 'log.txt')).toBe('once');
});

test("a board's checks, setup and target apply to its tasks", async () => {
  const { world, muster } = await open();
  world.git('branch', 'release');
  world.commit({ 'only-on-main.txt': '' });
  const change = (body) => muster.call('changeBoard', { id: muster.board.id, body });
  await expect(change({ target: 'relase' })).rejects.toThrow('Did you mean "release"?');
  await change({ paused: true, checks: 'test -f README.md' });
  expect((await muster.add('none', { checks: [] })).checks).toEqual([]);
  await muster.add('card', { run: 'ls' });
  await muster.command('start', 'card');
  await change({ target: 'release', setup: 'touch set-up.txt', paused: false });
  expect(await muster.until('card', { status: 'completed' })).toMatchObject({
    result: 'README.md\nset-up.txt',
    verification: { checks: [{ command: 'test -f README.md' }] },
  });
});

test('a command for many tasks does what it can, and says what it could not', async () => {
  const { muster } = await open({ slots: 0 });
  const [a, idea, b] = [await muster.add('a'), await muster.add('idea', { status: 'triage' }), await muster.add('b')];
  const body = { command: 'start', tasks: [a.id, idea.id, 'task_none', b.id, a.id] };
  expect(await muster.call('commandTasks', { id: muster.board.id, body })).toMatchObject({
    done: [a.id, b.id],
    refused: [
      { id: idea.id, error: { code: 'illegal_move' } },
      { id: 'task_none', error: { code: 'not_found' } },
    ],
  });
  expect(await muster.tasks()).toMatchObject({
    a: { status: 'ready' },
    b: { status: 'ready' },
    idea: { status: 'triage' },
  });
});

test('every drop that the board allows is a command that takes the card there', async () => {
  const { world, muster } = await open({ slots: 0 });
  world.model.otherwise(never);
  const states = { triage: [], backlog: [], ready: ['start'], blocked: ['start', 'block'], cancelled: ['cancel'] };
  let allowed = 0;
  for (const [status, commands] of Object.entries(states)) {
    for (const archiving of [[], ['archive']]) {
      for (const column of columns) {
        let task = await muster.add('card', status === 'triage' ? { status } : {});
        for (const command of [...commands, ...archiving]) task = await muster.call(command, { id: task.id });
        const { command } = dropOn(column, task);
        if (!command) continue;
        allowed++;
        // With no slot, a card for Running gets as far as Ready.
        expect(columnOf(await muster.call(command, { id: task.id })), `${status} ${archiving} → ${column}`).toBe(
          column === 'running' ? 'ready' : column,
        );
      }
    }
  }
  expect(allowed).toBe(28);
});

test('search looks at every text, in any case or width, and takes wildcards as they are', async () => {
  const { muster } = await open();
  const tasks = [
    await muster.add('Éclair 100%'),
    await muster.add('修复登录', { description: 'The ＡＰＩ times out.' }),
    await muster.add('third', { run: 'make api' }),
  ];
  const search = async (q) =>
    (await muster.call('searchTasks', { id: muster.board.id, query: { q } })).items.map(
      (id) => tasks.findIndex((task) => task.id === id) + 1,
    );
  expect(await Promise.all(['éCLAIR', '%', '_', '登录 api', 'Api', '#2', '3'].map(search))).toEqual([
    [1],
    [1],
    [],
    [2],
    [2, 3],
    [2],
    [3],
  ]);
});

test('attempts, the transcript and tool calls can be read back', async () => {
  const { world, muster } = await open();
  world.model.on('card', [[bash('echo hello'), write('a.txt', 'a')], finish('Tried.')]);
  await muster.add('card', { checks: ['test -f b.txt'], max_attempts: 1, max_verification_rounds: 1 });
  await muster.command('start', 'card');
  const { id } = await muster.until('card', { status: 'failed' });
  await muster.change('card', { checks: [] });
  await muster.command('retry', 'card', { text: 'Never mind b.' });
  await muster.until('card', { status: 'completed' });

  const { items: attempts } = await muster.call('listAttempts', { id });
  expect(attempts).toMatchObject([
    {
      number: 1,
      outcome: 'failed',
      error: { code: 'checks_failed' },
      verification: { checks: [{ exit_code: 1 }] },
      spent: { tokens: 220 },
    },
    { number: 2, outcome: 'completed', error: null, spent: { tokens: 220 } },
  ]);
  const session = attempts[1].session_ids[0];
  expect(await muster.client.all('getTranscript', { id: session, query: { limit: 2 } })).toMatchObject([
    { kind: 'brief' },
    { kind: 'notice' },
    { kind: 'person', text: 'Never mind b.' },
    { kind: 'reply', calls: [{ name: 'bash', detail: 'echo hello', state: 'done' }, { name: 'write' }] },
    { kind: 'reply', calls: [{ name: 'finish', detail: 'Tried.' }] },
  ]);
  expect((await muster.call('getToolCall', { id: session, seq: '3', position: '0' })).output).toContain('hello');
  await expect(muster.call('getToolCall', { id: session, seq: 'x', position: '0' })).rejects.toMatchObject({
    code: 'not_found',
  });
});
