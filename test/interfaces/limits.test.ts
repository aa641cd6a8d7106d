import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Plan } from '../../src/contract/plan.ts';
import { readDocument } from '../../src/platform/config/document.ts';
import { temporaryFolder, writeFiles } from '../support/files.ts';
import { call } from '../support/model.ts';
import { createWorld } from '../support/world.ts';

const nested = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
const bomb = Array.from(
  { length: 12 },
  (_, n) =>
    `a${n}: &a${n} [${Array(9)
      .fill(n ? `*a${n - 1}` : 'x')
      .join()}]`,
).join('\n');

test.each([
  ['too deep', `tasks: ${nested(101)}`, 'at most 100 deep'],
  ['far too deep', `tasks: ${nested(20_000)}`, 'at most 100 deep'],
  ['its own alias', 'tasks: &all [*all]', 'at most 100 deep'],
  ['an alias bomb', bomb, 'at most 1000000 values'],
  ['too large', undefined, 'at most 32 MB'],
])('a plan that is %s is refused with the limit', (_, text, limit) => {
  const folder = temporaryFolder();
  writeFiles(folder, { 'plan.yaml': text ?? '' });
  if (!text) truncateSync(join(folder, 'plan.yaml'), 33 * 1024 * 1024);
  expect(() => readDocument(join(folder, 'plan.yaml'), Plan)).toThrow(limit);
});

test('a request or a tool call past a limit is refused with that limit, and changes nothing', async () => {
  const world = await createWorld();
  const muster = await world.open();
  await expect(muster.submit({ tasks: Array.from({ length: 50_001 }, (_, key) => ({ key })) })).rejects.toThrow(
    'at most 50000 tasks',
  );
  world.model.on('card', [call('finish', `{"summary": "Deep.", "metadata": {"a": ${nested(20_000)}}}`)]);
  await muster.submit({ tasks: [{ key: 'card' }] });
  const { card } = await muster.settled();
  expect([card.result, world.model.requests[1].last]).toEqual(['Done.', expect.stringContaining('Nothing was run')]);

  const body = `{"version": ${card.version}, "metadata": {"a": ${nested(20_000)}}}`;
  const response = await muster.api.request(`/api/tasks/${card.id}`, {
    method: 'PATCH',
    headers: { authorization: 'Bearer token' },
    body,
  });
  expect([response.status, await response.text()]).toEqual([400, expect.stringContaining('at most 100 deep')]);
  await muster.change('card', { metadata: { a: 'x'.repeat(60_000) } });
  await expect(muster.change('card', { metadata: { b: 'x'.repeat(60_000) } })).rejects.toThrow(
    'at most 100000 characters',
  );
  for (const [field, most] of Object.entries({ title: 500, description: 1_000_000, run: 100_000 }))
    await expect(muster.change('card', { [field]: 'x'.repeat(most + 1) })).rejects.toThrow(
      `at most ${most} characters`,
    );
  expect(Object.keys((await muster.task('card')).metadata)).toEqual(['a']);
});
