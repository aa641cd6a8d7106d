import { execFileSync } from 'node:child_process';
import { numbered } from '../support/rig.js';
import { interleaved, row } from '../support/rounds.js';

const [COUNT, WIDTH, run] = [200, 20, 'sleep 0.2'];

/** Layers of twenty, in which each task comes after two of the layer before. */
export async function commands(rig) {
  const tasks = numbered(COUNT, (index) => {
    const layerBefore = index - (index % WIDTH) - WIDTH;
    const after = layerBefore < 0 ? [] : [0, 1].map((step) => `t${layerBefore + ((index + step) % WIDTH)}`);
    return { key: `t${index}`, after, run, worktree: false };
  });
  const rules = tasks.map(({ key, after }) => `${key}: ${after.join(' ')}\n\t@${run}\n`);
  const repo = rig.repository({ Makefile: `all: ${tasks.map(({ key }) => key).join(' ')}\n${rules.join('')}` });
  const inMuster = async (sandbox) => {
    const muster = await rig.muster({ repo, config: { sandbox } });
    return async () => (await muster.work(tasks)).ms / 1000;
  };
  function inMake() {
    const since = performance.now();
    execFileSync('make', ['-j8'], { cwd: repo });
    return (performance.now() - since) / 1000;
  }
  const [sandboxed, bare, make] = await interleaved([await inMuster('required'), await inMuster('off'), inMake]);
  return [
    row('200 commands, beside make -j8', 's', sandboxed, make, { atMost: 1.1 }),
    row('The same with no sandbox', 's', bare, make, { atMost: 1.1 }),
  ];
}
