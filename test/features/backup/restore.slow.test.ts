import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'libsql';
import { expect, test } from 'vitest';
import { keepCopy } from '../../../src/platform/db/copies.ts';
import { copiesIn, damages, settledFile, sqliteWorld } from '../../support/damage.ts';
import { gitIn } from '../../support/files.ts';
import { call, finish, gate, write } from '../../support/model.ts';

test('every command names a damaged database and its remedy, and works again after that', async () => {
  const world = await sqliteWorld();
  const plan = world.planFile({ tasks: [{ key: 'a', run: 'touch a' }] });
  expect(await world.cli('run', plan)).toMatchObject({ code: 0 });
  damages['overwritten in the middle'](settledFile(world));
  const commands = [['doctor'], ['status'], ['task', 'list'], ['run', plan], ['land', plan], ['gc'], ['logs']];
  for (const args of [...commands, ['serve', '--no-open', '--port', '0'], ['export', join(world.root, 'out')]]) {
    const { code, stdout, stderr } = await world.cli(...args);
    expect([args, code, stdout + stderr]).toEqual([args, 1, expect.stringMatching(/is damaged.*\n *"muster restore"/)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  expect((await world.cli('restore', '--list', '--json')).json.copies).toMatchObject([{ reason: 'daily' }]);
  expect(await world.cli('restore')).toMatchObject({ code: 0, stdout: expect.stringContaining('-daily.db') });
  expect(await world.cli('doctor')).toMatchObject({ code: 0, stdout: expect.stringContaining('Its last copy is') });
  expect(await world.cli('land', plan)).toMatchObject({ code: 0 });
});

test('a server that meets damage says so and ends, and no restore is made under one that runs', async () => {
  const world = await sqliteWorld({ config: { heartbeat_timeout_seconds: 1 } });
  await world.cli('run', world.planFile({ tasks: [{ key: 'a', run: 'true' }] }));
  const db = new Sqlite(join(world.home, 'muster.db'));
  db.exec('create table bulk as select randomblob(17000000) as bytes');
  const [{ rootpage }] = db.prepare("select rootpage from sqlite_schema where name = 'tasks'").all();
  const path = settledFile(world);
  const first = await world.serve();
  expect(await world.cli('restore', copiesIn(world)[0])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Stop it'),
  });
  await first.kill('SIGTERM');

  settledFile(world);
  writeFileSync(path, readFileSync(path).fill('x', (rootpage - 1) * 4096, rootpage * 4096));
  const server = world.start('serve', '--no-open', '--port', '0');
  await expect.poll(() => server.output.stdout + server.output.stderr).toMatch(/Ctrl-C|is damaged/);
  expect(await world.cli('task', 'list')).toMatchObject({ code: 1, stderr: expect.stringContaining('is damaged') });
  expect(await server.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('"muster restore"') });
  expect(await world.cli('restore')).toMatchObject({ code: 0 });
});

test('work that is newer than the copy is kept, named, and not done again until a person says so', async () => {
  const world = await sqliteWorld();
  const held = gate();
  world.model.on('begun', [write('a.txt', 'one'), held.thenReply(write('b.txt', 'two')), finish()]);
  world.model.on('later', [write('draft.txt', 'the only copy'), call('block', { reason: 'Stuck.' })]);
  const muster = await world.open();
  const plan = { name: 'plan', tasks: [{ key: 'begun' }, { key: 'later', after: 'begun' }] };
  await muster.submit(plan);
  await world.model.asked('begun', 2);
  await keepCopy(muster.app.engine.home, 'daily', Date.now());
  held.open();
  const { begun, later } = await muster.settled();
  await muster.submit({ name: 'new', tasks: [{ key: 'unknown', run: 'echo kept > c.txt' }] });
  const { unknown } = await muster.settled();
  await muster.close();
  const branches = () => world.git('for-each-ref', 'refs/heads');
  const before = branches();
  damages['cut to 0 bytes'](settledFile(world));

  const { json } = await world.cli('restore', '--json');
  expect(branches()).toBe(before);
  expect(json.newer_branches.map(({ branch }) => branch)).toEqual(
    ['new/unknown', 'plan/begun', 'plan/later'].map((name) => `muster/${name}`),
  );
  const folderOf = ({ id }) => join(json.kept_in, id, 'work');
  expect(json.moved_folders.sort()).toEqual([later, unknown].map(folderOf).sort());
  expect(gitIn(folderOf(later))('status', '--short')).toBe('?? draft.txt');
  expect(world.git('worktree', 'list')).not.toContain('prunable');
  expect(world.git('show', `refs/muster/${begun.id}/before-restore:b.txt`)).toBe('two');

  const asked = world.model.requests.length;
  expect((await world.cli('run', world.planFile(plan))).stderr).toContain('--no-paused');
  expect(world.model.requests).toHaveLength(asked);

  world.model.on('later', [write('final.txt', ''), finish()]);
  await world.cli('board', 'set', '--no-paused', '--board', json.paused_boards[0].id);
  const again = await world.cli('run', world.planFile(plan), '--json');
  expect(again.code).toBe(0);
  expect(world.model.requests[asked].text).toContain('restored from a copy');
  expect(world.filesOf(again.json.tasks[1])).toEqual(['README.md', 'a.txt', 'b.txt', 'final.txt']);
  expect(world.git('merge-base', begun.commit, begun.branch)).toBe(begun.commit);
  expect(readFileSync(join(folderOf(later), 'draft.txt'), 'utf8')).toBe('the only copy');
  expect(world.fileOf(unknown, 'c.txt')).toBe('kept');
});
