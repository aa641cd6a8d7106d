import { expect, test } from 'vitest';
import { bash, call, ending, finish } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

test("a person's comment answers a waiting question, and an agent's or one on a line does not", async () => {
  const world = await createWorld();
  world.model.on('card', [call('interactive_feedback', { question: 'Which?' }), finish()]);
  const muster = await world.open();
  await muster.submit({ tasks: [{ key: 'card' }] });
  const { id } = await muster.approval();
  await muster.command('comment', 'card', { text: 'I would say red.', from: 'Main' });
  await muster.command('comment', 'card', { lines: [{ path: 'a', line: 1, text: 'Tidy this.' }] });
  expect(await muster.call('getApproval', { id })).toMatchObject({ status: 'pending' });
  await muster.until('card', { waiting: { approval_id: id } });
  await muster.command('comment', 'card', { text: 'Blue.' });
  expect(await muster.call('getApproval', { id })).toMatchObject({ status: 'approved', note: 'Blue.' });
  await muster.until('card', { status: 'completed' });
});

test('an unsent comment is kept once under its id, outlasts a restart, and goes when it is sent', async () => {
  const world = await createWorld();
  const first = await world.open();
  const { id } = await first.add('card');
  const line = { path: 'a', line: 1, code: 'x' };
  const keep = (comment: string, text: string) =>
    first.call('keepComment', { id, comment, body: { ...line, above: null, below: 'y', is_unique: true, text } });
  for (const text of ['Wh', 'Why?']) await keep('a', text);
  await keep('b', 'Later.');
  await expect(keep('no id', 'Why?')).rejects.toMatchObject({ code: 'invalid_input' });
  await first.close();

  const muster = await world.open();
  const unsent = () => muster.client.all('listUnsentComments', { id: muster.board.id });
  expect(await unsent()).toMatchObject([{ id: 'a', task_id: id, text: 'Why?', below: 'y' }, { id: 'b' }]);
  await muster.command('comment', 'card', { lines: [{ id: 'a', ...line, text: 'Why?' }] });
  expect(await unsent()).toMatchObject([{ id: 'b' }]);
});

test('the terminal names the agent that commented, and says once that a budget is spent', async () => {
  const world = await createWorld();
  world.model.on('card', [[bash('true'), ending({ usage: { prompt_tokens: 90_000, completion_tokens: 0 } })]]);
  const muster = await world.open();
  await muster.submit({ tasks: [{ key: 'card', budget: { budget_tokens: 30_000 } }] });
  await muster.settled();
  await muster.command('comment', 'card', { text: 'It needs more.', from: 'Main' });
  await muster.close();
  const { stdout } = await world.cli('task', 'show', 'card');
  expect(stdout).toContain('Main: It needs more.');
  expect(stdout.match(/The task has used/g)).toHaveLength(1);
  expect((await world.cli('logs', 'card')).stdout).toContain('comment by Main: It needs more.');
});
