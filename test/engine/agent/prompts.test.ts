// What a model is told, where that has misled a reader.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/files.ts';
import { bash, finish, never, verdict, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

test('a worker sees its plan’s goal, apart from the checks that it must not break', async () => {
  const world = await createWorld();
  const muster = await world.open();
  await muster.call('changeBoard', { id: muster.board.id, body: { checks: ['test -e README.md'] } });
  await muster.submit({ checks: ['test -e whole', { semantic: 'It reads well.' }], tasks: [{ key: 'card' }] });
  await world.model.asked('card');
  const [goal, checks] = world.model.requests[0].brief.split('# The goal of the plan')[1].split('# Checks');
  expect(goal).toMatch(/- It reads well\.\s+```\ntest -e whole/);
  expect([checks.includes('test -e README.md'), checks.includes('whole')]).toEqual([true, false]);
});

test('workspace files add nothing until something is written in them', async () => {
  const world = await createWorld();
  const muster = await world.open();
  const { workspace } = await muster.call('getAgent', { id: 'main' });
  const systemPrompt = async (name: string) => {
    await muster.submit({ name, tasks: [{ key: name }] });
    await muster.settled();
    return world.model.requests.at(-1).system;
  };
  writeFiles(workspace, { 'USER.md': '\ufeff# About the person\r\n\r\nNothing is known yet.\r\n' });
  expect(await systemPrompt('untouched')).not.toContain('# From your');
  appendFileSync(join(workspace, 'SOUL.md'), 'Be terse.\n');
  expect(await systemPrompt('written')).toMatch(/# From your SOUL.md\n\nBe terse\.$/);
});

test('a verifier is told where the ignored files that it finds come from', async () => {
  const world = await createWorld({ files: { '.gitignore': 'installed\nleft\n' } });
  world.model.on('card', [[write('a', ''), write('left', '')], finish()]);
  world.model.verifier([bash('ls'), verdict(true)]);
  await world.run({ setup: 'touch installed', tasks: [{ key: 'card', checks: [{ semantic: 'It is there.' }] }] });
  const { brief, last } = world.model.verifierRequests().at(-1);
  expect(brief).toContain('set-up runs there');
  expect(last).toMatch(/^a\ninstalled\n+\[The command/);
});

test('a planner is told how the board’s checks combine with a task’s, and how long one may take', async () => {
  const world = await createWorld();
  world.model.on('planner', never);
  const muster = await world.open();
  await muster.call('changeBoard', { id: muster.board.id, body: { checks: ['npm test'] } });
  await muster.call('propose', { id: muster.board.id, body: { kind: 'plan', text: 'Add a parser.' } });
  await expect.poll(() => world.model.requests).toHaveLength(1);
  expect(world.model.requests[0].text).toMatch(/npm test.*when it lands.*killed after 600 s/s);
});

test('work that is sent back by a conflict reads the cause first, who wrote each side, and not the whole task again', async () => {
  const world = await createWorld();
  world.model.on('card', [[write('README.md', 'Mine.\n'), finish()], never]);
  const muster = await world.open();
  await muster.submit({ tasks: [{ key: 'card', description: 'A long description.' }] });
  await muster.settled();
  world.commit({ 'README.md': 'Theirs.\n' }, 'Reword the README');
  await muster.command('land', 'card');
  await world.model.asked('card', 2);
  const { last } = world.model.requests[1];
  expect(last).toMatch(/^# Your work could not land/);
  expect(last).toMatch(/The side marked [<>]{7} \w{12} comes from: "Reword the README"/);
  expect(last).not.toContain('A long description.');
});

test('a refused verdict comes with the verifier’s evidence, and asks for a summary of the whole task', async () => {
  const world = await createWorld();
  world.model.on('card', [[write('a', ''), finish()]]);
  world.model.verifier(verdict(false, 'No test covers it.', { error_logs: 'assert(true)' }));
  await world.run({ tasks: [{ key: 'card', max_attempts: 1, checks: [{ semantic: 'It is tested.' }] }] });
  expect(world.model.requestsFor('card')[1].last).toMatch(
    /No test covers it\.\s+What the verifier saw.*\s+```\nassert\(true\)\n```\s+Find the cause.*summary of the whole task/,
  );
});
