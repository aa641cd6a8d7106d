import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { boardInBrowser, button, dialog, inspect, sees } from '../support/browser.ts';
import { say } from '../support/model.ts';

async function withAgent(fields = {}) {
  const opened = await boardInBrowser();
  const { world, muster } = opened;
  world.configure({ providers: { local: world.model.provider({ efforts: ['low', 'high'] }) } });
  world.model.models.push('small');
  await muster.addAgent('notes', {
    name: 'Notes',
    model: { provider: 'local', id: 'big' },
    thinking_effort: 'high',
    system_prompt: 'Keep notes.',
    ...fields,
  });
  const path = (name: string) => join(world.home, 'agents/notes', name);
  const stored = () => JSON.parse(readFileSync(path('agent.json'), 'utf8'));
  return { ...opened, path, stored, open: (tab: string) => opened.visit({ path: `/agents/notes/${tab}` }) };
}

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const chosen = (page: Page, label: string) =>
  expect.poll(() => field(page, label).locator('option:checked').textContent());
const state = (page: Page) => expect.poll(() => page.locator('.save-state').textContent());
const tab = (page: Page, name: string) => page.locator('.tabs').getByRole('link', { name }).click();
const file = (page: Page, name: string) => page.getByRole('listitem', { name });
const editor = (page: Page, name: string) => page.getByRole('textbox', { name });
async function save(page: Page) {
  await button(page, 'Save').click();
  await state(page).toBe('Saved');
}

test('an agent is made, routed to, given a model, made the default and deleted', async () => {
  const { world, muster, visit } = await withAgent();
  const page = await visit({ path: '/agents' });
  await button(page, 'New agent').click();
  await page.keyboard.type('Notes\n');
  await sees(dialog(page), 'There is already an agent "notes"');
  await field(page, 'Id').fill('scribe');
  await button(page, 'Create').click();
  await dialog(page).waitFor({ state: 'detached' });
  expect(await field(page, 'Id').isEditable()).toBe(false);

  await field(page, 'Try a message').fill('@笔记帮我整理今天的研究记录');
  await sees(page.locator('output'), '→ main');
  await field(page, 'Mention patterns').fill('@笔记');
  await sees(page.locator('output'), '→ scribe');
  await tab(page, 'Model & Instructions');
  await field(page, 'Provider').selectOption('local');
  await expect
    .poll(() => field(page, 'Model').locator('option').allTextContents())
    .toEqual(['Choose…', 'big', 'small']);
  await field(page, 'Model').selectOption('big');
  await field(page, 'Effort').selectOption('low');
  await save(page);
  world.model.otherwise(say('Hello.'));
  expect((await muster.message('@笔记你好')).agent_id).toBe('scribe');
  expect(world.model.requests[0].body).toMatchObject({ model: 'big', reasoning_effort: 'low' });

  const choose = async (item: string) => {
    await button(page, 'More actions').click();
    await page.getByRole('menuitem', { name: item }).click();
  };
  await choose('Make it the default');
  await sees(page.locator('.page-header'), 'Default');
  await choose('Delete…');
  expect(await button(page, 'Delete the agent').isDisabled()).toBe(true);
  await muster.call('setDefaultAgent', { id: 'main' });
  await button(page, 'Keep it').click();
  await page.locator('.page-header').getByText('Default').waitFor({ state: 'detached' });
  await choose('Delete…');
  await expect
    .poll(() => dialog(page).locator('dd').allTextContents())
    .toEqual(['scribe', join(world.home, 'agents/scribe/workspace'), '1']);
  await sees(dialog(page), 'cannot be undone');
  await inspect(page, 'agent-delete');
  await button(page, 'Delete the agent').click();
  await expect.poll(() => page.locator('.agent-list code').allTextContents()).toEqual(['main', 'notes']);
});

test('provider not configured: the model is Unavailable, the agent Cannot start, and the other tabs still save', async () => {
  const { world, stored, open } = await withAgent();
  world.configure({ providers: {} });
  const page = await open('model');
  await chosen(page, 'Model').toBe('big (Unavailable)');
  await sees(page.locator('.page-header'), 'Cannot start');
  await inspect(page, 'agent-unavailable');
  expect(await page.getByRole('link', { name: 'Provider settings' }).getAttribute('href')).toBe('/settings/providers');
  await tab(page, 'Overview');
  await field(page, 'Description').fill('Still saved.');
  await save(page);
  expect(stored()).toMatchObject({
    description: 'Still saved.',
    model: { provider: 'local', id: 'big' },
    thinking_effort: 'high',
  });
});

test('a missing model and an unsupported effort are kept through a save, and a second tab gets a conflict', async () => {
  const { world, stored, open } = await withAgent();
  world.model.models.shift();
  world.configure({ providers: { local: world.model.provider({ efforts: ['low'] }) } });
  const before = stored();
  const [first, second] = [await open('overview'), await open('model')];
  await chosen(second, 'Model').toBe('big (Missing)');
  await chosen(second, 'Effort').toBe('high (Unsupported)');
  await state(second).toBe('Saved');
  await inspect(second, 'agent-missing');

  await field(second, 'System prompt').fill('My new prompt.');
  await field(first, 'Display name').fill('Scribe');
  await save(first);
  expect(stored()).toEqual({ ...before, name: 'Scribe' });
  await button(second, 'Save').click();
  await expect
    .poll(() => second.locator('.conflict td').allTextContents())
    .toEqual([
      'Display nameScribe',
      expect.stringContaining('Not changed by you'),
      'System promptKeep notes.',
      'System promptMy new prompt.',
    ]);
  await inspect(second, 'agent-conflict');
  expect([await editor(second, 'System prompt').inputValue(), stored().system_prompt]).toEqual([
    'My new prompt.',
    'Keep notes.',
  ]);
  await button(second, 'Save my changes anyway').click();
  await state(second).toBe('Saved');
  expect(stored()).toEqual({ ...before, name: 'Scribe', system_prompt: 'My new prompt.' });
});

