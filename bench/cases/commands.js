import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { numbered } from '../support/rig.js';
import { interleaved, row } from '../support/rounds.js';

const [COUNT, WIDTH, run] = [200, 20, 'sleep 0.2'];

/** The command line of the sandbox that Muster gives a command, which is its first process. */
async function sandboxOf(muster) {
  const { tasks } = await muster.work([{ key: 'look', run: 'xargs -0 -n 1 </proc/1/cmdline', worktree: false }]);
  const words = tasks[0].result.split('\n');
  mkdirSync(words[words.indexOf('/tmp') - 1], { recursive: true });
  return words.slice(0, words.indexOf('bash')).join(' ');
}

/** Layers of twenty, in which each task comes after two of the layer before. */
export async function commands(rig) {
  const tasks = numbered(COUNT, (index) => {
    const layerBefore = index - (index % WIDTH) - WIDTH;
    const after = layerBefore < 0 ? [] : [0, 1].map((step) => `t${layerBefore + ((index + step) % WIDTH)}`);
    return { key: `t${index}`, after, run, worktree: false };
  });
  const rules = tasks.map(({ key, after }) => `${key}: ${after.join(' ')}\n\t@$(SANDBOX) ${run}\n`);
  const repo = rig.repository({ Makefile: `all: ${tasks.map(({ key }) => key).join(' ')}\n${rules.join('')}` });
  const [confined, free] = [
    await rig.muster({ repo, config: { sandbox: 'required' } }),
    await rig.muster({ repo, config: { sandbox: 'off' } }),
  ];
  const inMuster = (muster) => async () => (await muster.work(tasks)).ms / 1000;
  const inMake = (sandbox) => () => {
    const since = performance.now();
    execFileSync('make', ['-j8', `SANDBOX=${sandbox}`], { cwd: repo });
    return (performance.now() - since) / 1000;
  };
  const sides = [inMuster(confined), inMuster(free), inMake(await sandboxOf(confined)), inMake('')];
  const [sandboxed, bare, sandboxedMake, make] = await interleaved(sides);
  return [
    row('200 commands, beside make -j8', 's', sandboxed, make, { atMost: 1.1 }),
    row('The same with no sandbox', 's', bare, make, { atMost: 1.1 }),
    row("make with Muster's sandbox, beside make", 's', sandboxedMake, make, {}),
  ];
}
