import { expect, test } from 'vitest';
import { bash, finish, gate, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const lines = (count: number) => Array.from({ length: count }, (_, line) => `line ${line}\n`).join('');

test("a task's changes are its own: not its parent's, not setup's, and all of its rounds", async () => {
  const world = await createWorld({ files: { 'old.txt': lines(20), 'gone.txt': 'gone\n', 'edit.txt': 'one\n' } });
  const muster = await world.open();
  const script = String.raw`mv old.txt '新 名.txt'; rm gone.txt; echo two >> edit.txt; printf '\0\377' > image.bin; ln -s /etc/hostname link`;
  world.model.on('card', [bash(script), finish(), write('*.txt', 'later\n')]);
  await muster.submit({
    setup: 'touch set-up.txt',
    tasks: [
      { key: 'parent', run: 'touch parent.txt' },
      { key: 'card', after: 'parent' },
    ],
  });
  await muster.settled();
  await muster.command('retry', 'card', { text: 'One more file.' });
  const { id } = (await muster.settled()).card;

  expect(await muster.client.all('listChanges', { id, query: { view: 'own', limit: 2 } })).toMatchObject([
    { path: '*.txt', change: 'added', additions: 1 },
    { path: 'edit.txt', change: 'modified', additions: 1, deletions: 0 },
    { path: 'gone.txt', change: 'deleted', deletions: 1 },
    { path: 'image.bin', binary: true },
    { path: 'link', change: 'added' },
    { path: '新 名.txt', old_path: 'old.txt', change: 'renamed', additions: 0 },
  ]);
  const { diff } = await muster.call('getDiff', { id, query: { path: '*.txt' } });
  expect(diff.match(/^[+-].*/gm)).toEqual(['--- /dev/null', '+++ b/*.txt', '+later']);

  const download = (path) => muster.call('downloadFile', { id, query: { path } });
  expect([...new Uint8Array(await (await download('image.bin')).arrayBuffer())]).toEqual([0, 255]);
  expect(await (await download('link')).text()).toBe('/etc/hostname');
  expect((await download('新 名.txt')).headers.get('content-disposition')).toBe(
    "attachment; filename*=UTF-8''%E6%96%B0%20%E5%90%8D.txt",
  );
  for (const path of ['../config.json', '/etc/hostname', 'gone.txt', '.git/config'])
    await expect(download(path)).rejects.toMatchObject({ code: 'not_found' });
});

test('unfinished work can be looked at without entering the repository, and a long diff is cut', async () => {
  const world = await createWorld();
  const muster = await world.open();
  const held = gate();
  world.model.on('card', [bash('echo draft > draft.txt; seq 500000 > long.txt'), held.thenReply(bash('rm draft.txt'))]);
  const { id } = await muster.add('card');
  expect(await muster.call('listChanges', { id })).toMatchObject({ items: [], tree: null });
  await muster.command('start', 'card');
  await expect.poll(() => world.model.requests.length).toBe(2);

  const objects = world.git('count-objects');
  const { tree, ...live } = await muster.call('listChanges', { id });
  expect(live).toMatchObject({ files: 2, additions: 500_001 });
  expect(world.git('count-objects')).toBe(objects);
  const long = await muster.call('getDiff', { id, query: { path: 'long.txt', tree } });
  expect([long.truncated, long.diff.length < 100_000]).toEqual([true, true]);

  held.open();
  expect(world.filesOf(await muster.until('card', { status: 'completed' }))).toEqual(['README.md', 'long.txt']);
  expect(await (await muster.call('downloadFile', { id, query: { path: 'draft.txt', tree } })).text()).toBe('draft\n');
});
