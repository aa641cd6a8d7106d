// One run's fault stays its own, and a defect of Muster's says nothing against the work.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { delegate, never, say } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const kindOf = (muster, name: string) => muster.app.engine.features.merged('runKinds')[name];

test('a hook that throws for one run holds up no other', async () => {
  const muster = await (await createWorld()).open();
  const kind = kindOf(muster, 'command');
  const { onChanged } = kind;
  kind.onChanged = async (tx, run, before) => {
    await onChanged(tx, run, before);
    if (run.spec.title === 'bad') throw new TypeError('A hook is broken.');
  };
  await muster.submit({ tasks: ['before', 'bad', 'after'].map((key) => ({ key, run: 'true' })) });
  const tasks = await muster.settled();
  expect(Object.values(tasks).map(({ status }) => status)).toEqual(['completed', 'completed', 'completed']);
  expect(new Set(muster.faults.splice(0).map(String))).toEqual(new Set(['TypeError: A hook is broken.']));
});

test("the sub-agent of a chat whose agent's folder was renamed can be cancelled, and other work goes on", async () => {
  const world = await createWorld();
  world.model.otherwise((request) =>
    request.assignment ? never() : request.turn === 0 ? delegate('batch', ['helper']) : say('Done.'),
  );
  const first = await world.open();
  await first.addAgent('notes');
  const { id } = await first.call('createChat', { body: { agent: 'notes', text: 'Go.' } });
  await world.model.asked('helper');
  await first.close();
  renameSync(join(world.home, 'agents/notes'), join(world.home, 'agents/renamed'));

  const muster = await world.open();
  await muster.submit({ tasks: [{ key: 'card', run: 'true' }] });
  await muster.until('card', { status: 'completed' });
  const helper = async () => (await muster.call('chatSubAgents', { id })).items[0];
  await expect
    .poll(helper)
    .toMatchObject({ waiting: { reason: 'setup', message: expect.stringContaining('"notes"') } });
  await muster.call('cancelSubAgent', { id: (await helper()).id, body: {} });
  expect(await helper()).toMatchObject({ status: 'cancelled' });
});

test('a defect is tried three times, keeps its stack, and costs no attempt', async () => {
  const clock = new TestClock();
  const muster = await (await createWorld()).open({ clock });
  const { phases } = kindOf(muster, 'command');
  const { verify } = phases;
  phases.verify = function brokenPhase() {
    throw new TypeError('A phase is broken.');
  };
  await muster.submit({ tasks: [{ key: 'card', run: 'true', max_attempts: 1 }] });
  await expect
    .poll(() => {
      clock.advance(1000);
      return muster.task('card');
    })
    .toMatchObject({
      waiting: { cause: 'defect', until: null },
      error: { output: expect.stringContaining('brokenPhase') },
    });
  expect(muster.faults.splice(0)).toHaveLength(3);

  phases.verify = verify;
  await muster.command('unblock', 'card');
  expect(await muster.until('card', { status: 'completed' })).toMatchObject({ attempts: 1, error: null });
});

test('--json-logs has the stack of a defect', async () => {
  const world = await createWorld();
  const muster = await world.open({ works: false });
  await muster.submit({ tasks: [{ key: 'card', run: 'true' }] });
  await muster.app.engine.db.sql.updateTable('runs').set({ phase: 'unheard-of' }).execute();
  await muster.close();

  const { output } = world.start('serve', '--no-open', '--port', '0', '--json-logs');
  await expect.poll(() => output.stdout).toMatch(/"err".*\n/);
  const { err } = JSON.parse(output.stdout.split('\n').find((line) => line.includes('"err"')));
  expect(err.stack).toMatch(/unheard-of[\s\S]*\n +at runPhases/);
});
