// Random graphs, and random acts of the user. What is asserted is found out with git alone.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commitFiles, gitIn, writeFiles } from '../../support/files.ts';
import { bash, finish } from '../../support/model.ts';
import { openProject } from '../../support/projects.ts';

const KINDS = [
  ...['commit', 'commit', 'reset', 'reset', 'revert', 'archive', 'change the target'],
  ...['edit a branch', 'edit a folder', 'add a check', 'request changes', 'land all', 'land all', 'revert a task'],
  ...['start', 'start', 'start', 'land', 'land', 'land', 'land', 'land'],
];
const node = fc.record({ parents: fc.array(fc.nat(), { maxLength: 2 }), isAgent: fc.boolean() });
const cases = fc.sample(
  fc.record({
    nodes: fc.array(node, { minLength: 6, maxLength: 8 }),
    acts: fc.array(fc.tuple(fc.constantFrom(...KINDS), fc.nat()), { minLength: 24, maxLength: 24 }),
  }),
  { seed: Number(process.env.SEED ?? 20_261_229), numRuns: Number(process.env.RUNS ?? 6), unbiased: true },
);

const STYLES = ['merge', 'squash', 'rebase'];

const SETUP = 'git ls-files > listing';

const styled = cases.map((each, index) => ({ ...each, merge: STYLES[index % STYLES.length] }));

