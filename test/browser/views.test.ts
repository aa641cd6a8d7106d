import { test } from 'vitest';
import { boardInBrowser, button, card, dialog, drawer, inspect, openPage, phone, sees } from '../support/browser.ts';
import { busyBoard } from '../support/busy-board.ts';
import { bash, call, say } from '../support/model.ts';
import { createWorld } from '../support/world.ts';

// Two show each theme, language and width. Whoever wants pictures gets the other two as well.
const looks = {
  'light-en': { colorScheme: 'light' },
  'phone-dark-zh': { ...phone, colorScheme: 'dark', locale: 'zh-CN' },
  ...(process.env.SCREENSHOTS && {
    'dark-zh': { colorScheme: 'dark', locale: 'zh-CN' },
    'phone-light-en': { ...phone, colorScheme: 'light' },
  }),
};

test.each(Object.keys(looks))('every view of a busy board is accessible and fits: %s', async (look) => {
  const { muster, server, visit } = await busyBoard();
  const tasks = await muster.tasks();
  const page = await visit(looks[look]);
  const see = (name: string) => inspect(page, `${look}-${name}`);
  const go = async (path: string, ready: string) => {
    await page.goto(server.url + path);
    await page.locator(ready).first().waitFor();
  };
  const board = `/boards/${muster.board.id}`;
  const open = (title: string, tab: string, ready: string) => go(`${board}/tasks/${tasks[title].id}?tab=${tab}`, ready);
  const inDialog = async (name: string) => {
    await dialog(page).waitFor();
    await see(name);
    await page.keyboard.press('Escape');
  };

  await card(page, 'Export invoices as CSV').waitFor();
  await see('board');
  await page.keyboard.press('c');
  await inDialog('new-task');
  await card(page, 'Usage-based pricing?').locator('button.tag').click();
  await inDialog('diagnostic');
  await page.keyboard.press('?');
  await inDialog('shortcuts');
  await page.keyboard.press('Control+a');
  await see('selection');
  if (look.startsWith('phone')) await button(page, /^(Menu|菜单)$/).click();
  await see('sidebar');
  await button(page, /Dispatcher|调度器/).click();
  await inDialog('dispatcher');
  await go(`${board}?view=graph`, '.graph-card');
  await see('graph');

  const tax = 'Add tax to invoice totals';
  for (const [tab, ready] of Object.entries({
    details: '.properties',
    transcript: '.fold',
    attempts: '.attempt',
    changes: '.diff',
    activity: 'ins',
  })) {
    await open(tax, tab, `.drawer ${ready}`);
    await see(`drawer-${tab}`);
  }
  await open('Render invoices as PDF', 'transcript', '.live-line');
  await sees(drawer(page), 'in its own column');
  await see('drawer-live');
  await open('Migrate the customers table', 'attempts', '.attempt');
  await see('drawer-failed');
  await open('Send invoices by e-mail', 'details', '.properties');
  await see('drawer-blocked');

  for (const section of ['boards', 'diagnostics', 'general']) {
    await go(`/settings/${section}`, 'form');
    await see(`settings-${section}`);
  }
});

test.each(Object.keys(looks))('agents, chats and approvals are accessible and fit: %s', async (look) => {
  const { world, muster, server, visit } = await boardInBrowser();
  await muster.addAgent('notes', {
    name: 'Research notes',
    description: 'Keeps the research notes in order.',
    approve: ['bash'],
  });
  world.model.otherwise([
    [say('I will read what is there.'), call('read', { path: 'USER.md' })],
    say('There are **three** themes:\n\n1. Pricing\n2. Churn\n3. Tax'),
    bash('sort -o notes.md notes.md'),
  ]);
  await muster.message('@notes帮我整理今天的研究记录');
  const { session_id } = await muster.message('@notes now sort the file');
  const page = await visit(looks[look]);
  const views = {
    agents: ['/agents', '.agent-list'],
    'agent-overview': ['/agents/notes', 'output:not(:empty)'],
    'agent-model': ['/agents/notes/model', '.layers'],
    'agent-sessions': ['/agents/notes/sessions', '.facts'],
    chats: ['/chats', '.chat-link'],
    'needs-you': ['/needs-you', '.waiting-item'],
    chat: [`/chats/${session_id}`, '.story .notice .button'],
  };
  for (const [name, [path, ready]] of Object.entries(views)) {
    await page.goto(server.url + path);
    await page.locator(ready).first().waitFor();
    await inspect(page, `${look}-${name}`);
  }
  await button(page, /Review|审阅/).click();
  await inspect(page, `${look}-approval`);
});

test.each(Object.keys(looks))('the first run is accessible and fits: %s', async (look) => {
  const files = { 'package.json': '{"scripts":{"test":"node --test"}}', 'package-lock.json': '{}' };
  const world = await createWorld({ files, config: { providers: {}, default_model: undefined } });
  const server = await world.serve();
  const page = await openPage(server, looks[look]);
  const see = (name: string) => inspect(page, `${look}-${name}`);

  await page.locator('.proposal').waitFor();
  await see('welcome');
  await button(page, /Create board|创建看板/).click();
  await page.locator('.empty').waitFor();
  await see('empty-board');
  await page.getByRole('link', { name: /Connect a model|连接模型/ }).click();
  await page.getByText('Anthropic').click();
  await see('settings-providers');
  await server.kill();
  await page.getByRole('alert').waitFor();
  await see('offline');

  const again = await world.serve();
  const stranger = await openPage({ url: again.url }, looks[look]);
  await stranger.locator('.sign-in').waitFor();
  await inspect(stranger, `${look}-sign-in`);
});
