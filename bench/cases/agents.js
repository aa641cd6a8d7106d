// Agent tasks, beside LangGraph.
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { numbered } from '../support/rig.js';
import { interleaved, row } from '../support/rounds.js';

const kinds = ['agent', 'call'];
const independentTasks = (count) => numbered(count, (index) => ({ key: `t${index}` }));

export async function chain(rig) {
  const [muster, peer, hops] = [await rig.muster(), await rig.peer(), 200];
  const tasks = numbered(hops, (index) => ({ key: `t${index}`, after: index > 0 ? [`t${index - 1}`] : [] }));
  const times = await interleaved(
    [async () => (await muster.work(tasks)).msAtWork, ...kinds.map((kind) => () => peer('chain', hops, kind))],
    { warmUps: 5 },
  );
  const [ours, ...theirs] = times.map((ms) => ms / hops);
  return kinds.map((kind, index) =>
    row(`Chain of 200, beside LangGraph ${kind}s`, 'ms a hop', ours, theirs[index], { atMost: 0.5 }),
  );
}

export async function independent(rig) {
  const [muster, peer, count] = [await rig.muster(), await rig.peer(), 2000];
  const times = await interleaved([
    async () => (await muster.work(independentTasks(count))).ms,
    ...kinds.map((kind) => () => peer('independent', count, kind)),
  ]);
  const [ours, ...theirs] = times.map((ms) => (count * 1000) / ms);
  return kinds.map((kind, index) =>
    row(`2,000 tasks, beside LangGraph ${kind}s`, 'tasks/s', ours, theirs[index], { atLeast: 2 }),
  );
}

function kilobytesOf(file) {
  const db = new Sqlite(file, { readonly: true });
  const bytes = db.pragma('page_count', { simple: true }) * db.pragma('page_size', { simple: true });
  db.close();
  return bytes / 1024;
}

export async function steps(rig) {
  const [muster, peer, count] = [await rig.muster(), await rig.peer(), 200];
  const work = (count) =>
    muster.work([{ key: 'agent', model: `scripted/steps-${count}`, budget: { max_agent_iterations: count + 1 } }]);
  const [ours, theirs] = await interleaved([async () => (await work(count)).ms, () => peer('steps', count)]);
  const growthBy = (count) => async () => {
    const before = kilobytesOf(join(muster.home, 'muster.db'));
    await work(count);
    return (kilobytesOf(join(muster.home, 'muster.db')) - before) / count;
  };
  const growth = await interleaved([growthBy(count), growthBy(count / 4)]);
  return [
    row('200 tool steps, beside LangGraph', 'ms a step', ours / count, theirs / count, { atMost: 0.5 }),
    row('Database after 200 steps, beside 50', 'KB a step', ...growth, { atMost: 1.1 }),
  ];
}

export async function scale(rig) {
  const timeOfEach = (count) => async () => {
    const muster = await rig.muster();
    await muster.work(independentTasks(1000));
    const { ms } = await muster.work(independentTasks(count));
    await muster.stop();
    return ms / count;
  };
  const times = await interleaved([timeOfEach(20_000), timeOfEach(2000)], { warmUps: 0 });
  return [row('20,000 tasks, beside 2,000', 'ms a task', ...times, { atMost: 1.2 })];
}
