import { startPostgres } from '../../test/support/postgres.js';
import { numbered } from '../support/rig.js';
import { interleaved, row } from '../support/rounds.js';

/**
 * Each worker has one slot, and the model takes 200 ms. With an instant one, the write lock or the cores set the ceiling.
 * Each gets as many tasks as the single one, so that all are equally warm.
 */
export async function workers(rig) {
  const postgres = await startPostgres();
  rig.cleanUps.push(postgres.remove);
  async function cluster(workers) {
    await postgres.query(`create database on_${workers}`);
    const env = { MUSTER_DATABASE_URL: new URL(`/on_${workers}`, postgres.url).href };
    const muster = await rig.muster({ slots: 0, env });
    for (let started = 0; started < workers; started++) await rig.start(['worker', '--slots=1'], 'joined', { env });
    return (model, tasksAWorker, each) => async () => {
      const tasks = numbered(tasksAWorker * workers, (index) => ({ key: `t${index}`, model }));
      return (tasks.length * each * 1000) / (await muster.work(tasks)).ms;
    };
  }
  const both = [await cluster(4), await cluster(1)];
  const steps = await interleaved(both.map((rateOf) => rateOf('scripted/steps-100', 1, 100)));
  const tasks = await interleaved(both.map((rateOf) => rateOf('scripted/slow', 80, 1)));
  return [
    row('4 PostgreSQL workers, beside 1', 'tasks/s', ...tasks, { atLeast: 3.5 }),
    row('The same with an instant model', 'steps/s', ...steps, {}),
  ];
}
