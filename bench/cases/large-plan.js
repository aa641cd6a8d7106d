import { startPostgres } from '../../test/support/postgres.js';
import { numbered } from '../support/rig.js';
import { row } from '../support/rounds.js';

/** The longest that a write to another board waits while 20,000 tasks are submitted. */
async function longestWait(muster) {
  const { id } = await muster.client.call('createBoard', { body: { name: 'other' } });
  const tasks = numbered(20_000, (index) => ({ key: `t${index}`, after: index % 2 ? [`t${index - 1}`] : [] }));
  let [isSubmitted, longest] = [false, 0];
  const submitting = muster.submit(tasks).finally(() => {
    isSubmitted = true;
  });
  while (!isSubmitted) {
    const start = performance.now();
    await muster.client.call('createTask', { id, body: { title: 'A write' } });
    longest = Math.max(longest, performance.now() - start);
  }
  await submitting;
  await muster.stop();
  return longest;
}

export async function largePlan(rig) {
  const postgres = await startPostgres();
  rig.cleanUps.push(postgres.remove);
  const rows = [];
  for (const [name, env] of Object.entries({ SQLite: {}, PostgreSQL: { MUSTER_DATABASE_URL: postgres.url } })) {
    const longest = await longestWait(await rig.muster({ slots: 0, env }));
    rows.push(row(`A write beside 20,000 tasks, ${name}`, 'ms', longest, 1000, { atMost: 1 }));
  }
  return rows;
}
