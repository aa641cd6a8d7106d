import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { intercept, json } from '../support/addresses.ts';
import { boardInBrowser, button, inspect, phone, sees } from '../support/browser.ts';
import { googleFile, replyTo, serviceAccount } from '../support/formats.ts';

test("Vertex is connected with a credentials file, and the test shows the provider's own words", async () => {
  const { world, visit } = await boardInBrowser();
  const requests = await intercept(world.env, (request) =>
    request.url.includes('/locations/us-east5/')
      ? replyTo(request, { calls: [['read', { path: 'word.txt' }]] })
      : json([{ error: { message: 'Publisher model is not servable in region global.' } }], 400),
  );
  const page = await visit({ path: '/settings/providers', viewport: { width: 1440, height: 1200 } });
  const credentials_file = googleFile(serviceAccount().login);
  await page.getByText('Google Vertex AI').click();
  await page.getByLabel('Credentials file').fill(credentials_file);
  await page.getByLabel('Model', { exact: true }).fill('claude-sonnet-5-5');
  await button(page, 'Test connection').click();
  await sees(page, 'not servable in region global');
  await inspect(page, 'provider-vertex');

  await page.getByLabel('Region').fill('us-east5');
  await button(page, 'Test connection').click();
  await sees(page, 'It called a tool and took its result.');
  expect(requests.filter(({ url }) => url.includes('claude-sonnet'))).toHaveLength(3);
  await button(page, 'Save').click();
  await sees(page, 'Cloud credentials');
  const { providers } = JSON.parse(readFileSync(join(world.home, 'config.json'), 'utf8'));
  expect(providers.vertex).toEqual({ credentials_file, region: 'us-east5', models: { 'claude-sonnet-5-5': {} } });

  const small = await visit({ path: '/settings/providers', ...phone, locale: 'zh-CN' });
  await small.getByText('通义千问').click();
  await sees(small, '中国大陆：https://dashscope.aliyuncs.com/compatible-mode/v1');
  await small.getByLabel('地址').scrollIntoViewIfNeeded();
  await inspect(small, 'provider-qwen-phone');
});
