// What a model is told, where that has misled a reader.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from './support/files.ts';
import { bash, finish, never, verdict, write } from './support/model.ts';
import { createWorld } from './support/world.ts';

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
  expect(brief).toContain('set-up has run');
  expect(last).toMatch(/^a\ninstalled\n+\[The command/);
});

test('a planner is told how the board’s checks combine with a task’s, and how long one may take', async () => {
  const world = await createWorld();
  world.model.on('planner', never);
  const muster = await world.open();
  await muster.call('changeBoard', { id: muster.board.id, body: { checks: ['npm test'] } });
  await muster.call('propose', { id: muster.board.id, body: { kind: 'plan', text: 'Add a parser.' } });
  await expect.poll(() => world.model.requests).toHaveLength(1);
  expect(world.model.requests[0].text).toMatch(/killed after 600 s.*npm test.*when it lands/s);
});
