import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/platform/package-info.ts';
import { boardInBrowser, button, inspect, phone, sees } from '../support/browser.ts';
import { temporaryFolder, writeFiles } from '../support/files.ts';
import { startTelegram, TOKEN } from '../support/telegram.ts';

const field = (within, label: string) => within.getByLabel(label, { exact: true });

test('the first run offers an installed agent, whose page says that caps are not exact', async () => {
  const bin = temporaryFolder();
  for (const name of ['gemini', 'codex']) {
    writeFiles(bin, { [name]: '' });
    chmodSync(join(bin, name), 0o755);
  }
  const { muster, visit } = await boardInBrowser({
    env: { PATH: `${bin}:/usr/bin:/bin` },
    config: { default_model: undefined },
  });
  const page = await visit({ path: '/welcome' });
  await sees(page, 'npm install -g @agentclientprotocol/codex-acp');
  await inspect(page, 'welcome-agents');
  await button(page, 'Use Gemini CLI').click();
  await page.getByRole('link', { name: 'The default agent' }).click();
  await sees(page, 'a cap is not exact');
  await field(page, 'Edit files').check();
  await inspect(page, 'outside-agent');
  await button(page, 'Save').click();
  await expect
    .poll(() => muster.call('getAgent', { id: 'gemini' }))
    .toMatchObject({ is_default: true, cannot_start: null, acp: { args: ['--acp'], allow: ['edit'] } });
});

test("an MCP server is added, a repository's is accepted, and an agent requires one", async () => {
  const script = packagePath('test/support/mcp-server.js');
  const { muster, visit } = await boardInBrowser({
    files: { '.mcp.json': JSON.stringify({ theirs: { command: 'no-such-server' } }) },
  });
  const page = await visit({ path: '/settings/mcp' });
  await page.getByText('Add a server…').click();
  for (const [label, value] of [
    ['Name', 'own'],
    ['Command or address', 'node'],
    ['Arguments', script],
    ['Variables', 'KEY=made-up'],
  ])
    await field(page, label).fill(value);
  await button(page, 'Save').click();
  await button(page, 'Test').click();
  await sees(page, '4 tools');
  await page.getByText('theirs', { exact: true }).click();
  await inspect(page, 'mcp-settings');
  await button(page, 'Accept').click();
  await button(page, 'Stop using it').waitFor();
  await page.goto(page.url().replace('settings/mcp', 'agents/main/capabilities'));
  await field(page, 'theirs').selectOption('require');
  await button(page, 'Save').click();
  await sees(page, /requires the MCP server "theirs"/);
  expect((await muster.call('getAgent', { id: 'main' })).mcp).toEqual({ theirs: 'require' });
});

test('Telegram is connected and its first sender allowed, and a tab that is not looked at notifies', async () => {
  const bot = await startTelegram();
  const { muster, visit } = await boardInBrowser({ config: { telegram: { api_root: bot.url, events: [] } } });
  const page = await visit({ path: '/settings/notifications', ...phone });
  await field(page, 'Bot token').fill(TOKEN);
  await field(page, 'Bot token').press('Enter');
  bot.write('Hello');
  await sees(page, 'Connected as @board_bot');
  await inspect(page, 'notifications-phone');
  await button(page, 'Allow').click();
  await expect.poll(async () => (await muster.call('getNotifications')).telegram.allowed_senders).toEqual(['7']);

  // A browser with no screen has neither a tray to show it in, nor another window to look at.
  await page.evaluate(() => {
    window.shown = [];
    document.hasFocus = () => false;
    window.Notification = Object.assign(
      function Notification(title) {
        window.shown.push(title);
      },
      { permission: 'granted', requestPermission: async () => 'granted' },
    );
  });
  await page.getByLabel(/^Notify me/).click();
  await muster.submit({ tasks: [{ key: 'bad', run: 'false', max_attempts: 1 }] });
  await expect.poll(() => page.evaluate(() => window.shown)).toEqual(['Failed: #1 bad']);
});
