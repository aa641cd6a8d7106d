import { expect, test } from 'vitest';
import { boardInBrowser, inspect, phone, sees } from '../support/browser.ts';

test('agents whose model is no longer served are marked in the list and the header, until it is back', async () => {
  const { world, muster, visit } = await boardInBrowser();
  world.model.models.push('small', 'tiny');
  for (const id of ['small', 'tiny']) await muster.addAgent(id, { model: { provider: 'local', id } });
  world.model.models.splice(0, 2);
  const page = await visit({ path: '/agents' });
  const marks = () =>
    page
      .locator('.agent-list > li')
      .evaluateAll((rows) => rows.map((row) => [...row.querySelectorAll('.tag')].map((tag) => tag.textContent)));
  await expect
    .poll(marks)
    .toEqual([['Default', 'Missing model', 'Cannot start'], ['Missing model', 'Cannot start'], []]);
  await inspect(page, 'missing-model-list');

  const small = await visit({ path: '/agents/main/model', ...phone });
  await sees(small.locator('.page-header'), 'Missing model');
  await sees(small.locator('.page-header'), 'Cannot start');
  await sees(small, 'local no longer lists big.');
  await inspect(small, 'missing-model-phone');
  await small.getByRole('link', { name: 'Provider settings' }).click();
  await sees(small, 'local does not list the model "big"');
  await small.goto(page.url());
  await sees(small, 'Missing model');
  await inspect(small, 'missing-model-list-phone');

  world.model.models.push('big');
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await expect.poll(marks).toEqual([['Default'], ['Missing model', 'Cannot start'], []]);
});

test('a Chinese page names providers and session scopes in words', async () => {
  const page = await (await boardInBrowser()).visit({ path: '/agents/main/model', locale: 'zh-CN' });
  const options = (label: string) => page.getByLabel(label, { exact: true }).locator('option').allTextContents();
  await expect.poll(() => options('模型服务')).toEqual(expect.arrayContaining(['通义千问', 'Amazon Bedrock', 'local']));
  await page.locator('.tabs').getByRole('link', { name: '会话' }).click();
  await expect.poll(() => options('会话范围')).toEqual(['所有人共用', '按人', '按渠道和人', '按账号、渠道和人']);
});
