import { expect, test } from 'vitest';
import { boardInBrowser, button, dialog, inspect, phone, sees } from '../support/browser.ts';

const field = (within, label: string) => within.getByLabel(label, { exact: true });
const titles = (page) => expect.poll(() => page.locator('.card-title').allTextContents());

async function inWizard(options = {}) {
  const { muster, visit } = await boardInBrowser({ slots: 0 });
  return { muster, page: await visit({ path: `/boards/${muster.board.id}/new-pipeline`, ...options }) };
}

async function editReview(page) {
  await button(page, /^code-review/).click();
  await page.getByLabel(/^What to review/).fill('README.md');
  await button(page, 'Review the graph').click();
  await button(page, 'Review: Security').click();
  await field(page, 'Title').fill('Edited');
  await button(page, 'Back').click();
}

test('an answer replaces an edited graph only after a question', async () => {
  const { page } = await inWizard();
  await editReview(page);
  await button(page, 'Review the graph').click();
  await titles(page).toContain('Edited');

  await page.goBack();
  await field(page, 'Design').check();
  await button(page, 'Review the graph').click();
  await sees(dialog(page), 'replaces the one that you edited');
  await inspect(page, 'wizard-replace-graph');
  await button(page, 'Keep it').click();
  await button(page, 'Open it').click();
  await titles(page).toContain('Edited');

  await button(page, 'Back').click();
  await button(page, 'Review the graph').click();
  await button(page, 'Make a new graph').click();
  await titles(page).toEqual(expect.arrayContaining(['Review: Security', 'Review: Design']));
});

test('each template and a graph of one’s own keep their drafts while another is previewed or started', async () => {
  const { page } = await inWizard(phone);
  await button(page, /^Build your own/).click();
  await field(page, 'Title').fill('Mine');
  await button(page, 'Back').click();
  await editReview(page);
  await inspect(page, 'wizard-edited-phone');
  await button(page, 'Back').click();
  await button(page, /^bug-fix/).click();
  for (const index of [0, 1]) await page.locator('form').getByRole('textbox').nth(index).fill('true');
  await button(page, 'Review the graph').click();
  await button(page, /^Start \d/).click();

  await page.getByRole('link', { name: 'New pipeline' }).click();
  await button(page, /^code-review Draft/).waitFor();
  await button(page, /^Build your own/).scrollIntoViewIfNeeded();
  await inspect(page, 'wizard-drafts-phone');
  await button(page, /^code-review/).click();
  expect(await page.getByLabel(/^What to review/).inputValue()).toBe('README.md');
  await button(page, 'Open it').click();
  await titles(page).toContain('Edited');
  for (const _ of [1, 2]) await button(page, 'Back').click();
  await button(page, /^Build your own/).click();
  await titles(page).toEqual(['Mine']);

  await button(page, 'Back').click();
  await button(page, 'Actions for Build your own').click();
  await page.getByRole('menuitem', { name: 'Discard the draft…' }).click();
  await button(dialog(page), 'Discard').click();
  await button(page, /^Build your own/).click();
  await titles(page).toEqual(['Untitled task']);
});

test('unticking every box brings no default back, and an answer of one’s own is no warning in Chinese', async () => {
  const { page } = await inWizard({ locale: 'zh-CN' });
  await button(page, /^代码审查/).click();
  await page.getByLabel(/^审查对象/).fill('README.md');
  for (const angle of ['正确性', '安全', '测试']) await field(page, angle).uncheck();
  await button(page, '查看任务图').click();
  await sees(page, '此项需要填写。');
  await field(page, '关注点').fill('拼写');
  await button(page, '查看任务图').click();
  await titles(page).toEqual(['审查：拼写', '复核问题并排序']);
  expect(await page.locator('.banners .notice').count()).toBe(0);
});

test('a refused task is marked until it is mended, or removed', async () => {
  const { page } = await inWizard();
  const marks = () => expect.poll(() => page.getByText('Needs mending').count());
  await button(page, /^Build your own/).click();
  await button(page, 'Add a task').click();
  await button(page, 'Start 2 tasks').click();
  await marks().toBe(2);
  await field(page, 'Title').fill('Mended');
  await marks().toBe(1);
  await button(page, 'Untitled task').click();
  await button(page, 'Remove this task').click();
  await marks().toBe(0);
  expect(await page.getByRole('alert').count()).toBe(0);
});
