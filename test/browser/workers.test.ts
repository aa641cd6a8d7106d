import { expect, test } from 'vitest';
import { inspect, openPage, phone, sees } from '../support/browser.ts';
import { createCluster } from '../support/cluster.ts';
import { never } from '../support/model.ts';

test('the Workers page follows hosts as they join, work and leave', async () => {
  const { world, server, worker, submit } = await createCluster();
  world.model.otherwise(never);
  await submit({ tasks: [{ key: 'Parse the export' }, { key: 'Write the docs' }, { key: 'Translate' }] });
  const page = await openPage(server);
  await page.getByRole('link', { name: 'Workers' }).click();
  await sees(page, 'No host has a slot');
  const first = await worker('one');
  await sees(page, '2 of 2 slots busy');
  await sees(page, '1 waiting for a slot');
  await inspect(page, 'workers');
  const small = await openPage(server, { path: '/workers', ...phone, locale: 'zh-CN' });
  await sees(small, 'Write the docs');
  await inspect(small, 'workers-phone');
  await page.getByRole('link', { name: 'Write the docs' }).click();
  await expect.poll(() => page.locator('.drawer').textContent()).toContain('Write the docs');
  await first.kill();
  await sees(small, '没有主机提供槽位');
});
