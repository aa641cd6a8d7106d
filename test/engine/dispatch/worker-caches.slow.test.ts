import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createCluster } from '../../support/cluster.ts';
import { needs } from '../../support/needs.ts';

test("clearing a board's cache reaches its workers", async () => {
  needs('bubblewrap');
  const { client, board, worker, submit, until } = await createCluster();
  await worker('one');
  await submit({ tasks: [{ key: 'card', run: 'touch ~/.cache/spoilt; readlink ~/.cache' }] });
  const { result: cache } = await until('card', { status: 'completed' });
  expect(existsSync(join(cache, 'spoilt'))).toBe(true);
  const { caches, kept } = await client.call('clearCache', { id: board.id });
  expect([caches, kept]).toEqual([[expect.stringContaining(`:${cache}`)], []]);
  expect(existsSync(join(cache, 'spoilt'))).toBe(false);
});
