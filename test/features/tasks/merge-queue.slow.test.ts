import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, finish } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

test('twenty parallel tasks, some in conflict, all land, and the check passes at every first-parent commit', {
  timeout: 300_000,
}, async () => {
  // Two tasks that each add to `count` merge cleanly and wrongly, which only the check can tell.
  const check = 'test "$(ls items | wc -l)" = "$(cat count)" && ! grep -q "^[<=>]" list';
  const world = await createWorld({ files: { 'items/first': '', count: '1\n', list: 'first\n' } });
  const mend = 'ls items | wc -l > count; sed -i "/^[<=>]/d" list';
  const keys = Array.from({ length: 20 }, (_, index) => `t${index}`);
  const work = (key: string, index: number) =>
    [`touch items/${key}`, `echo ${key} >> list`, `touch ${key}`, `touch ${key}.txt`][index % 4];
  world.model.otherwise(({ title, turn }) => [
    bash(turn === 0 ? `${work(title, keys.indexOf(title))}; ${mend}` : mend),
    finish(),
  ]);

  const plan = world.planFile({ land: 'auto', tasks: keys.map((key) => ({ key, checks: [check] })) });
  const { code, json } = await world.cli('run', plan, '--slots', '20', '--json');
  expect(json.tasks.filter(({ landed }) => !landed)).toEqual([]);
  expect(code).toBe(0);
  for (const cause of ['It conflicts with main', 'the work does not pass'])
    expect(world.model.requests.some(({ last }) => last.includes(cause))).toBe(true);
  expect(world.git('show', 'main:count')).toBe('6');
  expect(world.git('show', 'main:list').split('\n').sort()).toEqual(['first', 't1', 't13', 't17', 't5', 't9']);

  const commits = world.git('rev-list', '--first-parent', 'main').split('\n');
  expect(commits.length).toBeGreaterThan(5);
  const cwd = join(world.root, 'replay');
  world.git('worktree', 'add', '--quiet', '--detach', cwd);
  for (const commit of commits) {
    world.git('-C', cwd, 'checkout', '--quiet', commit);
    expect(() => execFileSync('bash', ['-c', check], { cwd }), commit).not.toThrow();
  }
});
