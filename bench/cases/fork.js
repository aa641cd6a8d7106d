import { execFileSync } from 'node:child_process';
import { numbered } from '../support/rig.js';
import { interleaved, row } from '../support/rounds.js';

/** From the model's call of `delegate` until the sub-agent's command has run, and until the changed file is back. */
export async function fork(rig) {
  const files = numbered(10_000, (index) => [`d${index % 100}/f${index}`, `Line ${index}\n`.repeat(100)]);
  const repo = rig.repository(Object.fromEntries(files));
  const muster = await rig.muster({ repo });
  async function delegate(board) {
    execFileSync('sync');
    const [task] = (await muster.work([{ key: 'parent', model: 'scripted/fork' }], board)).tasks;
    if (!execFileSync('git', ['show', `${task.commit}:d0/f0`], { cwd: repo }).includes('changed'))
      throw new Error('The change did not come back.');
    return JSON.parse(task.result);
  }
  function copy() {
    execFileSync('sync');
    const since = performance.now();
    execFileSync('sh', ['-c', 'cp -a d* "$1"', 'sh', rig.folder()], { cwd: repo });
    return performance.now() - since;
  }
  const newBoard = () => muster.board({ repo });
  const board = await newBoard();
  let latest;
  const [untilRun, untilBack, first, copied] = await interleaved(
    [
      async () => {
        latest = await delegate(board);
        return latest[0];
      },
      () => latest[1],
      async () => (await delegate(await newBoard()))[1],
      copy,
    ],
    { rounds: 7 },
  );
  return [
    row('Fork and `bash`, beside cp -a', 'ms', untilRun, copied, { atMost: 0.33 }),
    row('The same, and the merge back', 'ms', untilBack, copied, { atMost: 0.33 }),
    row("All of that, as a board's first fork", 'ms', first, copied, {}),
  ];
}
