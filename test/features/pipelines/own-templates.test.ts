import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillText, writeFiles } from '../../support/files.ts';
import { createWorld } from '../../support/world.ts';

const templateText = (head: string) =>
  `---\n${head}pipeline_spec:\n  task_graph_seed: [{ key: a }]\n---\nname: stays\n`;

async function withCard(fields = {}) {
  const world = await createWorld();
  const muster = await world.open({ works: false });
  const [card, query] = [await muster.add('card', fields), { board: muster.board.id }];
  return {
    world,
    muster,
    query,
    save: (name: string, more = {}) =>
      muster.call('saveTemplate', { id: muster.board.id, body: { tasks: [card.id], name, ...more } }),
    preview: (template: string, more = {}) => muster.call('previewPipeline', { query, body: { template, ...more } }),
    own: async () =>
      (await muster.call('listTemplates', { query })).items.flatMap(({ name, source }) =>
        source === 'bundled' ? [] : `${name} ${source}`,
      ),
  };
}

test('a name that is taken anywhere is refused, until replacing is asked for', async () => {
  const { world, save, preview, own } = await withCard();
  writeFiles(world.home, { 'skills/elsewhere/SKILL.md': templateText('name: Mine\n') });
  const replaceable = { code: 'already_exists', details: { can_replace: true } };
  for (const [name, place] of [
    ['mine', 'home'],
    ['mine', 'repository'],
    ['Code-Review', 'home'],
  ])
    await expect(save(name, { place })).rejects.toMatchObject(replaceable);
  expect((await save('mine', { replace: true })).path).toBe(join(world.home, 'skills/elsewhere/SKILL.md'));
  expect((await preview('mine')).plan.tasks).toMatchObject([{ key: 'card' }]);

  await save('theirs', { place: 'repository' });
  await expect(save('theirs', { replace: true })).rejects.toThrow(/would hide this one/);
  expect(await own()).toEqual(['theirs repository', 'mine home']);
});

test('a skill, or a file that cannot be read, is never replaced', async () => {
  const { world, save } = await withCard();
  writeFiles(world.home, { 'skills/notes/SKILL.md': skillText('notes'), 'skills/torn/SKILL.md': '---' });
  await expect(save('torn', { replace: true })).rejects.toThrow(/cannot be read/);
  expect((await save('notes', { replace: true })).path).toBe(join(world.home, 'skills/notes-2/SKILL.md'));
  expect(readFileSync(join(world.home, 'skills/notes/SKILL.md'), 'utf8')).toBe(skillText('notes'));
});

test.each([
  ['name: old # Why\n# A comment\n', 'name: "新: $& name"\n# A comment\n'],
  ['Name: >-\n  old\n', 'name: "新: $& name"\n'],
  ['', 'name: "新: $& name"\n'],
])('renaming changes only the name in %j, and moves the folder', async (before, after) => {
  const { world, muster, query, own } = await withCard();
  const crlf = (head: string) => templateText(head).replaceAll('\n', '\r\n');
  writeFiles(world.home, { 'skills/old/SKILL.md': crlf(before) });
  const rename = (name: string) => muster.call('renameTemplate', { name: 'old', query, body: { name } });
  await expect(rename('feature')).rejects.toThrow(/already there/);
  const { path } = await rename('新: $& name');
  expect([path, readFileSync(path, 'utf8')]).toEqual([join(world.home, 'skills/新-name/SKILL.md'), crlf(after)]);
  expect(await own()).toEqual(['新: $& name home']);
});

