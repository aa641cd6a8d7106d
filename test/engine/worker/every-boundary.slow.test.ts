import { expect, test } from 'vitest';
import { packagePath } from '../../../src/platform/package-info.ts';
import { bash, call, delegate, finish, say, verdict, write } from '../../support/model.ts';
import { startCli } from '../../support/processes.ts';
import { createWorld } from '../../support/world.ts';

const BOUNDARIES = [
  ...['PHASE_STARTED', 'WORKSPACE_READY', 'MODEL_CALL_ENDED', 'TOOL_STARTED', 'TOOL_FINISHED'],
  ...['DELEGATED', 'RUN_PARKED', 'VERIFIED', 'RUN_ENDED'],
];

const plan = {
  land: 'auto',
  tasks: [
    { key: 'agent', approve: ['bash'], checks: ['test -f kid.txt', { semantic: 'It is there.' }] },
    { key: 'command', after: 'agent', run: 'cat kid.txt log.txt >> all.txt' },
  ],
};

async function outcome(isKilled: boolean) {
  const world = await createWorld();
  const append = bash('echo once >> log.txt');
  // A call whose outcome is unknown is made again, so one that ran twice would show.
  world.model.on('agent', ({ turn, last }) =>
    turn === 0
      ? delegate('batch', ['kid'])
      : turn === 1
        ? append
        : last.includes('unknown')
          ? write('log.txt', 'once\n')
          : finish(),
  );
  world.model.on('kid', [write('kid.txt', 'kid\n'), say('Written.')]);
  world.model.verifier([call('read', { path: 'kid.txt' }), verdict(true)]);
  const dying = {
    NODE_OPTIONS: `--require ${packagePath('test/support/die-at-boundary.cjs')}`,
    DIE_AFTER: BOUNDARIES.join(),
  };
  const options = { env: { ...world.env, ...(isKilled && dying) }, cwd: world.repo };
  let kills = 0;
  for (let code: number | null = null; code !== 0; kills += Number(code === null)) {
    const ended = await startCli(['run', world.planFile(plan), '--slots', '1'], options).ended;
    code = ended.code;
    expect(kills, ended.stdout).toBeLessThan(80);
    if (!code) continue;
    expect(ended.stdout).toContain('blocked (approval)');
    await world.cli('approval', 'accept', (await world.cli('approval', 'list', '--json')).json.approvals[0].id);
  }
  const muster = await world.open({ works: false });
  const tasks = Object.values(await muster.tasks()).map(({ status, attempts, landed, result, verification }) => [
    status,
    attempts,
    landed,
    result,
    verification?.passed,
  ]);
  const count = async (kind: string) => (await muster.events(undefined, kind)).length;
  return {
    kills,
    same: {
      tasks,
      tree: world.git('rev-parse', 'main^{tree}'),
      history: world.git('log', '--format=%s', 'main'),
      dirt: world.git('status', '-s'),
      once: await Promise.all(['DELEGATED', 'APPROVAL_REQUESTED', 'VERIFIED', 'LANDED'].map(count)),
    },
    repeated: world.model.requests.length - new Set(world.model.requests.map(({ brief, turn }) => brief + turn)).size,
  };
}

test('a kill after each boundary in turn gives the outcome of an undisturbed run', { timeout: 600_000 }, async () => {
  const [calm, killed] = [await outcome(false), await outcome(true)];
  expect(calm).toMatchObject({ kills: 0, same: { once: [1, 1, 1, 2] } });
  expect(killed).toMatchObject({ same: calm.same, repeated: 0 });
  expect(killed.kills).toBeGreaterThan(30);
});
