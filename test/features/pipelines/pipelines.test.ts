import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { skillText, withBomAndCrlf, writeFiles } from '../../support/files.ts';
import { bash, write } from '../../support/model.ts';
import { byKey, createWorld } from '../../support/world.ts';

const TEMPLATE = `---
name: 翻译
description: >-
  Translates a text.
version: 1.0.0
allowed-tools: some_tool other_tool
pipeline_spec:
  discovery_questions:
    - group: "source"
      group_label: "原文"
      questions:
        - { id: text, type: textarea, label: The text }
        - { id: audience, type: text, label: Who reads it }
        - { id: tone, type: select, label: Tone, options: [Plain, 1.10], default: Plain }
        - { id: languages, type: multi-select, label: Languages, options: ["German", "中文 (简体)"] }
  role_templates:
    - { role_id: translator, description: 负责翻译, required_skills: [glossary] }
    - { role_id: proof_reader, required_skills: [] }
  task_graph_seed:
    - title_template: "Into {_item}"
      description_template: "Translate {text} into {_item}, in a {tone} tone. Keep {braces}."
      role: translator
      parents: []
      repeat_for: languages
      repeat_for_item_skills:
        "中文 (简体)": [punctuation]
      budget: { max_cost_usd: 1 }
    - title_template: Store
      parents: [0]
      run: printf %s {text} > text
      checks: ['test "$(cat text)" = "{text}"']
  task_graph_variants:
    - id: quick
      label: Quick
      seeds:
        - { title_template: "Check {languages}", role: proof_reader, verified: true }
contract:
  steps: ["One: two"]
---

# Notes
`;
const TEXT = `a, {tone} "b" 'c' $(touch made) $&`;
const answers = { text: TEXT, audience: 'Children', languages: ['german', '中文 (简体)', 'Old, Norse'] };

async function withTemplates(files: Record<string, string> = { 'skills/t/SKILL.md': TEMPLATE }, options = {}) {
  const world = await createWorld(options);
  writeFiles(world.home, files);
  const muster = await world.open();
  const query = { board: muster.board.id };
  return {
    world,
    muster,
    query,
    preview: (body: object) => muster.call('previewPipeline', { query, body: { template: '翻译', ...body } }),
  };
}

test('a template yields a plan in its own order, with one task an item and each answer inserted once', async () => {
  const { muster, preview } = await withTemplates({
    'skills/t/SKILL.md': TEMPLATE,
    'skills/g/SKILL.md': skillText('glossary'),
  });
  await muster.addAgent('translation');
  const { plan, warnings, skill_warnings } = await preview({ answers });
  expect(plan.tasks).toMatchObject([
    {
      title: 'Into German',
      agent: 'translation',
      skills: ['glossary'],
      budget: { max_cost_usd: 1 },
      after: [],
      description: `Translate ${TEXT} into German, in a Plain tone. Keep {braces}.\n\n## Who reads it\n\nChildren`,
    },
    { title: 'Into 中文 (简体)', skills: ['glossary', 'punctuation'] },
    { title: 'Into Old, Norse' },
    { title: 'Store', after: plan.tasks.slice(0, 3).map(({ key }) => key) },
  ]);
  expect([...warnings, ...skill_warnings]).toEqual(
    [/"Old, Norse" is not among/, /"punctuation" is not installed/].map((pattern) => expect.stringMatching(pattern)),
  );
  expect((await preview({ answers, template: { path: 'SKILL.md', content: withBomAndCrlf(TEMPLATE) } })).plan).toEqual(
    plan,
  );

  const quick = await preview({
    variant: 'Quick',
    answers: { languages: ['German', 'x'] },
    roles: { proof_reader: 'translation' },
  });
  expect(quick.plan.tasks).toMatchObject([{ title: 'Check German, x', agent: 'translation', verified: true }]);
});

test.each([
  [{ answers: { languages: 'German' } }, /answers.text: "The text" needs an answer/],
  [{ answers: { ...answers, ton: 'x' } }, /Did you mean "tone"/],
  [{ answers: { ...answers, tone: ['a', 'b'] } }, /takes one answer/],
  [{ answers, variant: 'quik' }, /Did you mean "quick"/],
  [{ answers, roles: { translator: 'nobody' } }, /roles.translator: There is no agent/],
  [{ template: 'featur' }, /Did you mean "feature"/],
])('%j is refused', async (body, message) => {
  await expect((await withTemplates()).preview(body)).rejects.toThrow(message);
});

