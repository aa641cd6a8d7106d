import { execFileSync } from 'node:child_process';
import { numbered } from '../support/rig.js';
import { interleaved, row } from '../support/rounds.js';

/** From the model's call of `delegate` until it is told the result, with the changed file merged back. */
export async function fork(rig) {
  const files = numbered(10_000, (index) => [`d${index % 100}/f${index}`, `Line ${index}\n`.repeat(100)]);
  const repo = rig.repository(Object.fromEntries(files));
  const muster = await rig.muster({ repo });
  async function delegate(board) {
    execFileSync('sync');
    const [task] = (await muster.work([{ key: 'parent', model: 'scripted/fork' }], board)).tasks;
    if (!execFileSync('git', ['show', `${task.commit}:d0/f0`], { cwd: repo }).includes('changed'))
      throw new Error('The change did not come back.');
    return Number(task.result);
  }
  function copy() {
    execFileSync('sync');
    const since = performance.now();
    execFileSync('sh', ['-c', 'cp -a d* "$1"', 'sh', rig.folder()], { cwd: repo });
    return performance.now() - since;
  }
  const newBoard = () => muster.board({ repo });
  const board = await newBoard();
  const [later, first, copied] = await interleaved([
    () => delegate(board),
    async () => delegate(await newBoard()),
    copy,
  ]);
  return [
    row('Fork, `bash` and merge, beside cp -a', 'ms', later, copied, { atMost: 0.33 }),
    row("A board's first fork, beside cp -a", 'ms', first, copied, {}),
  ];
}