test.for(styled)('receipts are true, and what lands is what was shown: case %#', async ({ nodes, acts, merge }) => {
  const { world, muster, rest, changes, setBoard } = await openProject({
    files: { '.gitignore': 'listing\n' },
    board: { setup: SETUP, merge },
  });
  const { git } = world;
  git('branch', 'other');
  world.commit({ 'user-first': '' });
  world.model.otherwise(({ title, turn }) => [
    bash(`echo ${title} > ${title}; echo ${title} ${turn} > ${title}-turn-${turn}`),
    finish(),
  ]);
  const [ids, log, removed, certified] = [[], [], { main: [], other: [] }, new Set()];
  let target = 'main';
  let serial = 0;

  async function start() {
    const { parents, isAgent } = nodes[ids.length] ?? {};
    if (!parents) return;
    const key = `t${ids.length}`;
    const after = ids.length === 0 ? [] : [...new Set(parents.map((parent) => ids[parent % ids.length]))];
    const checks = [`grep -x ${key} listing && test -z "$(git status --porcelain)" && git cat-file -e HEAD:${key}`];
    ids.push((await muster.add(key, { after, checks, run: isAgent ? undefined : `echo ${key} > ${key}` })).id);
    await muster.command('start', key);
  }

  async function land({ id, key }) {
    const { commit, tree, base, conflicts } = await changes(key);
    const tip = git('rev-parse', target);
    expect(base).toBe(tip);
    const refusal = await muster.call('land', { id, body: { commit, target } }).then(
      () => undefined,
      (error) => error,
    );
    if (refusal) return expect([refusal.code, git('rev-parse', target)]).toEqual(['illegal_move', tip]);
    const after = (await rest())[key];
    if (conflicts.length === 0) expect([after.landed, git('diff', '--stat', tree, target)]).toEqual([true, '']);
  }

  /** While the board is paused they queue up, so that they land as a train. */
  async function landAll(waiting) {
    const tasks = waiting.map(({ id }) => id);
    const files = (tree) => git('ls-tree', '-r', '--name-only', tree).split('\n');
    const shown = new Map();
    for (const { key } of waiting) shown.set(key, files((await changes(key)).tree));
    const before = files(target);
    await setBoard({ paused: true });
    await muster.call('landTasks', { id: muster.board.id, body: { tasks } });
    await setBoard({ paused: false });
    const after = await rest();
    const landed = waiting.filter(({ key, commit }) => after[key].landed && after[key].commit === commit);
    expect(files(target)).toEqual(expect.arrayContaining([...before, ...landed.flatMap(({ key }) => shown.get(key))]));
    expect([...before, ...[...shown.values()].flat()]).toEqual(
      expect.arrayContaining(files(target).filter((path) => !path.includes('-turn-'))),
    );
  }

  async function revertTask({ key, refusals }) {
    if (refusals.revert) return;
    await muster.command('revert', key, { with_dependents: true });
    const { landed, error } = (await rest())[key];
    expect([landed, git('ls-tree', '--name-only', target).split('\n').includes(key)]).toEqual([!!error, !!error]);
  }

  async function act(kind: string, pick: number) {
    const completed = Object.values(await muster.tasks()).filter(
      ({ status, archived }) => status === 'completed' && !archived,
    );
    const waiting = completed.filter(({ landed }) => !landed);
    const task = waiting[pick % waiting.length];
    const hasHistory = git('rev-list', '--count', '--first-parent', target) !== '1';
    log.push(`${kind} ${task?.key}`);
    const mine = { [`user-${serial++}`]: String(serial) };
    if (kind === 'start') await start();
    if (kind === 'commit') world.commit(mine);
    if (kind === 'revert' && hasHistory) git('revert', '--no-edit', '--mainline', '1', 'HEAD');
    if (kind === 'reset' && hasHistory) {
      if (git('log', '-1', '--format=%s') === 'Change files') removed[target].push(git('rev-parse', 'HEAD'));
      git('reset', '--quiet', '--hard', 'HEAD~1');
    }
    if (kind === 'change the target') {
      target = target === 'main' ? 'other' : 'main';
      git('checkout', '--quiet', target);
      await setBoard({ target });
    }
    const landed = completed.filter(({ landed }) => landed);
    if (kind === 'revert a task' && landed.length > 0) await revertTask(landed[pick % landed.length]);
    if (!task) return;
    if (kind === 'land all') await landAll(waiting);
    if (kind === 'land') await land(task);
    if (kind === 'archive') await muster.command('archive', task.key);
    if (kind === 'request changes' && task.agent) await muster.command('retry', task.key, { text: 'Again.' });
    if (kind === 'add a check')
      await muster.change(task.key, { checks: [...task.checks, `test -s ${task.key} # ${serial}`] });
    if (kind === 'edit a folder') writeFiles(task.workspace, { [`fix-${serial}`]: String(serial) });
    if (kind === 'edit a branch') {
      git('checkout', '--quiet', task.branch);
      commitFiles(world.repo, { [`fix-${serial}`]: String(serial) }, 'Fix');
      git('checkout', '--quiet', target);
    }
  }

  function assertReceipt({ commit, checks, verification }) {
    expect([verification.commit, verification.checks.map(({ command }) => command)]).toEqual([
      commit,
      checks.map(({ shell }) => shell),
    ]);
    if (certified.has(commit + checks.length)) return;
    certified.add(commit + checks.length);
    const clone = join(world.root, 'clone');
    git('clone', '--quiet', '--shared', '--no-checkout', '.', clone);
    gitIn(clone)('checkout', '--quiet', commit);
    for (const command of [SETUP, ...checks.map(({ shell }) => shell)])
      expect(spawnSync('bash', ['-c', command], { cwd: clone }).status).toBe(0);
    rmSync(clone, { recursive: true });
  }

  async function assertAll() {
    for (const task of Object.values(await rest())) {
      const isOn = (branch) => git('ls-tree', '--name-only', branch).split('\n').includes(task.key);
      expect(task.status, task.key).not.toBe('failed');
      if (task.verification?.passed) assertReceipt(task);
      if (task.landed) expect(isOn(task.landing.target), `${task.key} is shown as landed`).toBe(true);
    }
    for (const [branch, commits] of Object.entries(removed))
      for (const commit of commits) expect(git('rev-list', branch), 'a removed commit').not.toContain(commit);
    expect(git('ls-tree', '--name-only', 'other')).not.toContain('user-first');
  }

  for (const [kind, pick] of [['start', 0], ['start', 0], ['start', 0], ...acts]) {
    try {
      await act(kind, pick);
      await assertAll();
    } catch (error) {
      error.message = `After ${log.join(', ')}: ${error.message}`;
      throw error;
    }
  }
});
