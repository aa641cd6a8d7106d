import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/files.ts';
import { bash, finish, gate } from '../../support/model.ts';
import { needs } from '../../support/needs.ts';
import { createWorld } from '../../support/world.ts';

const oldCaches = (folder: string) => readdirSync(folder).filter((name) => name.startsWith('old-cache'));

test('gc empties the caches only when asked, read-only folders too, and follows no link', async () => {
  needs('bubblewrap');
  const world = await createWorld();
  writeFiles(world.userHome, { 'mine/file': '' });
  const run = `cd ~/.cache && mkdir -p go-mod/a && touch go-mod/a/spoilt && chmod -R a-w go-mod && ln -s ${world.userHome}/mine link`;
  const { card } = await world.run({ tasks: [{ key: 'card', run }] });
  const board = join(world.home, 'boards', card.board_id);
  const spoilt = join(board, 'cache/go-mod/a/spoilt');

  await world.cli('gc');
  expect((await world.cli('gc', '--caches', '--dry-run')).stdout).toBe(
    `Would remove: events 0, run records 0, folders 0, package caches 1.\n  ${board}/cache\n`,
  );
  expect(existsSync(spoilt)).toBe(true);

  expect((await world.cli('gc', '--caches', '--json')).json).toMatchObject({ caches: [`${board}/cache`], kept: [] });
  expect([existsSync(spoilt), oldCaches(board)]).toEqual([false, []]);
  expect(existsSync(join(world.userHome, 'mine/file'))).toBe(true);
});

test('a task that is running keeps the old cache, and the next one starts with an empty one', async () => {
  needs('bubblewrap');
  const world = await createWorld();
  const muster = await world.open();
  const cleared = gate();
  world.model.on('busy', [
    bash('echo half >~/.npm/_cacache/package'),
    () => cleared.opened.then(() => bash('echo whole >>~/.npm/_cacache/package; cat ~/.npm/_cacache/package')),
    finish(),
  ]);
  await muster.submit({
    tasks: [{ key: 'busy' }, { key: 'next', after: 'busy', run: 'echo [$(ls ~/.npm/_cacache/)]' }],
  });
  await world.model.asked('busy', 2);
  const board = join(world.home, 'boards', muster.board.id);
  expect(await muster.call('clearCache', { id: muster.board.id })).toEqual({ caches: [`${board}/cache`], kept: [] });
  cleared.open();

  expect((await muster.settled()).next.result).toBe('[]');
  expect(world.model.requestsFor('busy')[2].last).toMatch(/^half\nwhole\n/);
  expect(oldCaches(board)).toHaveLength(1);
  await muster.call('collectGarbage', { body: {} });
  expect(oldCaches(board)).toEqual([]);
});

test('a board that has run nothing has no cache to clear, and an unknown one is refused', async () => {
  const muster = await (await createWorld()).open();
  expect(await muster.call('clearCache', { id: muster.board.id })).toEqual({ caches: [], kept: [] });
  await expect(muster.call('clearCache', { id: 'board_0' })).rejects.toMatchObject({ code: 'not_found' });
});
