import { expect, test } from 'vitest';
import { createWorld } from '../../support/world.ts';

test('a chain of 10,000 is taken, and a link that would close it is refused', async () => {
  const muster = await (await createWorld()).open({ slots: 0 });
  const tasks = Array.from({ length: 10_000 }, (_, n) => ({ key: `t${n}`, after: n > 0 ? [`t${n - 1}`] : [] }));
  const { items } = await muster.submit({ tasks: tasks.toReversed() });
  const [last, first] = [items[0], items.at(-1)];
  expect([first.status, last.status]).toEqual(['ready', 'blocked']);
  await expect(muster.call('link', { id: first.id, parent: last.id })).rejects.toMatchObject({ code: 'cycle' });
  expect(await muster.call('cancel', { id: first.id })).toMatchObject({ status: 'cancelled' });
});
