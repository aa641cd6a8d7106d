import { projectFiles, writing } from '../support/project.js';
import { numbered } from '../support/rig.js';
import { interleaved, row } from '../support/rounds.js';

const CROWD = Number(process.env.CROWD ?? 2000);
const [BATCH, WARM_UP] = [Math.min(100, CROWD), Math.min(500, CROWD)];

/** The first tasks are those of a second server, so that both sides can be timed in turn, under the same load. */
export async function crowded(rig) {
  const [full, empty] = [await rig.muster(), await rig.muster()];
  const newBoard = (muster) => muster.board({ repo: rig.repository(projectFiles), land: 'review' });
  let made = 0;
  async function timeOfEach(muster, board, count) {
    const wanted = numbered(count, () => writing(`t${made++}`));
    const { ms, tasks } = await muster.work(wanted, board);
    if (!tasks.every(({ workspace, landing }) => workspace && landing.state === 'possible'))
      throw new Error('Not all have files that wait to land.');
    return ms / count;
  }
  const board = await newBoard(full);
  await timeOfEach(full, board, CROWD);
  // Or the first ones would be slow for the JIT's sake, and flatter the later ones.
  await timeOfEach(empty, await newBoard(empty), WARM_UP);
  const times = await interleaved([
    () => timeOfEach(full, board, BATCH),
    async () => timeOfEach(empty, await newBoard(empty), BATCH),
  ]);
  return [
    row(`After ${CROWD.toLocaleString('en')} that wait, beside the first`, 'ms a task', ...times, { atMost: 1.2 }),
  ];
}
