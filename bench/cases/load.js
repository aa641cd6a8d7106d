// A server under load, beside an idle one.
import { setTimeout as sleep } from 'node:timers/promises';
import { numbered } from '../support/rig.js';
import { interleaved, quantile, row } from '../support/rounds.js';

const tasksOn = (model, count) => numbered(count, (index) => ({ key: `t${index}`, model: `scripted/${model}` }));

/** Returns the function that measures how long the slowest reads of a task take. */
async function latencyOf({ client }) {
  const board = await client.call('createBoard', { body: { name: 'read' } });
  const { id } = await client.call('createTask', { id: board.id, body: { title: 'Read me' } });
  return async () => {
    const times = [];
    while (times.length < 500) {
      const since = performance.now();
      await client.call('getTask', { id });
      times.push(performance.now() - since);
      await sleep(5);
    }
    return quantile(times, 0.99);
  };
}

/** Each agent is sent twenty words a second. */
export async function streaming(rig) {
  const [idle, busy] = [await latencyOf(await rig.muster()), await rig.muster({ slots: 500 })];
  const latency = await latencyOf(busy);
  async function whileStreaming() {
    const id = await busy.submit(tasksOn('talk', 500));
    await busy.until(({ busy_slots }) => busy_slots === 500);
    await sleep(3000);
    const p99 = await latency();
    const tasks = await busy.client.all('listTasks', { id });
    if (!tasks.every(({ activity }) => activity?.action === 'thinking')) throw new Error('Not all were streaming.');
    await busy.client.call('commandTasks', { id, body: { command: 'cancel', tasks: tasks.map(({ id }) => id) } });
    await busy.idle();
    return p99;
  }
  const before = busy.megabytes();
  const latencies = await interleaved([whileStreaming, idle]);
  const peak = busy.megabytes('VmHWM');
  return [
    row('500 streams, beside idle: most memory', 'MB', peak, before, { figure: peak, atMost: 500 }),
    row('500 streams, beside idle: API p99', 'ms', ...latencies, { atMost: 5 }),
  ];
}

/** The idle server has done as many tasks, so that both have loaded the same code and filled the same caches. */
export async function parked(rig) {
  const [idle, waiting] = [await rig.muster(), await rig.muster()];
  await idle.work(tasksOn('instant', 10_000));
  const id = await waiting.submit(tasksOn('ask', 10_000));
  await waiting.idle();
  const tasks = await waiting.client.all('listTasks', { id });
  if (!tasks.every((task) => task.waiting?.reason === 'question')) throw new Error('Not all are parked.');
  // The search index catches up first, and V8 gives unused memory back up to 100 s after that.
  await sleep(180_000);
  const [held, usual] = [waiting.megabytes(), idle.megabytes()];
  const latencies = await interleaved([await latencyOf(waiting), await latencyOf(idle)]);
  return [
    row('10,000 parked, beside idle: added memory', 'MB', held, usual, { figure: held - usual, atMost: 10 }),
    row('10,000 parked, beside idle: API p99', 'ms', ...latencies, { atMost: 5 }),
  ];
}
