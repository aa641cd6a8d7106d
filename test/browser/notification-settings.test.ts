import { createHmac } from 'node:crypto';
import { expect, test } from 'vitest';
import { boardInBrowser, button, dialog, inspect, phone, sees } from '../support/browser.ts';
import { TestClock } from '../support/clock.ts';
import { startTelegram, TOKEN } from '../support/telegram.ts';
import { receiver } from '../support/webhook.ts';

const path = '/settings/notifications';
const field = (within, label: string) => within.getByLabel(label, { exact: true });
const formWith = (page, label: string) => page.locator('form').filter({ has: field(page, label) });

test('a webhook on another port is sent to with the secret that was copied, and the old test goes', async () => {
  const [first, second, { muster, visit }] = [await receiver(), await receiver(), await boardInBrowser()];
  const page = await visit({ path });
  const form = formWith(page, 'Address');
  await field(form, 'Address').fill(first.url);
  const secret = await field(form, 'Secret').inputValue();
  await page.reload();
  await button(form, 'Save').click();
  await button(form, 'Send a test').click();
  await sees(form, 'It was taken.');

  await field(form, 'Address').fill(second.url);
  expect(await button(form, 'Save to test').isDisabled()).toBe(true);
  await button(form, 'Save').click();
  await button(form, 'Send a test').waitFor();
  expect(await form.getByText('It was taken.').count()).toBe(0);
  await muster.submit({ tasks: [{ key: 'a', run: 'true' }] });
  await expect.poll(() => second.posts).toHaveLength(1);
  const [{ headers, body }] = second.posts;
  const signature = createHmac('sha256', Buffer.from(secret.replace('whsec_', ''), 'base64'))
    .update(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`)
    .digest('base64');
  expect(headers['webhook-signature']).toBe(`v1,${signature}`);
});

test('a port that was changed in config.json asks for the secret', async () => {
  const [first, second, { world, muster, visit }] = [await receiver(), await receiver(), await boardInBrowser()];
  await muster.call('changeNotifications', { body: { webhook: { url: first.url, secret: 'made-up' } } });
  world.configure({ webhook: { url: second.url } });
  const form = formWith(await visit({ path }), 'Address');
  await sees(form, 'It has no secret to sign with.');
  await field(form, 'Secret').fill('made-up');
  await sees(form, 'This is not base64');
  await button(form, 'Save').click();
  await button(form, 'Send a test').click();
  await sees(form, 'It was taken.');
});

test('the queue behind a failure is shown, is tried on a press, and goes out when the address is corrected', async () => {
  const [wrong, right] = [await receiver([], 404), await receiver()];
  const { muster, visit } = await boardInBrowser({ clock: new TestClock() });
  await muster.call('changeNotifications', { body: { webhook: { url: wrong.url, secret: 'made-up' } } });
  await muster.submit({ tasks: ['a', 'b'].map((key) => ({ key, run: 'true' })) });
  const page = await visit({ path, ...phone });
  const form = formWith(page, 'Address');
  for (const text of ['2 notices waiting', 'HTTP 404']) await sees(form, text);
  await button(form, 'Save').scrollIntoViewIfNeeded();
  await inspect(page, 'webhook-queue-phone');
  await button(form, 'Try now').click();
  await expect.poll(() => wrong.posts).toHaveLength(2);
  await button(form, 'Turn off').click();
  await sees(dialog(page), '2 notices will not be sent.');
  await button(page, 'Keep it').click();

  await field(form, 'Address').fill(right.url);
  await button(form, 'Save').click();
  await expect.poll(() => right.posts).toHaveLength(2);
  await form.locator('.notice').waitFor({ state: 'detached' });
});

test('Allow saves only that sender, and Telegram is turned off only after a question', async () => {
  const bot = await startTelegram();
  const telegram = { api_root: bot.url, token_env: 'BOT', allowed_senders: ['5'] };
  const { muster, visit } = await boardInBrowser({ env: { BOT: TOKEN }, config: { telegram } });
  const saved = async () => (await muster.call('getNotifications')).telegram;
  const page = await visit({ path });
  const form = formWith(page, 'Bot token');
  await field(form, 'Allowed senders').fill('6');
  bot.write('Hello');
  await page.reload();
  await button(form, 'Allow').click();
  await expect.poll(() => field(form, 'Allowed senders').inputValue()).toBe('6\n7');

  await button(form, 'Turn off').click();
  await sees(dialog(page), 'the saved token and the allowed senders');
  await inspect(page, 'telegram-off');
  await button(page, 'Keep it').click();
  expect(await saved()).toMatchObject({ is_on: true, allowed_senders: ['5', '7'] });
  await button(form, 'Turn off').click();
  await button(dialog(page), 'Turn off').click();
  await expect.poll(() => field(form, 'Allowed senders').inputValue()).toBe('');
  expect(await saved()).toMatchObject({ is_on: false });
});
