// What agents are told of a project's AGENTS.md and CLAUDE.md files.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withBomAndCrlf, writeFiles } from '../../support/files.ts';
import { call, delegate, finish, never, say, verdict, write } from '../../support/model.ts';
import { createWorld } from '../../support/world.ts';

const read = (path: string) => call('read', { path });
/** The fixtures' rules are words like RULE_top. */
const rulesIn = (text: string) => [...text.matchAll(/RULE_(\w+)/g)].map(([, name]) => name);
const projectPart = ({ system }) => system.slice(system.indexOf("# The project's rules"));

async function worldWith(files: object, links = {}, options = {}) {
  const world = await createWorld({ files, ...options });
  writeFiles(world.root, { 'outside.md': 'RULE_outside' });
  for (const [path, target] of Object.entries(links)) symlinkSync(target, join(world.repo, path));
  world.commit({});
  return world;
}

/** The rules of a task that has no worktree, which must be those of one that has. */
async function promptFor(files: object, links = {}) {
  const world = await worldWith(files, links);
  const { unmade, made } = await world.run({ tasks: [{ key: 'unmade' }, { key: 'made', checks: ['true'] }] });
  expect([unmade.workspace, made.status]).toEqual([null, 'completed']);
  const [fromCommit, fromFiles] = ['unmade', 'made'].map((key) => projectPart(world.model.requestsFor(key)[0]));
  expect(fromCommit).toBe(fromFiles);
  return fromCommit;
}

