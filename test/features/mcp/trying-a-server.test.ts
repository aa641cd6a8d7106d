import { chmodSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../../src/platform/package-info.ts';
import { writeFiles } from '../../support/files.ts';
import { createWorld } from '../../support/world.ts';

const script = packagePath('test/support/mcp-server.js');

async function tester(options = {}) {
  const world = await createWorld(options);
  const muster = await world.open();
  async function tryOut(body: object) {
    await muster.call('saveMcpServer', { name: 'own', body });
    return muster.call('testMcpServer', { name: 'own', query: { board: muster.board.id } });
  }
  return { world, muster, tryOut };
}

test.each([true, false])(
  'a server that the set-up makes is found, and the copy is removed (git: %s)',
  async (isRepo) => {
    const { world, muster, tryOut } = await tester({ isRepo });
    const body = { command: 'sh', args: ['made.sh', script] };
    expect((await tryOut(body)).problem).toContain('made.sh');
    await muster.call('changeBoard', { id: muster.board.id, body: { setup: `echo 'exec node "$1"' > made.sh` } });
    expect(await tryOut(body)).toMatchObject({ problem: null, tools: expect.arrayContaining(['echo']) });
    expect([existsSync(join(world.repo, 'made.sh')), readdirSync(join(world.home, 'workspaces'))]).toEqual([false, []]);
  },
);

test('a command line is split, but not a path or a variable with a space, and no shell is pretended', async () => {
  const { world, tryOut } = await tester({ env: { SPACED: 'a b' } });
  const program = join(world.root, 'My Tools/serve');
  writeFiles(world.root, { 'My Tools/serve': '#!/bin/sh\ntest "$2" = "a b" && exec node "$1"\n' });
  chmodSync(program, 0o755);
  expect((await tryOut({ command: program, args: [script, 'a b'] })).problem).toBeNull();
  expect((await tryOut({ command: `'${program}' ${script} $\{SPACED}` })).problem).toBeNull();
  for (const command of [`cd x && node ${script}`, `KEY=value node ${script}`])
    expect((await tryOut({ command })).problem).toContain('No shell runs its command');
});

test('a half-edited mask is refused, and never replaces the value', async () => {
  const { muster } = await tester();
  const save = (env: object) => muster.call('saveMcpServer', { name: 'own', body: { command: 'node', env } });
  await save({ KEY: 'made-up' });
  for (const env of [{ KEY: '•••••' }, { KEY: '••••••x' }, { KEY: '••••••', constructor: '••••••' }])
    await expect(save(env)).rejects.toThrow(/cannot tell which hidden value/);
});
