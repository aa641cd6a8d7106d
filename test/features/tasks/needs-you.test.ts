import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { TestClock } from '../../support/clock.ts';
import { createWorld } from '../../support/world.ts';

const HOUR = 3_600_000;

async function needing(muster): Promise<string[]> {
  const { count, tasks } = await muster.call('needsYou');
  const keys = tasks.map(({ key }) => key);
  expect(Object.values(await muster.tasks()).flatMap(({ key, needs_you }) => (needs_you ? key : []))).toEqual(keys);
  expect(count).toBe(keys.length);
  return keys;
}

test('the cards, the list and the terminal agree as parents die and time passes', async () => {
  const [world, clock] = [await createWorld(), new TestClock()];
  const muster = await world.open({ clock, slots: 0 });
  await muster.add('idea', { status: 'triage' });
  const parent = await muster.add('parent');
  await muster.add('child', { after: [parent.id] });
  for (const key of ['parent', 'child']) await muster.command('start', key);
  for (const command of Array(3).fill(['block', 'unblock']).flat()) await muster.command(command, 'parent');
  expect(await needing(muster)).toEqual([]);
  clock.advance(8 * HOUR);
  expect(await needing(muster)).toEqual(['idea']);
  clock.advance(16 * HOUR);
  expect(await needing(muster)).toEqual(['idea', 'parent']);
  await muster.command('cancel', 'parent');
  await muster.command('archive', 'idea');
  expect(await needing(muster)).toEqual(['child']);

  await muster.close();
  const { needs_you, boards } = JSON.parse((await world.cli('status', '--json')).stdout);
  expect([needs_you, boards[0].needs_you.length]).toEqual([1, 1]);
});

test('a task that was idle before the upgrade is counted', async () => {
  const [world, clock] = [await createWorld(), new TestClock()];
  const old = await world.open({ clock, slots: 0 });
  await old.add('idea', { status: 'triage' });
  await old.app.engine.db.transact(async (tx) => {
    await sql`drop index tasks_by_idleness`.execute(tx.sql);
    await sql`alter table tasks drop column idle_since`.execute(tx.sql);
    await tx.rows('migrations', { name: '0006-idle-tasks' }).delete();
  });
  await old.close();
  clock.advance(8 * HOUR);
  expect(await needing(await world.open({ clock, slots: 0 }))).toEqual(['idea']);
});
