import { expect, test } from 'vitest';
import { say, verdict, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const tasks = [
  { key: 'a', run: 'echo a > a.txt' },
  { key: 'b', run: 'echo b > b.txt' },
];

test("a plan's goal is judged on all the work merged, and is met only when both kinds of check pass", async () => {
  const world = await createWorld();
  const plan = world.planFile({ checks: ['cat a.txt b.txt', { semantic: 'Both agree' }], tasks });
  world.model.verifier(() => verdict(false, 'They differ.'));
  const unmet = await world.cli('run', plan, '--json');
  expect(unmet).toMatchObject({
    code: 1,
    json: { tasks: [{ status: 'completed' }, { status: 'completed' }], goal: { status: 'failed' } },
  });
  expect(unmet.stderr).toMatch(/goal not met[\s\S]*They differ/);
  expect(world.model.verifierRequests()[0].brief).toMatch(/added a.txt\nadded b.txt/);
  expect(await world.cli('land', plan)).toMatchObject({ code: 2, stderr: expect.stringContaining('is not met') });

  world.model.verifier(() => verdict(true));
  expect(await world.cli('run', plan, '--json')).toMatchObject({
    code: 0,
    json: { goal: { verification: { passed: true } } },
  });
});

test('a goal is judged again when the work or the goal changes, and goes with its checks', async () => {
  const world = await createWorld();
  const muster = await world.open();
  await muster.submit({ checks: ['grep a a.txt'], tasks });
  await muster.until('(goal)', { status: 'completed' });

  await muster.change('a', { run: 'echo x > a.txt' });
  await muster.command('retry', 'a', { text: 'Again.' });
  await muster.until('(goal)', { status: 'failed' });
  await muster.submit({ checks: ['grep x a.txt'], tasks });
  await muster.until('(goal)', { status: 'completed' });
  await muster.submit({ checks: ['grep x a.txt', 'test -f c'], tasks: [...tasks, { key: 'c', run: 'touch c' }] });
  await muster.until('(goal)', { status: 'completed', verification: { checks: [{}, { passed: true }] } });
  expect((await muster.submit({ tasks })).goal).toBe(null);
  expect((await muster.task('(goal)')).archived).toBe(true);
});

test("a chat's goal has every answer checked until one meets it", async () => {
  const world = await createWorld();
  const muster = await world.open();
  const goalOf = async ({ session_id: id }) => (await muster.call('getChat', { id })).goal;
  world.model.otherwise([
    say('Done.'),
    write('notes.md', 'One.'),
    say('Done now.'),
    say('It is fine.'),
    say('Reworded.'),
    say('Hello.'),
  ]);
  world.model.verifier(() => verdict(false, 'It has no title.'));

  const chat = await muster.message('／Goal The notes\r\nare tidy\r\n\r\n- $ test -f notes.md');
  expect(await goalOf(chat)).toMatchObject({
    met: false,
    checks: [{ semantic: 'The notes\nare tidy' }, { shell: 'test -f notes.md' }],
    verification: { round: 3, reason: expect.stringContaining('It has no title.') },
  });
  expect(world.model.requests[1].last).toContain('The goal is not met');
  expect(world.model.verifierRequests()[0].brief).toMatch(/# The work\n\n```\nadded notes.md\n```/);

  world.model.verifier(() => verdict(true));
  await muster.message('Try again.');
  expect(await goalOf(chat)).toMatchObject({ met: true });
  await muster.message('Thanks.');
  expect(world.model.verifierRequests()).toHaveLength(3);

  await muster.message('/goal clear');
  expect(await goalOf(chat)).toBe(null);
  await expect(muster.message('/goal')).rejects.toThrow('say what must be true');
  await muster.call('deleteChat', { id: chat.session_id });
  expect(await muster.app.engine.db.sql.selectFrom('messages').selectAll().execute()).toEqual([]);
});

test('a goal from a channel is no way around the approval of commands', async () => {
  const muster = await (await createWorld()).open();
  await muster.changeAgent('main', { approve: ['bash'] });
  await expect(muster.message('/goal $ touch x')).rejects.toThrow('only in the web app');
});
