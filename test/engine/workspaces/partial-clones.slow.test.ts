import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitIn } from '../../support/files.ts';
import { serveRepositories } from '../../support/git-daemon.ts';
import { needs } from '../../support/needs.ts';
import { createWorld } from '../../support/world.ts';

const command = (run: string) => ({ tasks: [{ key: 'card', run, max_attempts: 1 }] });

/** The user's repository is a clone, made with these options, of one with three commits. */
async function cloned(options: string[], { isServed = false } = {}) {
  const world = await createWorld({ files: { 'docs/list': 'one\n', 'far/away': 'far\n' } });
  world.commit({ 'docs/list': 'one\ntwo\n' }, 'Second');
  world.commit({ 'docs/list': 'one\ntwo\nthree\n' }, 'Third');
  world.git('config', 'uploadpack.allowFilter', 'true');
  const upstream = join(world.root, 'upstream');
  renameSync(world.repo, upstream);
  const address = isServed ? await serveRepositories(world.root) : `file://${world.root}`;
  gitIn(world.root)('clone', '--quiet', ...options, `file://${upstream}`, 'repo');
  world.git('remote', 'set-url', 'origin', `${address}/upstream`);
  return { ...world, upstream };
}

test.each(['--filter=blob:none', '--filter=tree:0', '--depth=1', '--filter=blob:none --sparse'])(
  'in a clone with %s, tasks run, merge and land',
  async (options) => {
    const world = await cloned(options.split(' '));
    const tasks = [
      { key: 'a', run: 'sed -i 1s/one/ONE/ docs/list' },
      { key: 'b', run: 'sed -i 3s/three/THREE/ docs/list' },
      { key: 'c', after: ['a', 'b'], run: 'cp far/away new; git status --porcelain', checks: ['grep far new'] },
    ];
    const { c } = await world.run({ land: 'auto', tasks });
    expect(c).toMatchObject({ landed: true, result: '?? new' });
    expect(world.git('show', 'main:docs/list')).toBe('ONE\ntwo\nTHREE');
    expect([readFileSync(join(world.repo, 'new'), 'utf8'), world.git('status', '--porcelain')]).toEqual(['far\n', '']);
    expect(existsSync(join(world.repo, 'far'))).toBe(!options.includes('sparse'));
  },
);

test.each(['blob:none', 'tree:0'])('with %s, history is read from a remote that needs no login', async (filter) => {
  const world = await cloned([`--filter=${filter}`], { isServed: true });
  const script = [
    'git blame --porcelain docs/list | grep ^summary',
    'git show HEAD~2:docs/list',
    'git log -p -- docs | grep "^+t"',
    '! git push -q partial-clone-1 HEAD:refs/heads/pushed 2>/dev/null',
  ];
  const { card } = await world.run(command(script.join('\n')));
  expect(card.result).toBe('summary Begin\nsummary Second\nsummary Third\none\n+three\n+two');
});

test.each(['blob:none', 'tree:0'])(
  'with %s, history that is out of reach names the cause, and the remedy works',
  async (filter) => {
    needs('bubblewrap');
    const world = await cloned([`--filter=${filter}`]);
    const reads = ['git blame docs/list', 'git log -p', 'git show HEAD~1'];
    const failed = await world.run({ tasks: reads.map((run, index) => ({ key: `t${index}`, run, max_attempts: 1 })) });
    for (const { error } of Object.values(failed))
      expect(error.output).toMatch(/is a partial clone.*run in their checkout: git fetch --refetch --no-filter\n/);

    world.git('fetch', '--refetch', '--no-filter');
    const { card } = await world.run({ name: 'again', ...command(reads.join('\n')) });
    expect(card.status).toBe('completed');
  },
);

test('a worktree that needs files from a remote that is gone says so', async () => {
  const world = await cloned(['--filter=blob:none', '--sparse']);
  rmSync(world.upstream, { recursive: true });
  const { card } = await world.run(command('true'));
  expect(card.error.message).toMatch(/is a partial clone, and could not fetch.*git fetch --refetch --no-filter/);
});

test("a remote's password does not reach the sandbox", async () => {
  const world = await cloned(['--filter=blob:none']);
  world.git('remote', 'set-url', 'origin', 'http://me:made-up@127.0.0.1:1/project');
  const { card } = await world.run(command('git config remote.partial-clone-1.url'));
  expect(card.result).toBe('http://127.0.0.1:1/project');
});
