import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { boardInBrowser, button, dialog, sees } from '../support/browser.ts';

/** The next such request reaches Muster, and its answer does not come back. */
async function loseNextAnswer(page: Page, path: RegExp) {
  let isLost = false;
  await page.route(path, async (route) => {
    if (isLost || route.request().method() !== 'POST') return route.fallback();
    isLost = true;
    await route.fetch();
    await route.abort('connectionreset');
  });
}

const titlesOn = async (muster) =>
  (await muster.call('listTasks', { id: muster.board.id })).items.map(({ title }) => title);

test('a new task whose answer was lost is made once, and the same words later make another', async () => {
  const { muster, visit } = await boardInBrowser();
  const page = await visit();
  async function create() {
    await button(page, 'New task').first().click();
    await dialog(page).getByLabel('Title').fill('Once');
    await button(dialog(page), 'Create').click();
  }
  await loseNextAnswer(page, /\/tasks$/);
  await create();
  await dialog(page).getByRole('alert').waitFor();
  await button(dialog(page), 'Create').click();
  await dialog(page).waitFor({ state: 'detached' });
  expect(await titlesOn(muster)).toEqual(['Once']);
  await create();
  await expect.poll(() => titlesOn(muster)).toEqual(['Once', 'Once']);
});

test.each([
  [/^code-review/, 4],
  [/^Build your own/, 1],
])('a Start from %s whose answer was lost makes its tasks once, across a reload and Back', async (source, count) => {
  const { muster, visit } = await boardInBrowser({ slots: 0 });
  const page = await visit({ path: `/boards/${muster.board.id}/new-pipeline` });
  await button(page, source).click();
  if (count === 1) await page.getByLabel('Title').fill('Mine');
  else {
    await page.getByLabel(/^What to review/).fill('README.md');
    await button(page, 'Review the graph').click();
  }
  await loseNextAnswer(page, /\/plans\?/);
  await button(page, /^Start \d/).click();
  await sees(page, 'the tasks may have started');
  await page.reload();
  await button(page, /^Start \d/).click();
  await page.waitForURL(`**/boards/${muster.board.id}`);
  expect(await titlesOn(muster)).toHaveLength(count);

  await page.goBack();
  expect(await page.getByLabel(count === 1 ? 'Title' : /^What to review/).inputValue()).toBe('');
});

test('a board whose answer was lost is made once', async () => {
  const { muster, visit } = await boardInBrowser();
  const page = await visit();
  await button(page, 'New board').click();
  await dialog(page).getByLabel('Name', { exact: true }).fill('Research');
  await loseNextAnswer(page, /\/api\/boards$/);
  await button(page, 'Create board').click();
  await dialog(page).getByRole('alert').waitFor();
  await button(page, 'Create board').click();
  await dialog(page).waitFor({ state: 'detached' });
  expect((await muster.call('listBoards')).items).toHaveLength(2);
});