test('deleting reaches only the template that was listed', async () => {
  const { world, muster, query, save, own } = await withCard();
  const remove = (name: string, source?: string) =>
    muster.call('deleteTemplate', { name, query: { ...query, source } });
  await save('a/b');
  await save('a/b', { place: 'repository', replace: true });
  await remove('a/b', 'repository');
  await expect(remove('a/b', 'repository')).rejects.toMatchObject({ code: 'not_found' });
  await expect(remove('feature')).rejects.toThrow(/comes with Muster/);
  expect([await own(), readdirSync(join(world.repo, '.agents/skills'))]).toEqual([['a/b home'], []]);

  writeFiles(world.home, { 'skills/a-b/notes.txt': 'Mine.', 'skills/a-b/zh-CN.json': '{}' });
  writeFiles(world.root, { 'shared/SKILL.md': templateText('name: linked\n') });
  symlinkSync(join(world.root, 'shared'), join(world.home, 'skills/link'));
  for (const name of ['a/b', 'linked']) await remove(name);
  expect(readdirSync(join(world.home, 'skills'), { recursive: true })).toEqual(['a-b', 'a-b/notes.txt']);
  expect(existsSync(join(world.root, 'shared/SKILL.md'))).toBe(true);
});

test('a card with {_item} comes back from its template as it was', async () => {
  const fields = { description: 'Fill {_item} and {item}.', run: 'echo `echo {_item}`' };
  const { save, preview } = await withCard(fields);
  await save('braces');
  expect(await preview('braces')).toMatchObject({ plan: { tasks: [fields] }, warnings: [] });
});

test('cards that would make a broken template are not saved', async () => {
  const { world, save } = await withCard({ description: 'x'.repeat(1_000_000) });
  await expect(save('large')).rejects.toThrow(/no valid template/);
  expect(existsSync(join(world.home, 'skills/large'))).toBe(false);
});

test('a goal is saved with all of its plan, and with a part it is said to be left out', async () => {
  const { muster, save, preview } = await withCard();
  const { items } = await muster.submit({ checks: ['test -s all'], tasks: [{ key: 'a' }, { key: 'b' }] });
  const tasks = items.map(({ id }) => id);
  expect((await save('whole', { tasks })).warnings).toEqual([]);
  expect((await preview('whole')).plan.checks).toMatchObject([{ shell: 'test -s all' }]);
  expect((await save('part', { tasks: tasks.slice(1) })).warnings).toEqual([expect.stringMatching(/goal #4 is left/)]);
  expect((await preview('part')).plan.checks).toBeUndefined();
});

test('choosing none is an answer, and only a question that is left out or blank gets its default', async () => {
  const { world, preview } = await withCard();
  const discovery_questions = [
    { id: 'extras', type: 'multi-select', options: ['A', 'B'], default: ['A'], required: false },
    { id: 'tone', default: 'plain' },
  ];
  const task_graph_seed = [{ title_template: '{_item}', repeat_for: 'extras' }, { title_template: '{tone}' }];
  const spec = JSON.stringify({ discovery_questions, task_graph_seed });
  writeFiles(world.home, { 'skills/t/SKILL.md': `---\npipeline_spec: ${spec}\n---` });
  const titles = async (answers: object) => (await preview('t', { answers })).plan.tasks.map(({ title }) => title);
  expect(await titles({})).toEqual(['A', 'plain']);
  expect(await titles({ extras: [] })).toEqual(['plain']);
  expect(await titles({ extras: '', tone: '' })).toEqual(['plain']);
  await expect(titles({ tone: [] })).rejects.toThrow(/needs an answer/);
});

test('the commands replace, rename and delete, and ask before anything is lost', async () => {
  const { world, muster } = await withCard();
  await muster.close();
  const save = (...more: string[]) => world.cli('task', 'export', '1', '--template', 'feature', ...more);
  expect((await save()).stderr).toMatch(/already there.*add --replace/);
  expect(await save('--replace')).toMatchObject({ code: 0 });
  const { json } = await world.cli('pipeline', 'rename', 'feature', 'mine', '--json');
  expect(json).toEqual({ name: 'mine', path: join(world.home, 'skills/mine/SKILL.md') });
  expect((await world.cli('pipeline', 'delete', 'mine')).stderr).toMatch(/mine\/SKILL.md.*add --yes/);
  expect(existsSync(json.path)).toBe(true);
  expect(await world.cli('pipeline', 'delete', 'mine', '--yes')).toMatchObject({ code: 0 });
  expect(existsSync(json.path)).toBe(false);
});