test('a failed save keeps the input and the mark, and says why beside the field and in the header', async () => {
  const { path, stored, open } = await withAgent();
  const page = await open('sessions');
  await field(page, 'Daily reset').fill('25:00');
  await tab(page, 'Overview');
  await field(page, 'Mention patterns').fill('@main');
  await field(page, 'Display name').fill('Scribe');
  await button(page, 'Save').click();
  await page.locator('.agent-page > .banners').getByRole('link', { name: 'Daily reset' }).click();
  await sees(page.locator('.field-problem'), 'HH:MM');
  await field(page, 'Daily reset').fill('');
  await tab(page, 'Overview');
  await field(page, 'Display name').press('Enter');
  await sees(page.locator('.field-problem'), 'already mentions "Main"');
  await sees(page.locator('.agent-page > .banners'), 'already mentions "Main"');
  await inspect(page, 'agent-save-failed');
  await page.reload();
  await state(page).toBe('Unsaved');
  expect([
    await field(page, 'Display name').inputValue(),
    stored().name,
    await page.locator('.toasts > *').count(),
  ]).toEqual(['Scribe', 'Notes', 0]);

  writeFileSync(path('agent.json'), '{"name": ');
  await sees(page, /agent\.json:1: /);
  await inspect(page, 'agent-broken');
  expect(await field(page, 'Display name').inputValue()).toBe('Scribe');
});

test('a change of scope says that only later messages are affected, and keeps the sessions', async () => {
  const { world, muster, stored, open } = await withAgent();
  world.model.otherwise(say('Hello.'));
  for (const peer of ['one', 'two']) await muster.message('@notes hello', { peer });
  await muster.message('For the default agent.');
  const page = await open('sessions');
  expect(await field(page, 'Idle reset').inputValue()).toBe('4320');
  await field(page, 'Scope').selectOption('main');
  await field(page, 'Daily reset').fill('04:00');
  await field(page, 'Time zone').selectOption('Asia/Shanghai');
  await sees(page, 'Only later messages are affected');
  await inspect(page, 'agent-scope-changed');
  await save(page);
  expect(stored()).toMatchObject({
    session_scope: 'main',
    session_daily_reset: { time: '04:00', time_zone: 'Asia/Shanghai' },
  });
  await page.getByRole('link', { name: 'Open sessions' }).click();
  await expect.poll(() => page.locator('.chat-link').count()).toBe(2);
});

test('workspace files: missing, not writable, edited elsewhere and cut for length', async () => {
  const { path, stored, open } = await withAgent();
  rmSync(path('workspace/SOUL.md'));
  chmodSync(path('workspace/USER.md'), 0o444);
  const page = await open('model');
  await sees(file(page, 'SOUL.md'), 'Missing');
  await button(file(page, 'USER.md'), 'Open').click();
  await sees(file(page, 'USER.md'), `${path('workspace/USER.md')} is read-only`);
  expect([await editor(page, 'USER.md').isEditable(), existsSync(path('workspace/SOUL.md'))]).toEqual([false, false]);
  await file(page, 'USER.md').scrollIntoViewIfNeeded();
  await inspect(page, 'agent-files');

  await button(page, 'Create').click();
  await editor(page, 'SOUL.md').fill('Mine.');
  await field(page, 'System prompt').fill('Not yet.');
  writeFileSync(path('workspace/SOUL.md'), 'Theirs.');
  await button(page, 'Save SOUL.md').click();
  await expect.poll(() => page.locator('.conflict td').allTextContents()).toEqual(['SOUL.mdTheirs.', 'SOUL.mdMine.']);
  await inspect(page, 'agent-file-conflict');
  rmSync(path('workspace/SOUL.md'));
  mkdirSync(path('workspace/SOUL.md'));
  await button(page, 'Save my changes anyway').click();
  await sees(file(page, 'SOUL.md'), 'EISDIR');
  expect(await editor(page, 'SOUL.md').inputValue()).toBe('Mine.');

  await button(file(page, 'AGENTS.md'), 'Open').click();
  await editor(page, 'AGENTS.md').fill('long '.repeat(5000));
  await button(page, 'Save AGENTS.md').click();
  await sees(page.locator('.layers summary', { hasText: 'AGENTS.md' }), 'Cut for length');
  expect(stored().system_prompt).toBe('Keep notes.');
  await page.locator('.layers').scrollIntoViewIfNeeded();
  await inspect(page, 'agent-context');
});

test('prices are set in Provider settings', async () => {
  const { muster, visit } = await withAgent();
  const page = await visit({ path: '/settings/providers' });
  await page.locator('summary', { hasText: 'local' }).click();
  await page.getByText('Prices and limits').click();
  await button(page, 'Add a model').click();
  for (const [label, text] of [
    ['Model id', 'small'],
    ['Input price', '0.25'],
    ['Output price', '2'],
  ])
    await field(page, label).last().fill(text);
  await page.keyboard.press('Enter');
  await sees(page, /^\s*Saved$/);
  await inspect(page, 'prices');
  expect((await muster.call('listProviders')).items.at(-1).models).toEqual({
    big: { price: { input: 3, output: 15 }, efforts: ['low', 'high'] },
    small: { price: { input: 0.25, output: 2 } },
  });
});
