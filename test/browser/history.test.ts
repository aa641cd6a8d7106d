import { expect, test } from 'vitest';
import { boardInBrowser, button, card, dialog, drawer, inspect, sees, showAll } from '../support/browser.ts';
import { finish, write } from '../support/model.ts';

test('a person chooses squash, edits a message, watches the queue, and reverts with what was built on it', async () => {
  const { world, muster, visit } = await boardInBrowser();
  const { id } = muster.board;
  world.model.on('Add tax', [[write('tax', '19\n'), finish('Added it.', { commit_message: 'feat: add tax' })]]);
  await muster.submit({
    tasks: [
      { key: 'tax', title: 'Add tax', checks: ['test -f tax'] },
      { key: 'docs', title: 'Write docs', run: 'touch docs' },
      { key: 'bundle', title: 'Bundle', after: ['tax'], run: 'cp tax bundle', checks: ['cmp tax bundle'] },
    ],
  });
  await muster.settled();
  const page = await visit({ path: '/settings/boards' });
  await showAll(page);
  await page.getByLabel('History').selectOption('squash');
  await page.getByLabel('Names of new branches').fill('fixed');
  await button(page, 'Save').click();
  await sees(page, 'such as feature/{number}-{title}');
  await inspect(page, 'history-settings');
  await page.getByLabel('Names of new branches').fill('');
  await button(page, 'Save').click();
  await expect.poll(() => muster.call('getBoard', { id })).toMatchObject({ merge: 'squash' });

  await page.goto(new URL(`/boards/${id}`, page.url()).href);
  await card(page, 'Add tax').getByRole('link').click();
  await sees(drawer(page), 'feat: add tax');
  await button(drawer(page), 'Edit commit message').click();
  await drawer(page).getByLabel('Commit message').fill('feat(invoice): add tax');
  await button(drawer(page), 'Save').click();
  await muster.until('tax', { commit_message: 'feat(invoice): add tax' });
  await inspect(page, 'commit-message');
  await page.keyboard.press('Escape');

  await muster.call('changeBoard', { id, body: { paused: true } });
  await muster.call('landTasks', { id, body: { plans: ['plan'] } });
  await sees(page, 'Merge queue');
  await inspect(page, 'merge-queue');
  await muster.call('changeBoard', { id, body: { paused: false } });
  await muster.until('bundle', { landed: true });
  await page.getByText('Merge queue').waitFor({ state: 'detached' });
  expect(world.git('log', '-3', '--reverse', '--format=%s').split('\n')).toEqual([
    'feat(invoice): add tax',
    'Write docs',
    'Bundle',
  ]);

  const short = (name: string) => world.git('rev-parse', name).slice(0, 7);
  await card(page, 'Add tax').click();
  await sees(drawer(page), `Landed on main as ${short('main~2')}`);
  await sees(drawer(page), `muster verify ${short('main~2')}`);
  await sees(drawer(page), `Run on ${short('main~1')}, the merged tree of its train`);
  await inspect(page, 'landed-in-a-train');
  await page.keyboard.press('Escape');

  const openRevert = async () => {
    await card(page, 'Add tax').hover();
    await button(page, 'Actions for #1').click();
    await page.getByRole('menuitem', { name: 'Revert' }).click();
  };
  await openRevert();
  await button(dialog(page), 'Revert').click();
  await sees(card(page, 'Add tax'), 'could not be reverted');
  await openRevert();
  await dialog(page).getByLabel('Revert what was built on it too: #3').check();
  await inspect(page, 'revert');
  await button(dialog(page), 'Revert').click();
  await sees(card(page, 'Bundle'), 'Reverted on main');
  expect(world.git('ls-files').split('\n')).toEqual(['README.md', 'docs']);
  await card(page, 'Add tax').click();
  await sees(drawer(page), `The revert moved main to ${short('main')}`);
  await inspect(page, 'reverted');
});
