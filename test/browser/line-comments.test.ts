import { expect, test } from 'vitest';
import { boardInBrowser, button, dialog, drawer, inspect, phone, sees } from '../support/browser.ts';
import { finish, gate, write } from '../support/model.ts';

test('comments follow their lines as the diff changes, show in a second tab, and are sent once', async () => {
  const { world, muster, visit } = await boardInBrowser();
  const [rewrite, goOn] = [gate(), gate()];
  world.model.on('card', [
    write('a.txt', 'alpha\nend\nbeta\nend\n'),
    rewrite.thenReply(write('a.txt', 'new\nnewer\ngamma\nend\nalpha\n')),
    goOn.thenReply(write('b.txt', 'B\n')),
    finish(),
  ]);
  await muster.submit({ tasks: [{ key: 'card' }] });
  await world.model.asked('card', 2);
  const path = `/boards/${muster.board.id}/tasks/${(await muster.task('card')).id}?tab=changes`;
  const page = await visit({ path });
  for (const [line, text] of [
    [4, 'Not this end.'],
    [1, 'Rename alpha'],
  ]) {
    await button(page, `Comment on line ${line}`).click();
    await page.keyboard.type(text);
  }

  rewrite.open();
  const moved = page.locator('.diff').getByLabel('Your comment, line 5');
  await moved.waitFor();
  await page.keyboard.type('.');
  expect(await moved.inputValue()).toBe('Rename alpha.');
  // Another line now reads "end", and is line 4 too.
  await sees(page.getByRole('region', { name: 'Review' }), 'a.txt, line 4, is no longer in these changes.');
  expect(await page.locator('.diff .line-comment').count()).toBe(1);
  await inspect(page, 'lost-comment');

  const other = await visit({ path, ...phone });
  await expect
    .poll(() => other.locator('.line-comment textarea').evaluateAll((all) => all.map(({ value }) => value)))
    .toEqual(['Rename alpha.', 'Not this end.']);
  await inspect(other, 'lost-comment-phone');
  await button(other, 'Send to the agent').click();
  await page.getByRole('region', { name: 'Review' }).waitFor({ state: 'detached' });
  goOn.open();
  await muster.until('card', { status: 'completed' });
  expect(world.model.requestsFor('card').at(-1).text).toMatch(/a\.txt, line 5:\s+`+\s+alpha\s+`+\s+Rename alpha\./);
  expect(await muster.events('card', 'COMMENTED')).toHaveLength(1);
});

test("another tab's comment holds up Land, until it is discarded after a question", async () => {
  const { world, muster, visit } = await boardInBrowser();
  world.model.on('card', [[write('a.txt', 'A\n'), finish()]]);
  await muster.submit({ tasks: [{ key: 'card' }] });
  const path = `/boards/${muster.board.id}/tasks/${(await muster.settled()).card.id}?tab=changes`;
  const [page, other] = [await visit({ path }), await visit({ path })];
  await button(page, 'Comment on line 1').click();
  await page.keyboard.type('Why?');
  await other.getByLabel('Your comment, line 1').waitFor();
  await button(drawer(other), 'Land').click();
  await sees(other, 'has comments that are not sent');
  await button(other.locator('.toasts'), 'Dismiss').click();
  await button(other, 'More actions').click();
  await other.getByRole('menuitem', { name: 'Land the whole plan' }).click();
  await sees(other, 'has comments that are not sent');
  await button(other.locator('.toasts'), 'Dismiss').click();

  await button(drawer(other), 'Discard').click();
  await button(dialog(other), 'Discard').click();
  await page.getByLabel('Your comment, line 1').waitFor({ state: 'detached' });
  await button(drawer(page), 'Land').click();
  await muster.until('card', { landed: true });
});
