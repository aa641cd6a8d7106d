import { expect, test } from 'vitest';
import { boardInBrowser, button, dialog, drawer, inspect, phone, sees } from '../support/browser.ts';

const field = (within, label: string) => within.getByLabel(label, { exact: true });
const choose = (page, name: string) => page.getByRole('menuitem', { name }).click();

test('a taken name is asked about, and a template is renamed and deleted', async () => {
  const { muster, visit } = await boardInBrowser({ slots: 0 });
  const { items } = await muster.submit({ checks: ['test -s all'], tasks: [{ key: 'a', title: 'Fill {_item}' }] });
  const page = await visit({ path: `/boards/${muster.board.id}/tasks/${items[0].id}`, ...phone });
  async function openSave() {
    await button(drawer(page), 'More actions').click();
    await choose(page, 'Save as a template…');
  }
  await openSave();
  await field(dialog(page), 'Name').fill('feature');
  await button(dialog(page), 'Close').click();
  await openSave();
  await button(dialog(page), 'Save').click();
  await sees(dialog(page), 'The template "feature" is already there');
  await inspect(page, 'template-taken-phone');
  await field(dialog(page), 'Name').fill('code-review');
  await button(page, 'Replace it').waitFor({ state: 'detached' });
  await button(dialog(page), 'Save').click();
  await button(page, 'Replace it').click();

  await button(page, 'Use it').click();
  await button(page, 'Review the graph').click();
  await button(page, 'Fill {_item}').waitFor();
  expect(await field(page, 'Check 1').inputValue()).toBe('test -s all');
  await field(page, 'Name').fill('edited');
  for (const _ of [1, 2]) await button(page, 'Back').click();

  await button(page, 'Actions for code-review').click();
  await choose(page, 'Rename…');
  await field(dialog(page), 'Name').fill('bug-fix');
  await button(dialog(page), 'Rename').click();
  await sees(dialog(page), 'already there');
  await field(dialog(page), 'Name').fill('mine');
  await button(dialog(page), 'Rename').click();
  await button(page, /^mine Draft Home/).waitFor();
  await button(page, /^code-review Built in/).waitFor();
  expect(await button(page, 'Actions for code-review').count()).toBe(0);
  await page.setViewportSize({ width: 1200, height: 800 });
  await inspect(page, 'template-list');
  await page.setViewportSize(phone.viewport);

  await button(page, 'Actions for mine').click();
  await choose(page, 'Delete…');
  await sees(dialog(page), 'skills/mine/SKILL.md');
  await inspect(page, 'template-delete-phone');
  await button(dialog(page), 'Delete').click();
  await button(page, /^mine/).waitFor({ state: 'detached' });
  expect((await muster.call('listTemplates')).items.filter(({ source }) => source !== 'bundled')).toEqual([]);
});
