import { expect, test } from 'vitest';
import { bash, call, finish, gate, refuse, say } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const plan = { tasks: [{ key: 'card', description: 'Mend the pump.', checks: ['true # the check'], max_attempts: 1 }] };

function expectEveryCallAnswered({ messages }) {
  const asked = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
  expect(messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(asked);
}

test('after compaction the goal, the checks and the notes are restated, whatever the summary says', async () => {
  // At four characters a token this would seem to fit.
  const world = await createWorld({ files: { 'big.txt': '水泵坏了需要修理。\n'.repeat(200) } });
  world.configure({ providers: { local: world.model.provider({ context: 12_000, max_output: 1000 }) } });
  const held = gate();
  let steps = 0;
  world.model.on('card', async (request) => {
    await held.opened;
    if (request.isCompaction) return say('working');
    return steps++ < 8 ? [call('read', { path: 'big.txt' }), bash('true')] : finish();
  });
  const muster = await world.open();
  await muster.submit(plan);
  await muster.command('comment', 'card', { text: 'do not touch db/' });
  held.open();
  expect((await muster.settled()).card.status).toBe('completed');

  const { requests } = world.model;
  expect(requests.filter(({ isCompaction }) => isCompaction).length).toBeGreaterThan(1);
  for (const text of ['Mend the pump.', 'true # the check', 'do not touch db/', 'working']) {
    expect(requests.at(-1).brief).toContain(text);
  }
  for (const request of requests) {
    expectEveryCallAnswered(request);
    expect(request.text.match(/\p{Script=Han}/gu)?.length ?? 0).toBeLessThan(11_000);
  }
});

test.each([
  [1, 'completed'],
  [2, 'failed'],
])('%i overflow errors in a row: one compaction, one retry, and the task is %s', async (overflows, status) => {
  const world = await createWorld();
  let refused = 0;
  world.model.on('card', ({ isCompaction }) => {
    if (isCompaction) return say('Counted.');
    if (world.model.requests.length <= 2) return bash('seq 1500');
    return refused++ < overflows ? refuse(400, "This model's maximum context length is 4096 tokens") : finish();
  });
  const { card } = await world.run(plan);
  const { requests } = world.model;
  expect(card.status).toBe(status);
  expect(requests.map(({ isCompaction }) => isCompaction)).toEqual([false, false, false, true, false]);
  expect(requests[4].text.length).toBeLessThan(requests[2].text.length);
  expectEveryCallAnswered(requests[4]);
});

test("another model gets the history without the first one's reasoning and call ids", async () => {
  const world = await createWorld();
  world.model.on('card', [
    (request) => {
      request.send({ reasoning_content: 'Private thought.' });
      return bash('true');
    },
    call('block', { reason: 'Wait.' }),
  ]);
  await world.run(plan);
  await world.run({ tasks: [{ ...plan.tasks[0], model: 'local/small' }] });
  const [, own, other] = world.model.requests.map(({ messages }) => JSON.stringify(messages));
  expect(own).toMatch(/Private thought.*call_0_0/);
  expect(other).not.toMatch(/Private thought|call_0_0/);
  expectEveryCallAnswered(world.model.requests[2]);
});
