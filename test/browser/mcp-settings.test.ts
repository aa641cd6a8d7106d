import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/platform/package-info.ts';
import { boardInBrowser, button, dialog, inspect, phone, sees } from '../support/browser.ts';
import { writeFiles } from '../support/files.ts';

const script = packagePath('test/support/mcp-server.js');
const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const toggle = (page: Page, name: string) => page.locator('summary', { hasText: name }).click();

test('a hidden value follows its variable to a new name, and is deleted only after a question', async () => {
  const { world, muster, visit } = await boardInBrowser();
  await muster.call('saveMcpServer', { name: 'own', body: { command: 'node', env: { A: 'first', B: 'second' } } });
  const stored = () => JSON.parse(readFileSync(join(world.home, '.mcp.json'), 'utf8')).mcpServers.own.env;
  const page = await visit({ path: '/settings/mcp' });
  const save = async (variables: string) => {
    await field(page, 'Variables').fill(variables);
    await button(page, 'Save').click();
  };
  await toggle(page, 'own');
  await save('C=••••••\nD=••••••');
  await sees(page, 'cannot tell which hidden value "C" stands for');
  await toggle(page, 'own');
  await field(page, 'Variables').waitFor({ state: 'detached' });
  await toggle(page, 'own');
  expect(await field(page, 'Variables').inputValue()).toBe('C=••••••\nD=••••••');
  await save('TOKEN=••••••\nB=••••••');
  await sees(page, /^\s*Saved$/);
  expect(stored()).toEqual({ TOKEN: 'first', B: 'second' });

  await save('TOKEN=••••••');
  await sees(dialog(page), 'deletes the hidden value of B');
  expect(stored().B).toBe('second');
  await button(dialog(page), 'Delete and save').click();
  await expect.poll(stored).toEqual({ TOKEN: 'first' });
});

test('a whole command line works as the command, and its green test goes when the command changes', async () => {
  const page = await (await boardInBrowser()).visit({ path: '/settings/mcp', ...phone });
  await field(page, 'Name').fill('own');
  await field(page, 'Command or address').fill(`node "${script}" --quiet`);
  await button(page, 'Save').click();
  await button(page, 'Test').click();
  await sees(page, '4 tools');
  await inspect(page, 'mcp-tested-phone');
  await field(page, 'Command or address').fill('no-such-server');
  expect([await page.getByText('4 tools').count(), await button(page, 'Test').isDisabled()]).toEqual([0, true]);
  await button(page, 'Save').click();
  await sees(page, /^\s*Saved$/);
  expect(await page.getByText('4 tools').count()).toBe(0);
});

test("Test finds a project's command only where a task would", async () => {
  const { world, muster, visit } = await boardInBrowser({
    files: { '.mcp.json': JSON.stringify({ theirs: { command: 'sh', args: ['serve.sh', script] } }) },
  });
  const files = { 'serve.sh': 'exec node "$1"\n' };
  writeFiles(world.repo, files);
  const page = await visit({ path: '/settings/mcp' });
  await toggle(page, 'theirs');
  await button(page, 'Accept').click();
  await button(page, 'Test').click();
  await sees(page, "serve.sh is in your folder, but not in a task's copy.");
  await inspect(page, 'mcp-not-committed');
  world.commit(files);
  await button(page, 'Test').click();
  await sees(page, '4 tools');
  await muster.submit({ tasks: [{ key: 'card' }] });
  await muster.settled();
  expect(JSON.stringify(world.model.requests[0].body.tools)).toContain('mcp__theirs__echo');
});

test("a project's server that a namesake hides is said to be hidden, and a taken name is refused", async () => {
  const { visit } = await boardInBrowser({ files: { '.mcp.json': JSON.stringify({ db: { command: 'theirs' } }) } });
  const page = await visit({ path: '/settings/mcp' });
  async function add(command: string) {
    await toggle(page, 'Add a server…');
    await field(page, 'Name').last().fill('db');
    await field(page, 'Command or address').last().fill(command);
  }
  await add('mine');
  await sees(page, 'It will hide the project’s server of this name.');
  await button(page, 'Save').click();
  await sees(page, 'The project’s db is hidden');
  await inspect(page, 'mcp-hidden');
  await toggle(page, 'db');
  await field(page, 'Name').waitFor({ state: 'detached' });
  await add('another');
  await button(page, 'Save').click();
  await sees(page, 'There is already a server "db"');
});
