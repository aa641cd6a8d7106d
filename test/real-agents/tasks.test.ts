import { expect, test } from 'vitest';
import { never } from '../support/model.ts';
import { processesWith } from '../support/processes.ts';
import { askToRun, finish, names, only, programs, withAgent } from './programs.ts';
import { usageAfter } from './wire-formats.ts';

test.each(names)(
  '%s is refused a permission, repairs a failed check in the same conversation, and completes',
  async (name) => {
    const { write } = programs[name];
    const [before, after] = [
      [write('answer.txt', 'wrong'), askToRun(name, 'touch forbidden'), finish(name, 'First try.')],
      [write('answer.txt', 'right'), finish(name, 'Repaired.')],
    ];
    const { world, muster, model, start } = await withAgent(name, (request) =>
      (request.includes('The task is not complete') ? after : before).shift(),
    );
    await start({ checks: ['grep right answer.txt'] });
    for (const [text, approve] of [
      ['answer.txt', true],
      ['touch forbidden', false],
      ['answer.txt', true],
    ]) {
      const approval = await muster.approval();
      expect(approval.text).toBe(text);
      await muster.call('decide', { id: approval.id, body: { approve } });
    }
    const { card } = await muster.settled();
    expect(card).toMatchObject({
      status: 'completed',
      result: 'Repaired.',
      attempts: 1,
      verification: { passed: true, round: 2 },
    });
    expect(world.filesOf(card)).toEqual(['README.md', 'answer.txt']);
    // opencode tells only of a turn's last call.
    if (name !== 'opencode') expect(card.spent.tokens).toBe(model.tokens);
    expect(model.requests.at(-1)).toContain('touch forbidden');
    expect(model.requests.at(-1)).not.toContain('You may no longer remember');
  },
);

test.each(names)('%s is cancelled in the middle of a command', async (name) => {
  const marker = `sleep 600.${process.pid}`;
  const { world, muster, model, start } = await withAgent(name, [programs[name].run(`touch begun && ${marker}`)], {
    acp: { allow: 'all' },
  });
  await start();
  await expect.poll(() => processesWith(marker)).not.toEqual([]);
  await muster.command('cancel', 'card');
  await expect.poll(() => processesWith(marker)).toEqual([]);
  await muster.close();
  await expect.poll(() => processesWith(world.root)).toEqual([]);
  expect(model.requests).toHaveLength(1);
});

test.each(names)('%s still has its task after a rejection with a note', async (name) => {
  const [before, after] = [[programs[name].write('forbidden', 'x')], [finish(name)]];
  const { world, muster, model, start } = await withAgent(name, (request) =>
    (request.includes('Leave it') ? after : before).shift(),
  );
  await start({ description: 'Count the sheep.' });
  await muster.call('decide', { id: (await muster.approval()).id, body: { approve: false, note: 'Leave it.' } });
  const { card } = await muster.settled();
  expect([card.status, world.filesOf(card)]).toEqual(['completed', ['README.md']]);
  expect(model.requests.find((request) => request.includes('Leave it'))).toContain('Count the sheep.');
});

test.each(only('claude', 'codex'))(
  '%s is killed with Muster while it waits for an approval, and resumes its own conversation',
  async (name) => {
    const second = askToRun(name, 'echo second >> log');
    // Muster itself runs a call of its own tools once that is approved.
    const after = [...(name === 'codex' ? [] : [second]), finish(name)];
    const before = [askToRun(name, 'echo first >> log'), second];
    const { world, muster, model } = await withAgent(name, () => before.shift() ?? after.shift(), { works: false });
    const first = await world.serve();
    await first.client.call('submitPlan', { id: muster.board.id, body: { tasks: [{ key: 'card' }] } });
    await first.client.call('decide', { id: (await muster.approval()).id, body: { approve: true } });
    await expect.poll(async () => (await muster.approval()).text).toBe('echo second >> log');
    const { id } = await muster.approval();
    await first.kill();
    await expect.poll(() => processesWith(world.root)).toEqual([]);
    await (await world.serve()).client.call('decide', { id, body: { approve: true } });

    const card = await muster.until('card', { status: 'completed', attempts: 1 });
    expect(world.fileOf(card, 'log')).toBe('first\nsecond');
    expect(model.requests.at(-1)).toContain('echo first');
    expect(model.requests.at(-1)).not.toContain('You may no longer remember');
    // Codex tells of a model call only once its tools have returned.
    const untold = name === 'codex' ? usageAfter(2).total : 0;
    expect(card.spent.tokens).toBe(model.tokens - untold);
  },
);

test.each(only('claude', 'codex'))(
  '%s is stopped at a cap on tokens, and goes on once that is raised',
  async (name) => {
    let isRaised = false;
    let step = 0;
    const after = [finish(name)];
    const { muster, model, start } = await withAgent(
      name,
      // A real model takes a while, in which Muster can act.
      () => (isRaised ? after.shift() : ++step > 3 ? never() : programs[name].run(`touch file-${step}`)),
      { acp: { allow: 'all' } },
    );
    await start({ budget: { budget_tokens: 50_000 } });
    const stopped = await muster.until('card', { waiting: { reason: 'budget' } });
    expect(stopped.spent.tokens).toBeGreaterThan(63_000);
    expect(model.tokens - stopped.spent.tokens).toBeLessThan(100);
    isRaised = true;
    await muster.change('card', { budget: { budget_tokens: 1e6 } });
    const card = await muster.until('card', { status: 'completed', attempts: 1 });
    expect(model.tokens - card.spent.tokens).toSatisfy((missed) => missed >= 0 && missed < 100);
  },
);

test.each(only('claude'))('%s is stopped at a cap in dollars in the middle of its turn', async (name) => {
  const { env, run } = programs[name];
  const { muster, start } = await withAgent(name, [run('touch one'), run('touch two'), never()], {
    acp: { allow: 'all' },
    env: (url) => ({ ...env(url), ANTHROPIC_MODEL: 'claude-sonnet-4-5' }),
  });
  // A call costs 0.3 cents for its fresh input, 0.6 for what was cached, and 0.15 for its output.
  await start({ budget: { max_cost_usd: 0.015 } });
  const { spent } = await muster.until('card', { waiting: { reason: 'budget' } });
  expect(spent.cost_usd).toBeCloseTo(0.02, 2);
});

test.each(only('claude', 'codex'))('%s answers in a chat, and remembers it', async (name) => {
  const { muster, model } = await withAgent(name, []);
  for (const text of ['Hello', 'Again']) await muster.message(text);
  expect((await muster.events(undefined, 'REPLIED')).map(({ data }) => data.text)).toEqual(['Done.', 'Done.']);
  expect(model.requests.at(-1)).toContain('Hello');
  expect(model.requests.at(-1)).not.toContain('You may no longer remember');
});
