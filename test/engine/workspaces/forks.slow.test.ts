// In a large project a sub-agent's files are a layer over a checkout that all share.
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, call, delegate, finish, say, write } from '../../support/model.ts';
import { openProject } from '../../support/projects.ts';

const many = Array.from({ length: 1000 }, (_, index) => [`d${index % 10}/f${index}`, `${index}\n`]);
const files = { ...Object.fromEntries(many), '.gitignore': 'out/\ndeps/\n', 'd3/AGENTS.md': 'The rule of d3.' };

async function largeProject(board = {}) {
  const project = await openProject({ files, board });
  const results = (key: string) => project.world.model.requestsFor(key).flatMap(({ results }) => results.at(-1) ?? []);
  return { ...project, results };
}

test("it has its parent's files as they were, takes almost no room, and all that it does comes back", async () => {
  const { world, work, results } = await largeProject();
  let kilobytes = 0;
  const measure = () => {
    const root = join(world.home, 'workspaces');
    const own = readdirSync(root).find((name) => name.startsWith('session'));
    kilobytes = Number.parseInt(execFileSync('du', ['-sk', join(root, own)], { encoding: 'utf8' }), 10);
    return say('Done.');
  };
  world.model.on('parent', [
    bash('echo parent > d0/f0; rm d1/f1; touch -d yesterday d3/*; mkdir -p out/empty d5/empty; echo built > out/a'),
    delegate('batch', ['kid']),
  ]);
  world.model.on('kid', [
    call('read', { path: 'd3/f3' }),
    write('d2/f2', 'written\n'),
    bash('cat d0/f0 d2/f2 out/a; ls -d d1/f1 d5/empty; git status --short'),
    bash('rm -r d4 d6; mkdir d6; echo 6 > d6/f6; mv d7 moved; echo 9 > d8/f8; chmod +x d9/f9'),
    call('grep', { pattern: '^7$' }),
    measure,
  ]);
  const { parent } = await work([{ key: 'parent' }]);

  const [read, , seen, , found] = results('kid');
  expect(read).toMatch(/^3\n.*The rule of d3/s);
  expect(seen).toMatch(/^parent\nwritten\nbuilt\nls: cannot access 'd1\/f1'.*\nd5\/empty\n M d2\/f2\n\[/);
  expect(found).toBe('moved/f7:1:7');
  expect(kilobytes).toBeLessThan(1500);
  const tree = world.git('ls-tree', '-r', parent.commit).split('\n');
  const countIn = (folder: string) => tree.filter((line) => line.includes(`\t${folder}/`)).length;
  expect(['d1', 'd4', 'd6', 'd7', 'moved', 'out'].map(countIn)).toEqual([99, 0, 1, 0, 100, 0]);
  expect(['d0/f0', 'd2/f2', 'd8/f8'].map((path) => world.fileOf(parent, path))).toEqual(['parent', 'written', '9']);
  expect(world.git('ls-tree', parent.commit, 'd9/f9')).toMatch(/^100755/);
});

test('one has sub-agents of its own, with the install, and is checked in its own files', async () => {
  const { world, work, results } = await largeProject({
    install: 'mkdir deps; head -c 4000000 /dev/zero > deps/large; echo 1 > deps/v',
  });
  const checks = ['grep -x below d2/f2 && test -f deps/large'];
  world.model.on('parent', [call('delegate', { mode: 'batch', tasks: [{ prompt: 'kid', checks }] })]);
  world.model.on('kid', [
    bash('echo kid > d1/f1; echo 2 >> deps/v; mkdir out; echo o > out/a'),
    delegate('batch', ['below']),
    bash('cat d2/f2'),
    finish(),
  ]);
  world.model.on('below', [bash('cat d1/f1 deps/v out/a; echo below > d2/f2'), say('Done.')]);
  const { parent } = await work([{ key: 'parent' }]);
  expect(results('below')[0]).toMatch(/^kid\n1\n2\no\n\[/);
  expect(results('kid')[2]).toMatch(/^below\n/m);
  expect(['d1/f1', 'd2/f2'].map((path) => world.fileOf(parent, path))).toEqual(['kid', 'below']);
});

test('a later fork, from a target that has moved, lies over the same checkout and has the newer files', async () => {
  const { world, work, results, muster } = await largeProject();
  for (const key of ['one', 'two']) world.model.on(key, [delegate('batch', [`${key}-kid`])]);
  for (const key of ['one', 'two']) world.model.on(`${key}-kid`, [bash('cat d0/f0 new'), say('Done.')]);
  await work([{ key: 'one' }]);
  world.commit({ 'd0/f0': 'newer\n', new: 'new\n' });
  await work([{ key: 'two' }], { name: 'second' });
  expect(results('two-kid')[0]).toMatch(/^newer\nnew\n\[/);
  expect(readdirSync(join(world.home, 'boards', muster.board.id, 'installs'))).toHaveLength(2);
});

test('what a sub-agent has put back as the shared checkout has it is still its work when it is resumed', async () => {
  const { world, work } = await largeProject();
  world.model.on('one', [delegate('batch', ['first'])]);
  world.model.on('first', [bash('true'), say('Done.')]);
  await work([{ key: 'one' }]);
  world.model.on('two', [
    bash('echo parent > d0/f0; echo new > 新的'),
    delegate('batch', ['kid']),
    call('sub_agents', { action: 'resume', ids: ['kid'], text: 'Go on.' }),
    finish(),
    finish(),
  ]);
  world.model.on('kid', [bash('echo 0 > d0/f0; rm 新的'), say('Done.'), bash('echo kid > d1/f1'), say('Done.')]);
  const { two } = await work([{ key: 'two' }], { name: 'second' });
  expect(['d0/f0', 'd1/f1'].map((path) => world.fileOf(two, path))).toEqual(['0', 'kid']);
  expect(world.git('ls-tree', '--name-only', two.commit).split('\n')).toHaveLength(11);
});
