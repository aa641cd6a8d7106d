import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { dime, meter } from '../support/billing.ts';
import { boardInBrowser, button, card, dialog, drawer, inspect, sees } from '../support/browser.ts';
import { englishIn } from '../support/language.ts';
import { call, finish, write } from '../support/model.ts';

test('a failed check, a waiting landing, a spent budget and a form error are all in Chinese', async () => {
  const { world, muster, visit } = await boardInBrowser();
  world.configure({ providers: { local: world.model.provider(dime) } });
  const bill = meter();
  world.model.on('失败', [write('a', ''), finish('做好了。'), finish('这次做好了。')]);
  world.model.otherwise((request) => bill.charge(request, call('find', {})));
  await muster.submit({
    tasks: [
      { key: '失败', checks: ['false'], max_attempts: 1, max_verification_rounds: 2 },
      { key: '后续', after: '失败', run: 'true' },
      { key: '挡路', run: 'echo 新 > README.md' },
      { key: '花钱', budget: { max_cost_usd: 0.2 } },
    ],
  });
  await muster.settled();
  writeFileSync(join(world.repo, 'README.md'), '未提交\n');
  await muster.command('land', '挡路');
  await muster.until('挡路', { waiting: { cause: 'checkout_in_the_way' } });

  const page = await visit({ locale: 'zh-CN' });
  async function read(name: string) {
    await inspect(page, `chinese-${name}`);
    const hints = await page
      .locator('[title], [aria-label]')
      .evaluateAll((all) => all.map((each) => each.getAttribute('title') ?? each.ariaLabel));
    expect.soft(englishIn([await page.locator('body').innerText(), ...hints].join('\n')), name).toEqual([]);
  }
  await card(page, '花钱').waitFor();
  await read('board');
  for (const [title, name, shown] of [
    ['失败', 'check', /false.*未通过/],
    ['后续', 'parent', /前置任务/],
    ['挡路', 'landing', /README\.md/],
    ['花钱', 'budget', /\$0\.20/],
  ]) {
    await card(page, title).getByRole('link').first().click();
    await sees(drawer(page).locator('.notice'), shown);
    await read(name);
    for (const tab of ['尝试', '动态']) {
      await drawer(page).getByRole('tab', { name: tab }).click();
      await read(`${name}-${tab}`);
    }
    await page.keyboard.press('Escape');
  }

  await card(page, '失败').getByRole('link').first().click();
  await drawer(page).getByRole('tab', { name: '对话记录' }).click();
  // Each of its two rounds runs the check once, and once more when that has failed.
  for (const label of ['Muster 检查', '再次运行以确认'])
    await expect.poll(() => drawer(page).getByText(label, { exact: true }).count()).toBe(2);
  await inspect(page, 'chinese-second-run');
  await page.keyboard.press('Escape');

  await button(page, /新建任务/)
    .first()
    .click();
  await dialog(page).getByLabel('标题').fill('新任务');
  await dialog(page).getByText('更多').click();
  await dialog(page).getByLabel('模型').fill('没有斜杠');
  await button(dialog(page), /^创建$/).click();
  await dialog(page).locator('[aria-invalid=true]').waitFor();
  await read('form');
});
