import { expect, test } from 'vitest';
import { boardInBrowser, button, drawer, inspect, sees } from '../support/browser.ts';

async function finishedTask() {
  const { muster, visit } = await boardInBrowser();
  await muster.submit({ tasks: [{ key: 'card', run: 'true', checks: ['true'] }] });
  const { card } = await muster.settled();
  const page = await visit({ path: `/boards/${muster.board.id}/tasks/${card.id}?tab=activity` });
  const lastEdit = () => expect.poll(() => drawer(page).locator('.edit').last().locator('del, ins').allTextContents());
  return { muster, page, lastEdit };
}

test('the two sides of an edit show what differs', async () => {
  const { muster, page, lastEdit } = await finishedTask();
  const long = 'word '.repeat(1000);
  const edits = [
    [{ metadata: { rows: [{ a: 1 }] } }, { metadata: { rows: [{ a: 2 }] } }, ['[{"a":1}]', '[{"a":2}]']],
    [{ metadata: { n: 2 } }, { metadata: { n: '2' } }, ['2', '"2"']],
    [
      { result: `${long}yes` },
      { result: `${long}no` },
      [expect.stringMatching(/^….*yes$/), expect.stringMatching(/^….*no$/)],
    ],
    [{ result: 'a' }, { result: 'a\n' }, ['"a"', '"a\\n"']],
    [{ checks: ['tidy'] }, { checks: [{ semantic: 'tidy' }] }, ['tidy', 'Statement: tidy']],
    [{ budget: { max_cost_usd: 1 } }, { budget: { max_cost_usd: 3 } }, ['1', '3']],
  ] as const;
  for (const [before, after, shown] of edits) {
    await muster.change('card', before);
    await muster.change('card', after);
    await lastEdit().toEqual(shown);
  }
  await sees(drawer(page), 'Cost cap ($)');
  await muster.command('comment', 'card', { text: 'Looks right.', from: 'Main' });
  await sees(drawer(page), 'Comment by Main');
  await inspect(page, 'edits');
});

test.each(['constructor', '__proto__'])('the metadata key %s is text like any other', async (key) => {
  const { muster, page, lastEdit } = await finishedTask();
  for (const [value, shown] of [
    ['one', ['one']],
    ['two', ['one', 'two']],
  ] as const) {
    await page.getByRole('tab', { name: 'Details' }).click();
    await button(page, 'Edit metadata').click();
    await page.getByLabel('Key 1').fill(key);
    await page.getByLabel('Value 1').fill(value);
    await button(drawer(page), 'Save').click();
    await expect.poll(() => drawer(page).locator('.facts.mono > *').allTextContents()).toEqual([key, value]);
    expect(Object.entries((await muster.task('card')).metadata)).toEqual([[key, value]]);
    await page.getByRole('tab', { name: 'Activity' }).click();
    await lastEdit().toEqual(shown);
  }
});

test('a page that has crashed does not take the others with it', async () => {
  const { page } = await finishedTask();
  await page.route('**/api/spend*', (route) => route.fulfill({ json: {} }));
  await page.getByRole('link', { name: 'Spend' }).click();
  await sees(page, 'This could not be loaded');
  await page.getByRole('link', { name: 'Needs you' }).click();
  await sees(page, 'Nothing needs you');
});
