import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { boardInBrowser, button, dialog, loseNextAnswer, sees } from '../support/browser.ts';
import { say, startModel, write } from '../support/model.ts';

const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const state = (page: Page) => expect.poll(() => page.locator('.save-state').textContent());
const editor = (page: Page, name: string) => page.getByRole('textbox', { name });
const openFile = (page: Page, name: string) => button(page.getByRole('listitem', { name }), 'Open').click();

test('a model is saved with the provider that it was chosen from, whatever another tab did', async () => {
  const { world, muster, visit } = await boardInBrowser();
  world.model.models.push('small');
  await muster.call('addProvider', { body: { name: 'other', base_url: (await startModel()).url } });
  await muster.addAgent('notes', { model: { provider: 'local', id: 'big' } });
  const page = await visit({ path: '/agents/notes/model' });
  await field(page, 'Model').selectOption('small');
  await muster.changeAgent('notes', { model: { provider: 'other', id: 'big' } });
  await button(page, 'Save').click();
  await expect
    .poll(() => page.locator('.conflict td').allTextContents())
    .toEqual(['Providerother', 'Providerlocal', 'Modelbig', 'Modelsmall']);
  await button(page, 'Save my changes anyway').click();
  await state(page).toBe('Saved');
  expect((await muster.call('getAgent', { id: 'notes' })).model).toEqual({ provider: 'local', id: 'small' });
});

test("a deleted agent's drafts can be copied, and do not return on a new agent with its id", async () => {
  const { muster, visit } = await boardInBrowser();
  await muster.addAgent('notes');
  const page = await visit({ path: '/agents/notes/model' });
  await field(page, 'System prompt').fill('For the old one.');
  await openFile(page, 'SOUL.md');
  await editor(page, 'SOUL.md').fill('Old soul.');
  await muster.call('deleteAgent', { id: 'notes' });
  await sees(page, 'It has been deleted.');
  expect([await editor(page, 'System prompt').inputValue(), await button(page, 'Save').isDisabled()]).toEqual([
    'For the old one.',
    true,
  ]);
  await muster.addAgent('notes', { system_prompt: 'New.' });
  await state(page).toBe('Saved');
  expect(await editor(page, 'System prompt').inputValue()).toBe('New.');
});

test('an open editor follows what a chat writes, and keeps what a person has typed', async () => {
  const { world, muster, visit } = await boardInBrowser();
  const page = await visit({ path: '/agents/main/model' });
  for (const name of ['USER.md', 'SOUL.md']) await openFile(page, name);
  await editor(page, 'SOUL.md').fill('Mine.');
  await editor(page, 'USER.md').waitFor();
  world.model.otherwise([[write('USER.md', 'Likes tea.'), write('SOUL.md', 'Theirs.')], say('Noted.')]);
  await muster.message('Remember that I like tea.');
  await expect.poll(() => editor(page, 'USER.md').inputValue()).toBe('Likes tea.');
  await button(page, 'Save SOUL.md').click();
  await expect.poll(() => page.locator('.conflict td').allTextContents()).toEqual(['SOUL.mdTheirs.', 'SOUL.mdMine.']);
});

test('a save whose answer was lost is no conflict', async () => {
  const { world, muster, visit } = await boardInBrowser();
  const page = await visit({ path: '/agents/main/model' });
  await loseNextAnswer(page, 'PATCH', '/api/agents/main');
  await field(page, 'System prompt').fill('Be brief.');
  await button(page, 'Save').click();
  await state(page).toBe('Saved');

  await loseNextAnswer(page, 'PUT', '/workspace/SOUL.md');
  await openFile(page, 'SOUL.md');
  await editor(page, 'SOUL.md').fill('Calm.');
  await button(page, 'Save SOUL.md').click();
  await state(page).toBe('Saved');
  expect(readFileSync(join(world.home, 'agents/main/workspace/SOUL.md'), 'utf8')).toBe('Calm.');

  // The server trims this one, so the page cannot see that it has arrived.
  await page.locator('.tabs').getByRole('link', { name: 'Overview' }).click();
  await loseNextAnswer(page, 'PATCH', '/api/agents/main');
  await field(page, 'Display name').fill(' Chief ');
  await button(page, 'Save').click();
  await sees(page, 'did not answer');
  await button(page, 'Save').click();
  await state(page).toBe('Saved');
  expect(await muster.call('getAgent', { id: 'main' })).toMatchObject({ name: 'Chief', system_prompt: 'Be brief.' });
});

test('choosing another program asks before it replaces a typed command', async () => {
  const page = await (await boardInBrowser()).visit({ path: '/agents/main/model' });
  await field(page, 'Who does the work').selectOption('other');
  await field(page, 'Command').fill('my-agent');
  await field(page, 'Who does the work').selectOption('gemini');
  await button(dialog(page), 'Keep it').click();
  expect(await field(page, 'Command').inputValue()).toBe('my-agent');
  await field(page, 'Who does the work').selectOption('gemini');
  await button(dialog(page), 'Replace them').click();
  await expect.poll(() => field(page, 'Command').inputValue()).toBe('gemini');
});

test('an imported agent is reached by its Chinese name, and a shorter pattern cuts no word', async () => {
  const { world, muster, visit } = await boardInBrowser();
  await muster.addAgent('research', { identity: { mention_patterns: ['@研究'] } });
  const page = await visit({ path: '/agents' });
  const buffer = Buffer.from('---\nname: 代码审查\n---\n审查代码。');
  await page.locator('input[type=file]').setInputFiles({ name: '代码审查.md', mimeType: 'text/markdown', buffer });
  await dialog(page).getByRole('link', { name: '代码审查' }).click();
  expect(await field(page, 'Mention patterns').inputValue()).toBe('@代码审查');
  world.model.otherwise(say('好的。'));
  expect((await muster.message('@代码审查 看一下')).agent_id).toBe('agent');
  expect((await muster.message('@研究助手 在吗')).agent_id).toBe('research');
  expect(world.model.requests.map(({ last }) => last.split('\n').at(-1))).toEqual(['看一下', '研究助手 在吗']);
});