test('one broken template hides no other, and each is named with its line and cause', async () => {
  const faults = [
    ['parents: [0]', 'parents: [2]', /:29: .*no seed 2/],
    ['parents: []', 'parents: [1]', /:23: .*cycle: 0 → 1 → 0/],
    ['repeat_for: languages', 'repeat_for: language', /:24: .*Did you mean "languages"/],
    ['      checks:', '      chekcs:', /:31: .*Did you mean "checks"/],
    ['type: select', 'type: radio', /:14: .*text, textarea, select, multi-select/],
    ['"Into {_item}"', '{_item} only', /:20: .*must be in quotes/],
    ['printf %s {text}', 'echo `echo {text}`', /:30: .*backticks/],
  ] as const;
  const files = faults.map(([good, bad], index) => [
    `skills/${index}/SKILL.md`,
    TEMPLATE.replace(good, bad).replace('翻译', `t${index}`),
  ]);
  const { muster, query } = await withTemplates(Object.fromEntries(files), {
    files: { '.agents/skills/mine/SKILL.md': TEMPLATE },
  });
  const { items, broken } = await muster.call('listTemplates', { query });
  expect(items.map(({ name }) => name)).toEqual([
    '翻译',
    'bug-fix',
    'code-review',
    'dependency-upgrade',
    'feature',
    'research-report',
  ]);
  expect(items[0].groups[0].questions[2].options).toEqual(['Plain', '1.10']);
  expect(broken.map(({ message }) => message).sort()).toEqual(
    faults.map(([, , message]) => expect.stringMatching(message)),
  );
});

test('the commands preview and run a file, and an answer reaches a command as text', async () => {
  const world = await createWorld();
  writeFiles(world.root, { 'SKILL.md': TEMPLATE });
  const words = [
    '../SKILL.md',
    '--answer',
    `text=${TEXT}`,
    '--answer',
    'languages=German',
    '--answer',
    'languages=中文 (简体)',
  ];
  const { json: plan } = await world.cli('pipeline', 'preview', ...words, '--json');
  expect(plan.tasks.map(({ title }) => title)).toEqual(['Into German', 'Into 中文 (简体)', 'Store']);
  const { code, json } = await world.cli('pipeline', 'run', ...words, '--json');
  const { store } = byKey(json.tasks);
  expect([code, world.fileOf(store, 'text'), world.filesOf(store)]).toEqual([0, TEXT, ['README.md', 'text']]);

  // The printed plan is the same one, so running it finds nothing left to do.
  writeFiles(world.root, { 'plan.yaml': (await world.cli('pipeline', 'preview', ...words)).stdout });
  expect((await world.cli('run', '../plan.yaml')).stdout).toContain('0 of 3 tasks left');
  expect(await world.cli('pipeline', 'preview', '../SKILL.md')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/^--answer text: /),
  });
});

test('cards come back from a plan and from a template as they were', async () => {
  const { world, muster, preview } = await withTemplates();
  await muster.addAgent('helper');
  const tasks = [
    {
      key: 'a',
      title: '解析: {x} #1',
      description: 'One\n---\n  two',
      agent: 'helper',
      priority: 'high',
      skills: ['s'],
      checks: [{ semantic: 'ok' }],
    },
    { key: '1.10', after: ['a'], run: "awk '{print}' README.md", checks: [{ shell: 'true', timeout_seconds: 5 }] },
  ];
  const install = { run: 'true', inputs: ['*.lock'] };
  await muster.submit({ install, setup: 'true', checks: ['test -s README.md'], tasks });
  const [id, ids] = [muster.board.id, Object.values(await muster.settled()).map(({ id }) => id)];
  const { yaml } = await muster.call('exportPlan', { id, body: { tasks: ids } });
  expect(parse(yaml)).toEqual({ install, setup: 'true', checks: ['test -s README.md'], tasks });
  expect((await muster.call('exportPlan', { id, body: { tasks: ids.slice(1, 2) } })).warnings).toEqual([
    expect.stringContaining('#2'),
    expect.stringContaining('goal #3'),
  ]);

  const save = () => muster.call('saveTemplate', { id, body: { tasks: ids, name: '我的 flow', place: 'repository' } });
  expect((await save()).path).toBe(join(world.repo, '.agents/skills/我的-flow/SKILL.md'));
  expect((await preview({ template: '我的 flow' })).plan).toMatchObject({ install, setup: 'true', tasks });
  await expect(save()).rejects.toThrow(/already there/);
});

test('an answer is quoted in an install, and a place where it cannot be is refused', async () => {
  const withInstall = (install: string) => ({
    'skills/t/SKILL.md': TEMPLATE.replace('pipeline_spec:', `pipeline_spec:\n  install: ${install}`),
  });
  const { preview } = await withTemplates(withInstall('{ run: "make {audience}", inputs: ["{audience}/*.lock"] }'));
  const { plan } = await preview({ answers: { ...answers, audience: 'a b' } });
  expect(plan.install).toEqual({ run: "make 'a b'", inputs: ['a b/*.lock'] });
  await expect(preview({ answers: { ...answers, audience: '..' } })).rejects.toThrow(/install\.inputs/);

  const { muster, query } = await withTemplates(withInstall('"make `{audience}`"'));
  expect(JSON.stringify(await muster.call('listTemplates', { query }))).toMatch(/install: .*backticks/);
});

