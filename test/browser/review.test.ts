import { expect, test } from 'vitest';
import { boardInBrowser, button, card, dialog, drawer, inspect, phone, sees } from '../support/browser.ts';
import { bash, call, finish, say, verdict, write } from '../support/model.ts';

const total = (rate: string) =>
  `// Sums an invoice.\nexport function total(lines) {\n  return lines.reduce((sum, line) => sum + line.price * ${rate}, 0);\n}\n`;

test('a person comments on a line, sees the fix, brings its dependent up to date and lands both', async () => {
  const { world, muster, visit } = await boardInBrowser({ files: { 'src/total.js': total('1') } });
  world.model.on('Add tax', [
    [write('src/total.js', total('1.2')), finish('Added it.')],
    [write('src/total.js', total('1.19')), finish('It is 19% now.')],
  ]);
  world.model.verifier([call('read', { path: 'src/total.js' }), verdict(true, 'Line 3 applies a rate.')]);
  await muster.submit({
    tasks: [
      { key: 'tax', title: 'Add tax', checks: ['grep price src/total.js', { semantic: 'Totals include tax' }] },
      { key: 'copy', title: 'Bundle', after: ['tax'], run: 'cp src/total.js bundle.js' },
    ],
  });
  await muster.settled();
  const page = await visit();
  await card(page, 'Add tax').getByRole('link').click();
  await drawer(page).getByText('Totals include tax').click();
  await sees(drawer(page), 'Line 3 applies a rate.');
  await inspect(page, 'receipt');
  await button(page, 'Its transcript').click();
  await sees(dialog(page), 'Muster briefed the agent');
  await page.keyboard.press('Escape');

  await page.getByRole('tab', { name: 'Changes' }).click();
  await drawer(page).locator('.token.keyword').first().waitFor();
  await button(page, 'Comment on line 3').click();
  await page.keyboard.type('The rate is 19%.');
  await button(drawer(page), 'Land').click();
  await sees(page, 'has comments that are not sent');
  await inspect(page, 'line-comment');
  await button(page.locator('.drawer-bar'), 'Request changes').click();
  await sees(dialog(page), 'With your 1 line comment.');
  await button(dialog(page), 'Request changes').click();
  await page.getByRole('region', { name: 'Review' }).waitFor({ state: 'detached' });
  await sees(drawer(page).locator('.diff-code-insert'), '1.19');
  expect(world.model.requestsFor('Add tax')[1].last).toMatch(
    /src\/total.js, line 3:[\s\S]*1\.2, 0[\s\S]*The rate is 19%\./,
  );

  await button(card(page, 'Bundle'), 'Outdated: update').waitFor();
  await inspect(page, 'outdated');
  await button(card(page, 'Bundle'), 'Outdated: update').click();
  await muster.until('copy', { status: 'completed', attempts: 2 });
  await button(drawer(page), 'Land').click();
  await card(page, 'Add tax').getByText('Landed', { exact: true }).waitFor();
  expect(world.git('show', 'main:src/total.js')).toContain('1.19');
  await card(page, 'Bundle').getByRole('link').click();
  await button(drawer(page), 'Land').click();
  await sees(drawer(page), /Landed on main as/);
  expect(world.git('show', 'main:bundle.js')).toContain('1.19');
});

test('the file tree copes with a rename, a binary and thousands of files, under the concerns', async () => {
  const { world, muster, visit } = await boardInBrowser({
    files: { 'old.py': 'def f():\n    return 1\n', 'test/a.js': 'a\n' },
  });
  const many = 'mkdir -p gen/deep; for n in $(seq 3000); do echo "$n" > gen/deep/f$n.txt; done';
  world.model.on('big', [[bash(`${many}; mv old.py 新.py; printf '\\0\\1' > logo.png; rm test/a.js`), finish()]]);
  await muster.submit({ tasks: [{ key: 'big' }] });
  const { big } = await muster.settled();
  const path = `/boards/${muster.board.id}/tasks/${big.id}?tab=changes`;

  const page = await visit({ path });
  await sees(drawer(page), 'It deleted tests in test/a.js.');
  await button(page, 'Use the full width').click();
  await button(page, 'gen/deep').click();
  await button(page, 'logo.png').click();
  for (const text of ['binary', 'old.py → 新.py'])
    await sees(page.getByRole('region', { name: 'Changed files' }), text);
  await page.getByLabel('Filter the files').fill('F2999');
  await button(page, 'gen/deep').click();
  await button(page, 'f2999.txt').click();
  await sees(page.locator('.diff-code-insert'), '2999');
  expect(await page.locator('.changed-file, .tree-row').count()).toBeLessThan(100);
  await inspect(page, 'file-tree');

  const small = await visit({ path, ...phone, locale: 'zh-CN', colorScheme: 'dark' });
  await sees(small, '删除了 test/a.js 中的测试。');
  await small.locator('.tree-row').first().waitFor();
  await inspect(small, 'file-tree-phone');
});

test('a statement is typed as a check, failed work is accepted, and a chat shows its goal', async () => {
  const { world, muster, visit } = await boardInBrowser();
  world.model.verifier(() => verdict(false, 'Nothing is documented.'));
  const page = await visit();
  await button(page, 'New task').click();
  await page.getByLabel('Title').fill('docs');
  await page.getByLabel('Kind 1').selectOption('Statement');
  await page.getByLabel('Check 1').fill('It is documented');
  await inspect(page, 'new-task-statement');
  await button(page, 'Create').click();
  await muster.until('task-1', { checks: [{ semantic: 'It is documented' }] });
  await muster.change('task-1', { max_attempts: 1, max_verification_rounds: 1 });
  await muster.command('start', 'task-1');
  await sees(card(page, 'docs'), 'Checks failed');
  await card(page, 'docs').getByRole('link').click();
  await button(page, 'More actions').click();
  await page.getByRole('menuitem', { name: 'Accept as it is' }).click();
  await sees(drawer(page), 'Its checks failed, and a person accepted it.');
  await inspect(page, 'accepted');

  world.model.otherwise(() => say('Here it is.'));
  await page.getByRole('link', { name: 'Chats' }).click();
  await page.getByLabel('Message', { exact: true }).fill('/goal It is documented');
  await page.keyboard.press('Enter');
  await page.getByText('Goal not met yet').click();
  await sees(page.getByRole('region', { name: 'Goal' }), 'in round 3');
  await inspect(page, 'chat-goal');
  await button(page, 'Drop the goal').click();
  await page.getByRole('region', { name: 'Goal' }).waitFor({ state: 'detached' });
});
