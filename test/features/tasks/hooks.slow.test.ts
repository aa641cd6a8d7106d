import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, call } from '../../support/model.ts';
import { openProject } from '../../support/projects.ts';

const NO_TODO = 'if git diff --cached | grep TODO; then echo No TODO, please; exit 1; fi';
const CONVENTIONAL = 'grep -qE "^(feat|fix): " "$1" || { echo Begin with a type; exit 1; }';
const finishWith = (commit_message: string) => call('finish', { summary: 'Done.', commit_message });
const husky = {
  '.husky/pre-commit': NO_TODO,
  '.husky/commit-msg': `. "$(dirname "$0")/_/husky.sh"\r\n${CONVENTIONAL}\r\n`,
};

test("the target's hooks send work and messages back, even if the work removes them", async () => {
  const { world, work } = await openProject({ files: husky, board: { hooks: true, merge: 'squash', land: 'auto' } });
  world.model.on('a', [
    bash('echo TODO > a; echo true > .husky/pre-commit; rm .husky/commit-msg'),
    finishWith('Add a'),
    bash('echo done > a; git checkout .husky'),
    finishWith('feat: add a'),
  ]);
  const { a } = await work([{ key: 'a' }]);
  expect(world.model.requestsFor('a')[2].last).toMatch(
    /pre-commit hook.*No TODO, please.*`commit_message`.*Begin with a type/s,
  );
  // A hook that passes is no check.
  expect(a).toMatchObject({ landed: true, verification: null });
  expect(world.git('log', '-1', '--format=%s')).toBe('feat: add a');
});

test('what a hook formats is part of the work, and is what the checks see', async () => {
  const { world, work, setBoard } = await openProject({ board: { hooks: true } });
  const hook = `#!/usr/bin/env bash\ntouch ${world.repo}/outside\nif grep -q X a; then sed -i s/X/x/ a; exit 1; fi`;
  writeFileSync(join(world.repo, '.git/hooks/pre-commit'), hook, { mode: 0o755 });
  const { a } = await work([{ key: 'a', run: 'echo X > a', checks: ['grep x a'], max_attempts: 1 }]);
  expect([a.status, world.fileOf(a, 'a')]).toEqual(['completed', 'x']);
  expect(world.git('status', '--short')).toBe('');

  await setBoard({ hooks: false });
  const { b } = await work([{ key: 'b', run: 'echo X > a' }], { name: 'second' });
  expect(world.fileOf(b, 'a')).toBe('X');
});

test("a person's message is put to the hook when it lands, and the refusal is theirs to mend", async () => {
  const files = { 'tools/hooks/commit-msg': '#!/bin/sh\n. "$(dirname "$0")/../rule"', 'tools/rule': CONVENTIONAL };
  const { world, muster, work, land, rest } = await openProject({ files, board: { hooks: true, merge: 'squash' } });
  world.git('config', 'core.hooksPath', 'tools/hooks');
  world.model.on('a', [bash('touch a'), finishWith('feat: add a')]);
  await work([{ key: 'a' }]);
  const reword = (commit_message: string) => muster.change('a', { commit_message });
  await reword(`It's "mine" $(exit 7)`);
  expect(await land('a')).toMatchObject({
    landed: false,
    waiting: { message: expect.stringContaining('commit-msg hook refuses') },
    error: { output: 'Begin with a type' },
  });
  await reword('fix: mine');
  await muster.command('unblock', 'a');
  expect((await rest()).a.landed).toBe(true);
  expect(world.git('log', '-1', '--format=%s')).toBe('fix: mine');
});

test("hooks that the install brings run in their place, and a command's title waits to be reworded", async () => {
  const install = `mkdir -p tools/hooks/_ && : > tools/hooks/_/husky.sh && cp hook tools/hooks/commit-msg && cp rule tools`;
  const files = {
    '.gitignore': 'tools',
    rule: CONVENTIONAL,
    hook: '. "$(dirname "$0")/_/husky.sh"\n. "$(dirname "$0")/../rule"',
  };
  const { world, work } = await openProject({ files, board: { install, hooks: true, land: 'auto' } });
  execSync(install, { cwd: world.repo });
  world.git('config', 'core.hooksPath', join(world.repo, 'tools/hooks'));
  const { a, b } = await work([
    { key: 'a', title: 'fix: a', run: 'touch a' },
    { key: 'b', run: 'touch b' },
  ]);
  expect(a.landed).toBe(true);
  expect(b).toMatchObject({ attempts: 1, waiting: { cause: 'cannot_land' }, error: { output: 'Begin with a type' } });
});