test('starting a pipeline a second time leaves the first alone', async () => {
  const { muster } = await withTemplates();
  const start = () => muster.submit({ tasks: [{ key: 'a', run: 'true' }] }, { fresh: true });
  const [first, second] = [await start(), await start()];
  expect((await muster.call('getPlan', { id: second.plan_id })).name).toBe('plan-2');
  expect(await muster.call('getTask', { id: first.items[0].id })).toMatchObject({ archived: false });
});

test('every variant of the bundled templates makes a plan whose last tasks are checked', async () => {
  const { muster, query, preview } = await withTemplates({});
  for (const { name, variants } of (await muster.call('listTemplates', { query })).items) {
    for (const { id, needs } of variants) {
      const { plan } = await preview({
        template: name,
        variant: id,
        answers: Object.fromEntries(needs.map((id) => [id, 'x'])),
      });
      expect(JSON.stringify(plan), name).not.toMatch(/\{\w+\}/);
      expect(plan.tasks.at(-1).checks.length, name).toBeGreaterThan(0);
    }
  }
});

test('the bug-fix template takes only a test that fails, and main stays green', async () => {
  const files = { sum: '3', 'tests/old.sh': 'true\n' };
  const { world, muster, preview } = await withTemplates({}, { files });
  const { plan } = await preview({
    template: 'bug-fix',
    answers: { bug: 'The sum is not 4.', test_command: 'for t in tests/*; do bash $t || exit 1; done' },
  });
  const handOver = bash(plan.tasks[0].description.match(/(?<=^\d\. `).*(?=`)/gm).join(' && '));
  const [reproduce, fix] = plan.tasks.map(({ title }) => title);
  world.model.on(reproduce, [
    [write('tests/new.sh', 'true\n'), handOver],
    undefined,
    [bash('rm repro.patch'), write('tests/new.sh', 'grep 4 sum\n'), handOver],
  ]);
  world.model.on(fix, [bash('git apply repro.patch && rm repro.patch && echo 4 > sum')]);
  await muster.submit({ ...plan, land: 'auto' });
  expect(await muster.settled()).toMatchObject({ reproduce: { landed: true }, fix: { landed: true } });
  expect(world.model.requestsFor(reproduce)[2].last).toContain('The tests still pass with repro.patch');
  expect(readFileSync(join(world.repo, 'tests/new.sh'), 'utf8')).toBe('grep 4 sum\n');
});

test('a role goes to an agent only if nothing in its name is foreign to the role', async () => {
  const { muster, query } = await withTemplates();
  for (const id of ['frontend-developer', 'unused-code-cleaner', 'code-reviewer', 'architect'])
    await muster.addAgent(id);
  const { roles } = (await muster.call('listTemplates', { query })).items.find(({ name }) => name === 'feature');
  expect(roles.map(({ id, agent }) => `${id} ${agent}`)).toEqual([
    'architect architect',
    'developer main',
    'reviewer code-reviewer',
    'writer main',
  ]);
});

test('what is probably a slip of the pen is a warning', async () => {
  const { preview } = await withTemplates({
    'skills/t/SKILL.md': TEMPLATE.replace('{tone}', '{tones}').replace('role: translator', 'role: translater'),
  });
  const { warnings } = await preview({ answers: { text: 'x', languages: 'German' } });
  expect(warnings).toEqual(
    [/"Who reads it" has no answer/, /\{tones\}.*"tone"/, /"translater".*"translator"/].map((pattern) =>
      expect.stringMatching(pattern),
    ),
  );
});

test('all that the wizard shows of a bundled template is in Chinese too', async () => {
  const muster = await (await createWorld()).open({ works: false });
  const shown = (await muster.chinese.call('listTemplates', {})).items.flatMap(
    ({ label, description, groups, roles, variants }) => [
      label,
      description,
      ...groups.flatMap(({ label, questions }) => [
        label,
        ...questions.flatMap((each) => [each.label, ...each.options, ...each.default]),
      ]),
      ...[...roles, ...variants].flatMap(({ label, description }) => [label, description]),
    ],
  );
  expect(shown.length).toBeGreaterThan(50);
  expect(shown.filter((text) => text && text !== 'default' && !/\p{sc=Han}/u.test(text))).toEqual([]);
});