describe('the system prompt', () => {
  test('an import gives the text of the file, relative to the one that imports it, with or without BOM and CRLF', async () => {
    const files = {
      'CLAUDE.md':
        '@docs/style.md\nSee (@README), **@a\\ b.md** and 参见@文/规.md。\n\n- List\n\n    - @deep.md#part.\n',
      'docs/style.md': 'RULE_style\nAlso @./more.md and @../CLAUDE.md.\n',
      'docs/more.md': 'RULE_more @style.md\n',
      'more.md': 'RULE_wrong',
      README: 'RULE_readme',
      'a b.md': 'RULE_spaced',
      '文/规.md': 'RULE_chinese',
      'deep.md': 'RULE_deep',
    };
    const prompt = await promptFor(files);
    expect(rulesIn(prompt)).toEqual(['style', 'readme', 'spaced', 'chinese', 'deep', 'more']);
    expect(prompt).toContain('## From docs/style.md\n\nRULE_style\nAlso');
    const windows = Object.fromEntries(Object.entries(files).map(([path, text]) => [path, withBomAndCrlf(text)]));
    expect(await promptFor(windows)).toBe(prompt);
  });

  test('code, an address, a scope and what is no file of the project stay text', async () => {
    const text = [
      'Not `@no.md`, ``a ` @no.md``, me@no.md, https://example.com/@no.md or <!-- @no.md -->.',
      '````md\n```\n@no.md\n```\n@no.md\n````',
      '    @no.md',
      '- ~~~\n  @no.md\n  ~~~',
      '@types/node @docs @nobody @no.md/x @logo.png @../outside.md @out.md @up/outside.md @/no.md @~/no.md @.git/HEAD',
      'A stray ` hides nothing after its paragraph.',
      '@yes.md `',
    ].join('\n\n');
    const files = { 'no.md': 'RULE_no', 'yes.md': 'RULE_yes', 'docs/a': '', 'logo.png': Buffer.from([0x89, 0xff]) };
    const prompt = await promptFor({ ...files, 'CLAUDE.md': text }, { 'out.md': '../outside.md', up: '..' });
    expect(prompt.slice(prompt.indexOf('## From'))).toBe(`## From CLAUDE.md\n\n${text}\n\n## From yes.md\n\nRULE_yes`);
  });

  test('imports end after five hops', async () => {
    const chain = [1, 2, 3, 4, 5, 6].map((hop) => [`${hop}.md`, `RULE_${hop} @${hop + 1}.md`]);
    const prompt = await promptFor({ 'AGENTS.md': '@1.md', ...Object.fromEntries(chain) });
    expect(rulesIn(prompt)).toEqual(['1', '2', '3', '4', '5']);
  });

  test('large imports are cut and named, and crowd out no file of rules', async () => {
    const large = ['a', 'b', 'c'].map((name) => [`${name}.md`, `${name}规\n`.repeat(20_000)]);
    const files = { 'AGENTS.md': '@a.md @b.md @c.md', 'CLAUDE.md': 'RULE_claude', ...Object.fromEntries(large) };
    const prompt = await promptFor(files);
    expect(rulesIn(prompt)).toEqual(['claude']);
    expect(Math.round(Buffer.byteLength(prompt) / 1000)).toBe(80);
    expect(prompt).toMatch(/Read a\.md for[\s\S]*Read b\.md for.*\n\n## From c\.md\n\n\[Cut for length\. Read c\.md/);
  });

  test.each([
    ['differ', { 'CLAUDE.md': 'RULE_claude' }, {}, ['agents', 'claude']],
    ['import', { 'CLAUDE.md': '@AGENTS.md\nRULE_claude' }, {}, ['agents', 'claude']],
    ['link', {}, { 'CLAUDE.md': 'AGENTS.md' }, ['agents']],
    ['copy', { 'claude.md': withBomAndCrlf('RULE_agents\n') }, {}, ['agents']],
  ])('AGENTS.md and CLAUDE.md give each text once: %s', async (_, files, links, rules) => {
    expect(rulesIn(await promptFor({ 'AGENTS.md': 'RULE_agents', ...files }, links))).toEqual(rules);
  });

  test("Muster's home inside the project cannot be imported", async () => {
    const world = await worldWith({ 'AGENTS.md': '@.muster/note.md', '.gitignore': '.muster\n' });
    writeFiles(world.repo, { '.muster/note.md': 'RULE_home' });
    world.env.MUSTER_HOME = join(world.repo, '.muster');
    const muster = await world.open({ works: false });
    const { items } = await muster.call('agentContext', { id: 'main', query: { board: muster.board.id } });
    expect(items.filter(({ kind }) => kind === 'project_rules')).toMatchObject([{ text: '@.muster/note.md' }]);
  });
});

const monorepo = {
  'AGENTS.md': 'RULE_top',
  'apps/CLAUDE.md': 'RULE_apps',
  'apps/web/AGENTS.md': 'RULE_web',
  'apps/web/a.txt': 'web',
  'apps/api/agents.md': 'RULE_api @../../AGENTS.md @../../docs/sql.md',
  'apps/api/src/a.txt': 'one',
  'apps/api/src/b.txt': 'two',
  'docs/sql.md': 'RULE_sql',
  'lib/CLAUDE.md': 'RULE_lib',
  'lib/a.txt': 'lib',
};

test('a board about a sub-folder says so to a task, a sub-agent and the planner, with the rules down to it', async () => {
  const world = await worldWith(monorepo);
  world.model.on('parent', [read('apps/web/a.txt'), delegate('batch', ['kid'])]);
  world.model.on('kid', [say('Done.')]);
  world.model.on('planner', [read('lib/a.txt'), never]);
  const muster = await world.open();
  const { id } = muster.board;
  await muster.call('changeBoard', { id, body: { subfolder: 'apps/web/' } });
  await muster.submit({ tasks: [{ key: 'idle' }, { key: 'parent' }] });
  expect((await muster.settled()).idle.workspace).toBe(null);
  await muster.call('propose', { id, body: { kind: 'plan', text: 'Add a page.' } });
  const planning = () => world.model.requests.filter(({ isPlanner }) => isPlanner);
  await expect.poll(planning).toHaveLength(2);

  for (const request of [...['idle', 'parent', 'kid'].map((key) => world.model.requestsFor(key)[0]), planning()[0]]) {
    expect(rulesIn(request.isPlanner ? request.brief : request.system)).toEqual(['top', 'apps', 'web']);
    expect(request.brief).toMatch(/about the folder apps\/web.* start at the top/);
  }
  expect(world.model.requestsFor('parent')[1].results).toEqual(['web']);
  expect(rulesIn(planning()[1].last)).toEqual(['lib']);
  const { items } = await muster.call('agentContext', { id: 'main', query: { board: id } });
  expect(items.filter(({ kind }) => kind === 'project_rules').map(({ source }) => source)).toEqual(
    ['AGENTS.md', 'apps/CLAUDE.md', 'apps/web/AGENTS.md'].map((path) => join(world.repo, path)),
  );
});

describe('the rules of other folders', () => {
  const resultsOf = (world, key: string) =>
    world.model
      .requestsFor(key)
      .slice(1)
      .map(({ results }) => rulesIn(results.join('\n')));

  test('come once, with the first read, write or edit below them', async () => {
    const dependency = { 'node_modules/x/AGENTS.md': 'RULE_dependency', 'node_modules/x/a.txt': '' };
    const world = await worldWith({ ...monorepo, ...dependency }, { 'docs/AGENTS.md': '../AGENTS.md' });
    world.model.on('card', [
      [read('apps/api/src/a.txt'), read('./apps/api/src/b.txt')],
      read('apps/api/src/a.txt'),
      ({ brief }) => write(`${/You work in (\S+),/.exec(brief)[1]}/lib/new/b.txt`, 'b'),
      call('edit', { path: 'apps/web/a.txt', old_text: 'web', new_text: 'page' }),
      [read('node_modules/x/a.txt'), write('docs/b.txt', ''), write('/tmp/a.txt', '')],
    ]);
    await world.run({ tasks: [{ key: 'card' }] });
    expect(resultsOf(world, 'card')).toEqual([['apps', 'api', 'sql'], [], ['lib'], ['web'], []]);
  });

  test('are not repeated to an agent that has read the file itself, nor after a restart', async () => {
    const world = await worldWith(monorepo);
    world.model.on('card', [[read('lib/CLAUDE.md'), read('apps/web/a.txt')], never]);
    const first = await world.open();
    await first.submit({ tasks: [{ key: 'card' }] });
    await world.model.asked('card', 2);
    await first.close();
    world.model.on('card', [never, [read('lib/a.txt'), read('apps/web/a.txt')]]);
    await (await world.open()).until('card', { status: 'completed' });
    const last = world.model.requests.at(-1);
    expect([last.results, rulesIn(last.text)]).toEqual([
      ['lib', 'web'],
      ['top', 'lib', 'apps', 'web'],
    ]);
  });

  test('come again when a compaction has dropped them', async () => {
    const world = await worldWith({ ...monorepo, 'big.txt': '水泵坏了需要修理。\n'.repeat(200) });
    world.configure({ providers: { local: world.model.provider({ context: 12_000, max_output: 1000 }) } });
    const steps = [read('lib/a.txt'), ...Array(8).fill(read('big.txt')), read('lib/a.txt')];
    world.model.on('card', ({ isCompaction }) => (isCompaction ? say('Working.') : (steps.shift() ?? finish())));
    await world.run({ tasks: [{ key: 'card' }] });
    const last = world.model.requests.at(-1);
    expect([rulesIn(last.last), rulesIn(last.text)]).toEqual([['lib'], ['top', 'lib']]);
  });

  test('reach a sub-agent', async () => {
    const world = await worldWith(monorepo);
    world.model.on('parent', [delegate('batch', ['kid'])]);
    const edit = (path: string, old_text: string) => call('edit', { path, old_text, new_text: 'new' });
    world.model.on('kid', [
      edit('lib/a.txt', 'lib'),
      [read('apps/api/src/a.txt'), read('apps/api/src/b.txt')],
      [edit('apps/api/src/a.txt', 'one'), read('lib/a.txt')],
      say('Done.'),
    ]);
    const muster = await world.open();
    await muster.submit({ tasks: [{ key: 'parent' }] });
    await muster.settled();
    expect(resultsOf(world, 'kid')).toEqual([['lib'], ['apps', 'api', 'sql'], []]);
  });

  test('reach no verifier and no chat', async () => {
    const world = await worldWith(monorepo);
    world.model.on('card', [write('a.txt', 'a')]);
    world.model.verifier([read('lib/a.txt'), verdict(true)]);
    const muster = await world.open();
    await muster.submit({ tasks: [{ key: 'card', checks: [{ semantic: 'It is there.' }] }] });
    await muster.settled();
    const judged = world.model.verifierRequests().at(-1);
    expect([judged.results, rulesIn(judged.text)]).toEqual([['lib'], []]);

    writeFiles(join(world.home, 'agents/main/workspace'), { 'lib/AGENTS.md': 'RULE_lib', 'lib/a.txt': 'lib' });
    world.model.otherwise([read('lib/a.txt'), say('Read.')]);
    await muster.message('Read it.');
    expect(world.model.requests.at(-1).results).toEqual(['lib']);
  });
});
