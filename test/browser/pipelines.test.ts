import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import {
  boardInBrowser,
  button,
  card,
  column,
  dialog,
  dragWithMouse,
  inspect,
  phone,
  sees,
  staysPutUnder,
  titlesIn,
} from '../support/browser.ts';
import { skillText, withBomAndCrlf, writeFiles } from '../support/files.ts';
import { call, gate, say, write } from '../support/model.ts';

const box = (page, title: string) => page.locator('[data-card]').filter({ has: button(page, title) });
const draw = (page, parent: string, child: string) =>
  dragWithMouse(box(page, parent).locator('.react-flow__handle.source'), box(page, child));
const field = (within, label: string) => within.getByLabel(label, { exact: true });

test('from a template, through its questions and an edited graph, to completed cards', async () => {
  const { world, muster, visit } = await boardInBrowser();
  writeFiles(world.home, { 'skills/broken/SKILL.md': '---\nname: broken\npipeline_spec: {}\n---' });
  await muster.addAgent('code-reviewer', { name: 'Reviewer' });
  world.model.on('Confirm and rank the findings', [write('REVIEW.md', 'Nothing found.')]);
  const page = await visit();
  await page.getByRole('link', { name: 'New pipeline' }).click();
  await sees(page, /broken\/SKILL.md:3: .*no task/);
  await inspect(page, 'wizard-choose');
  await button(page, /^code-review/).click();
  await button(page, 'Review the graph').click();
  await sees(page, 'This needs an answer.');
  await page.getByLabel(/^What to review/).fill('README.md');
  await field(page, 'Tests').uncheck();
  await field(page, 'What to look for').fill('Spelling, {target}');
  await expect.poll(() => field(page, 'reviewer').inputValue()).toBe('code-reviewer');
  await inspect(page, 'wizard-questions');
  await button(page, 'Review the graph').click();

  await button(page, 'Review: Security').click();
  await button(page, 'Remove this task').click();
  await button(dialog(page), 'Remove').click();
  await button(page, 'Add a task').click();
  await button(page, 'Start 4 tasks').click();
  await sees(box(page, 'Untitled task'), 'Needs mending');
  expect(await muster.tasks()).toEqual({});
  await field(page, 'Title').fill('Publish');
  await field(page, 'Check 1').fill('test -s REVIEW.md');
  await field(page, 'Agent').selectOption('code-reviewer');
  const links = page.locator('.react-flow__edge');
  const before = await links.count();
  await draw(page, 'Confirm and rank the findings', 'Publish');
  await expect.poll(() => links.count()).toBe(before + 1);
  await staysPutUnder(box(page, 'Publish').locator('.react-flow__handle.source'));
  await draw(page, 'Publish', 'Review: Correctness');
  await sees(page, 'That would make a cycle');
  await button(page, 'The whole pipeline').click();
  await field(page, 'Install command').fill('true');
  await page.getByText('When to install again').click();
  await field(page, 'When these files change').fill('README.md\n');
  await field(page, 'History').selectOption('squash');
  await inspect(page, 'wizard-plan');
  await page.reload();
  await button(page, 'Publish').click();
  await inspect(page, 'wizard-review');
  await button(page, 'Start 4 tasks').dblclick();

  await expect
    .poll(async () => (await titlesIn(page, 'completed')).sort())
    .toEqual(['Confirm and rank the findings', 'Publish', 'Review: Correctness', 'Review: Spelling, {target}']);
  expect(await muster.task('task-4')).toMatchObject({ agent: 'code-reviewer', verification: { passed: true } });

  await page.keyboard.press('Control+a');
  await button(page, 'Reuse').click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('menuitem', { name: 'Export as a plan' }).click(),
  ]);
  const exported = parse(readFileSync(await download.path(), 'utf8'));
  expect(exported).toMatchObject({ install: { run: 'true', inputs: ['README.md'] }, merge: 'squash' });
  expect(exported.tasks.at(-1)).toMatchObject({
    title: 'Publish',
    after: ['report'],
  });
  await button(page, 'Reuse').click();
  await page.getByRole('menuitem', { name: 'Save as a template…' }).click();
  await field(page, 'Name').fill('我的审查');
  await button(dialog(page), 'Save').click();
  await button(page, 'Use it').click();
  await page.getByRole('heading', { name: '我的审查' }).waitFor();
});

