import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../../src/platform/package-info.ts';
import { bash, call, finish, say, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

async function open(options = {}) {
  const world = await createWorld({ files: { 'style.css': 'a { color: blue }\n' } });
  const muster = await world.open(options);
  const decide = async (approve: boolean, note?: string) =>
    muster.call('decide', { id: (await muster.approval()).id, body: { approve, note } });
  return { world, muster, decide };
}

test.each(['task', 'agent', 'board'])(
  'a tool that the %s names waits, holds no slot, and runs once it is accepted',
  async (where) => {
    const { world, muster, decide } = await open({ slots: 1 });
    const approve = ['Bash'];
    if (where === 'agent') await muster.changeAgent('main', { approve });
    if (where === 'board') await muster.call('changeBoard', { id: muster.board.id, body: { approve } });
    world.model.on('card', [[write('before.txt', ''), bash('echo ran >> log.txt')]]);
    await muster.submit({ tasks: [{ key: 'card', ...(where === 'task' && { approve }) }, { key: 'next' }] });
    const { card, next } = await muster.settled();
    expect([card.status, card.waiting.reason, next.status]).toEqual(['blocked', 'approval', 'completed']);
    expect(existsSync(join(card.workspace, 'log.txt'))).toBe(false);
    const approval = await muster.approval();
    expect(approval).toMatchObject({
      kind: 'tool',
      task_id: card.id,
      tool: 'bash',
      input: { command: 'echo ran >> log.txt' },
    });

    // Unblocking is no way round it.
    await muster.command('unblock', 'card');
    await muster.settled();
    expect(await muster.approval()).toEqual(approval);
    await decide(true, 'wait, make it red');
    expect(
      world.fileOf(await muster.until('card', { status: 'completed', attempts: 1, diagnostics: [] }), 'log.txt'),
    ).toBe('ran');
    expect(world.model.requestsFor('card')[1].text.match(/make it red/g)).toHaveLength(1);
    await expect(muster.call('decide', { id: approval.id, body: { approve: false } })).rejects.toMatchObject({
      code: 'illegal_move',
    });
  },
);

test('a rejected call is not run, its diff was the real one, and the work is not handed in unread', async () => {
  const { world, muster, decide } = await open();
  world.model.on('card', [
    [call('edit', { path: 'style.css', old_text: 'blue', new_text: 'green' }), finish('Too early.')],
    write('style.css', 'a { color: red }\n'),
    finish('Red.'),
  ]);
  await muster.submit({ tasks: [{ key: 'card', approve: ['edit', 'write'] }] });
  expect((await decide(false)).diff).toBe('@@ -1,1 +1,1 @@\n-a { color: blue }\n+a { color: green }\n');
  expect((await decide(true)).diff).toContain('-a { color: blue }\n+a { color: red }');
  expect(await muster.until('card', { status: 'completed' })).toMatchObject({ result: 'Red.' });
  expect(world.model.requests[1].results).toEqual([
    expect.stringContaining('rejected this call'),
    expect.stringContaining('Not handed in'),
  ]);
});

test('what is asked survives a kill, and is withdrawn when its task is cancelled', async () => {
  const world = await createWorld();
  world.model.otherwise([
    call('interactive_feedback', { question: 'Which colour?', options: ['Red', { label: 'Blue' }] }),
  ]);
  const first = await world.serve();
  const board = await first.client.call('createBoard', { body: { name: 'b' } });
  await first.client.call('submitPlan', { id: board.id, body: { tasks: [{ key: 'kept' }, { key: 'dropped' }] } });
  const pending = async ({ client }) =>
    (await client.call('listApprovals', {})).items.sort((a, b) => b.title.localeCompare(a.title));
  await expect.poll(() => pending(first)).toHaveLength(2);
  const [kept, dropped] = await pending(first);
  await first.kill();

  const second = await world.serve();
  const { client } = second;
  expect(await pending(second)).toEqual([kept, dropped]);
  expect([kept.options, (await client.call('getTask', { id: kept.task_id })).waiting]).toMatchObject([
    ['Red', 'Blue'],
    { reason: 'question', message: 'Which colour?' },
  ]);
  await client.call('cancel', { id: dropped.task_id });
  await expect(client.call('decide', { id: dropped.id, body: { approve: true } })).rejects.toThrow('no longer asked');
  await client.call('decide', { id: kept.id, body: { approve: true, note: 'Crimson.' } });
  await expect.poll(() => client.call('getTask', { id: kept.task_id })).toMatchObject({ status: 'completed' });
  expect(world.model.requestsFor('kept').map(({ last }) => last.includes('Crimson.'))).toEqual([false, true]);
});

test('an edit of the task asks again, a block outlasts the answer, and a later attempt is told the answer', async () => {
  const { world, muster, decide } = await open();
  world.model.on('card', ({ turn, text }) =>
    turn === 0 && !text.includes('Not on Fridays.') ? bash('touch a.txt') : finish(),
  );
  await muster.submit({
    tasks: [{ key: 'card', approve: ['bash'], checks: ['false'], max_attempts: 1, max_verification_rounds: 1 }],
  });
  const { id } = await muster.approval();
  await muster.change('card', { approve: [] });
  expect((await muster.approval()).id).not.toBe(id);
  await muster.command('block', 'card');
  await decide(false, 'Not on Fridays.');
  expect((await muster.settled()).card.waiting.reason).toBe('human');
  await muster.command('unblock', 'card');
  await muster.until('card', { status: 'failed' });
  await muster.command('retry', 'card');
  await muster.until('card', { status: 'failed', attempts: 2 });
  expect(world.model.requests.at(-1).brief).toMatch(
    /rejected this call of bash[\s\S]*touch a.txt[\s\S]*Not on Fridays/,
  );
});

test('in a chat, writing back answers a question but approves no tool', async () => {
  const { world, muster, decide } = await open();
  await muster.changeAgent('main', { approve: ['bash'] });
  world.model.otherwise([call('interactive_feedback', { question: 'Sure?' }), bash('echo hi'), say('Done.')]);
  await muster.message('Do it');
  await muster.message('Quite sure');
  expect(world.model.requests[1].last).toBe('Quite sure');
  const { session_id } = await muster.message('yes');
  expect(await muster.approval()).toMatchObject({ tool: 'bash', session_id, task_id: null });
  await decide(true);
  await expect.poll(() => muster.events(undefined, 'REPLIED')).toHaveLength(1);
  expect(world.model.requests[2].last).toBe('yes');
});

test('a message waits for nobody, and one list gathers all that needs a person', async () => {
  const { world, muster } = await open();
  world.model.on('tells', [call('send_message', { text: 'The key in .env is live.' })]);
  world.model.on('asks', [call('interactive_feedback', { question: 'Which?' })]);
  world.model.on('stuck', [call('block', { reason: 'No access.' })]);
  await muster.submit({
    tasks: [
      { key: 'tells' },
      { key: 'asks' },
      { key: 'stuck' },
      { key: 'fails', run: 'false', max_attempts: 1 },
      { key: 'waits', after: 'asks' },
    ],
  });
  expect((await muster.settled()).tells.status).toBe('completed');
  const { count, approvals, tasks } = await muster.call('needsYou');
  expect([count, approvals.map(({ text }) => text).sort(), tasks.map(({ key }) => key)]).toEqual([
    4,
    ['The key in .env is live.', 'Which?'],
    ['stuck', 'fails'],
  ]);

  await expect(muster.call('dismissMessage', { id: (await muster.approval()).id })).rejects.toThrow('Accept or reject');
  await muster.call('dismissMessage', { id: approvals.find(({ kind }) => kind === 'message').id });
  await muster.command('archive', 'fails');
  expect((await muster.call('needsYou')).count).toBe(2);
});

test('run asks in a terminal, and without one stops and says how to answer', async () => {
  const world = await createWorld();
  world.model.on('card', [
    bash('touch a.txt \u001b[2K# hidden'),
    bash('touch b.txt'),
    call('interactive_feedback', { question: 'Which?', options: ['Red', 'Blue'] }),
  ]);
  const file = world.planFile({ tasks: [{ key: 'card', approve: ['bash'] }] });
  const piped = await world.cli('run', file);
  expect([piped.code, piped.stdout]).toEqual([1, expect.stringContaining('muster approval')]);
  const listed = (await world.cli('approval', 'list')).stdout;
  expect(listed).toContain(String.raw`touch a.txt \u{1b}[2K# hidden`);
  await world.cli('approval', 'reject', listed.split(' ')[0], '-m', 'Not that one.');

  // `script` gives the command a terminal.
  const command = `stty cols 100 rows 30; '${process.execPath}' '${packagePath('bin/muster.js')}' run '${file}'`;
  const terminal = spawn('script', ['-qec', command, '/dev/null'], {
    env: { ...world.env, TERM: 'xterm' },
    cwd: world.repo,
  });
  onTestFinished(() => void terminal.kill());
  const closed = once(terminal, 'close');
  let screen = '';
  terminal.stdout.on('data', (chunk) => {
    screen += chunk;
  });
  for (const [prompt, typed] of [
    ['Allow it?', 'maybe'],
    ['Allow it?', 'y, but be quick'],
    ['Your answer', '2'],
  ]) {
    await expect.poll(() => screen).toContain(prompt);
    screen = '';
    terminal.stdin.write(`${typed}\r`);
  }
  expect((await closed)[0]).toBe(0);
  expect(world.model.requests.slice(1).map(({ last }) => last.split('\n').at(-1))).toEqual([
    'Not that one.',
    'but be quick',
    'Blue',
  ]);
});
