import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/platform/shell/programs.ts';
import { needs } from '../support/needs.ts';
import { processesWith } from '../support/processes.ts';
import { standInFor } from '../support/stand-in.ts';
import { createWorld } from '../support/world.ts';

const bwrap = findProgram('bwrap', process.env);

async function findingOf(name: string, options: object) {
  const world = await createWorld(options);
  const { code, json } = await world.cli('doctor', '--json');
  expect(existsSync(join(world.home, 'workspaces')) ? readdirSync(join(world.home, 'workspaces')) : []).toEqual([]);
  return { code, ...json.checks.find((check) => check.name === name) };
}

test.each(['required', 'off'])('doctor tries commands with the sandbox %s', async (sandbox) => {
  expect(await findingOf('sandbox', { config: { sandbox } })).toMatchObject({
    code: 0,
    message: expect.stringContaining('Tried: writing'),
  });
});

test.each([
  ['setting up uid map: Permission denied', 'true', 'auto', 0],
  ['No permissions to create new namespace', 'true', 'required', 1],
  ['loopback: Failed RTM_NEWADDR: Operation not permitted', '[[ $* = *--unshare-net* ]]', 'auto', 1],
])('doctor names the AppArmor remedy for "%s"', async (complaint, when, sandbox, code) => {
  needs('bubblewrap');
  const { PATH } = standInFor(
    'bwrap',
    `if ${when}; then echo "bwrap: ${complaint}" >&2; exit 1; fi; exec ${bwrap} "$@"`,
  );
  expect(await findingOf('sandbox', { config: { sandbox }, env: { PATH } })).toMatchObject({
    code,
    message: expect.stringMatching(new RegExp(`${complaint}.*apparmor-profiles.*bwrap-userns-restrict`)),
  });
});

test.each([
  [
    'mktemp',
    'echo "mkdtemp failed: Operation not permitted" >&2; exit 1',
    'required',
    /temporary folder. mkdtemp failed/,
  ],
  [
    'bwrap',
    'while [ "$1" != bash ] && [ "$1" != /bin/sh ]; do shift; done; exec "$@"',
    'required',
    /can read.*\n.*can write.*\n.*outlives/,
  ],
  ['grep', 'exit 2', 'off', /may still be running.*cannot be read/],
])('doctor finds what a broken %s does to commands', async (program, script, sandbox, message) => {
  const { PATH } = standInFor(program, script);
  expect(await findingOf('sandbox', { config: { sandbox }, env: { PATH } })).toMatchObject({
    code: 1,
    message: expect.stringMatching(message),
  });
});

test('a kill of Muster ends its inhibitor, and with no sandbox a process that has left its group', async () => {
  const inhibitor = standInFor('caffeinate', 'shift; "$@"; true');
  const world = await createWorld({ config: { sandbox: 'off' }, env: { PATH: inhibitor.PATH } });
  expect((await world.cli('doctor')).stdout).toContain('caffeinate keeps this machine awake');
  const runaway = `${world.root}-runaway`;
  const command = `setsid bash -c 'sleep 100; :' ${world.root}-"runaway" & sleep 100`;
  const run = world.start('run', world.planFile({ tasks: [{ key: 'a', run: command }] }));
  const counts = () => [inhibitor.path, runaway].map((text) => processesWith(text).length);
  await expect.poll(counts).toEqual([1, 1]);
  await run.kill('SIGKILL');
  await expect.poll(counts).toEqual([0, 0]);
});