test('one sentence becomes a graph, in Chinese on a phone, and waits on the board until it is started', async () => {
  const { world, muster, visit } = await boardInBrowser();
  const held = gate();
  const tasks = [
    { key: 'parse', title: '解析发票', description: '读取数据。', checks: ['true'] },
    { key: 'export', title: '导出 CSV', description: '写出文件。', after: ['parse'] },
  ];
  world.model.on('planner', [
    [say('先看看项目。'), call('find', {})],
    held.thenReply(call('propose_plan', { tasks, notes: '假定使用 UTF-8。' })),
  ]);
  const page = await visit({ ...phone, locale: 'zh-CN', colorScheme: 'dark' });
  await page.getByRole('link', { name: '新建流水线' }).click();
  await field(page, '描述你想要什么').fill('导出发票');
  await inspect(page, 'wizard-choose-phone');
  await button(page, '生成任务方案').click();
  await sees(page, '先看看项目。');
  await inspect(page, 'wizard-proposing-phone');
  await page.getByRole('button', { name: '上一步' }).click();
  await button(page, '取消').click();
  held.open();
  await sees(page, '方案已就绪：导出发票');
  await inspect(page, 'proposal-banner-phone');
  await button(page, '查看').click();
  await sees(page, '假定使用 UTF-8。');
  await button(page, '解析发票').click();
  await inspect(page, 'wizard-review-phone');
  expect(await muster.tasks()).toEqual({});
  await button(page, '启动 2 个任务').click();
  await muster.until('export', { status: 'completed' });
  await page.getByText('方案已就绪').waitFor({ state: 'detached' });
});

test('Specify proposes without writing over what is typed, and Decompose makes the card run last', async () => {
  const { world, muster, visit } = await boardInBrowser();
  const held = gate();
  const specified = call('propose_task', {
    title: 'Add a licence',
    description: 'Write LICENSE.',
    checks: ['test -s LICENSE'],
  });
  const parts = call('propose_plan', { tasks: [{ key: 'text', title: 'Write the text', description: 'MIT.' }] });
  world.model.on('planner', ({ brief }) => (brief.startsWith('# Specify') ? held.opened.then(() => specified) : parts));
  world.model.on('Write the text', [write('LICENSE', 'MIT')]);
  const { id } = await muster.add('licence?', { status: 'triage' });
  const page = await visit({ path: `/boards/${muster.board.id}/tasks/${id}` });
  await button(page.locator('.drawer'), 'Specify').click();
  await sees(dialog(page), 'An agent is reading the project');
  await field(dialog(page), 'Description').fill('Mine.');
  held.open();
  await expect.poll(() => field(dialog(page), 'Check 1').inputValue()).toBe('test -s LICENSE');
  await inspect(page, 'specify');
  await button(page, 'Move to the backlog').click();
  await muster.until('licence?', {
    status: 'backlog',
    title: 'Add a licence',
    description: 'Mine.',
    spent: { tokens: 110 },
  });

  await button(page.locator('.drawer'), 'More actions').click();
  await page.getByRole('menuitem', { name: 'Decompose' }).click();
  await sees(page, '#1 stays, and runs after these');
  await button(page, 'Start 1 task').click();
  await card(column(page, 'completed'), 'Add a licence').waitFor();
});

test('an imported agent gets its tools and skills on its Capabilities page', async () => {
  const { world, muster, visit } = await boardInBrowser();
  writeFiles(world.home, {
    'skills/a/SKILL.md': skillText('csv-formats'),
    'skills/b/SKILL.md': skillText('周报', 'Writes the weekly report. '.repeat(12)),
    'skills/c/SKILL.md': 'Nothing',
  });
  writeFiles(world.root, {
    'good.md': withBomAndCrlf(
      '---\nname: hunter\ndescription: Use when: bugs\ntools: Read, Grep\ncolor: red\n---\nHunt.',
    ),
    'bad.md': 'Nothing',
  });
  const page = await visit({ path: '/agents' });
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), button(page, 'Import').click()]);
  await chooser.setFiles(['good.md', 'bad.md'].map((name) => join(world.root, name)));
  for (const text of ['Imported 1 of 2 files', 'no setting for "color"', 'bad.md:1:']) await sees(dialog(page), text);
  await inspect(page, 'import');
  await dialog(page).getByRole('link', { name: 'hunter' }).click();
  await page.getByRole('link', { name: 'Capabilities' }).click();
  await field(page, 'web_fetch').check();
  await page.getByLabel(/^csv-formats/).uncheck();
  await sees(page, /c\/SKILL.md:1:/);
  await inspect(page, 'capabilities');
  await button(page, 'Save').click();
  await expect
    .poll(() => muster.call('getAgent', { id: 'hunter' }))
    .toMatchObject({ tools: ['read', 'grep', 'web_fetch'], skills: ['周报'] });
  await page.setViewportSize(phone.viewport);
  await inspect(page, 'capabilities-phone');
});
