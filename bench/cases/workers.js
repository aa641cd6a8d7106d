import { startPostgres } from '../../test/support/postgres.js';
import { numbered } from '../support/rig.js';
import { interleaved, row } from '../support/rounds.js';

/** Each worker has one slot, and the model takes 200 ms. */
export async function workers(rig) {
  const postgres = await startPostgres();
  rig.cleanUps.push(postgres.remove);
  async function tasksASecond(workers) {
    await postgres.query(`create database on_${workers}`);
    const env = { MUSTER_DATABASE_URL: new URL(`/on_${workers}`, postgres.url).href };
    const muster = await rig.muster({ slots: 0, env });
    for (let started = 0; started < workers; started++) await rig.start(['worker', '--slots=1'], 'joined', { env });
    const tasks = numbered(80, (index) => ({ key: `t${index}`, model: 'scripted/slow' }));
    return async () => (tasks.length * 1000) / (await muster.work(tasks)).ms;
  }
  const rates = await interleaved([await tasksASecond(4), await tasksASecond(1)], 3);
  return [row('4 PostgreSQL workers, beside 1', 'tasks/s', ...rates, { atLeast: 3.5 })];
}
