import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { boardInBrowser, button, dialog, inspect, openPage, phone, sees, showAll } from '../support/browser.ts';
import { createWorld } from '../support/world.ts';

const trial = (page: Page) => page.locator('.trial');

/** Neither scrolled away nor covered. */
const isInSight = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

test('a new board is tried, mended in place and tried again, and keeps its subfolder', async () => {
  const files = {
    'apps/web/package.json': '{"scripts":{"build":"touch built","test":"test -f built"}}',
    'apps/web/package-lock.json': '{"lockfileVersion": 3, "packages": {"": {}}}',
    '.github/workflows/ci.yml':
      'on: push\njobs:\n  test:\n    defaults: { run: { working-directory: apps/web } }\n    steps:\n      - run: npm ci\n      - run: npm run build\n      - run: npm test\n',
  };
  const world = await createWorld({ files, env: { MADE_UP: 'made-up-value' } });
  const muster = await world.open({ hasBoard: false });
  const page = await openPage(await muster.listen());
  await button(page, 'New board').click();
  const form = dialog(page);
  await form.getByLabel('Repository').fill(join(world.repo, 'apps/web'));
  await form.getByLabel('Name', { exact: true }).click();
  await sees(form, `The board is for the whole repository at ${world.repo}; commands start at its top.`);
  await sees(form, 'A step was taken from .github/workflows/ci.yml.');
  expect(await form.getByLabel('Install command').inputValue()).toBe('(cd apps/web && npm ci)');
  await inspect(page, 'new-board');
  await showAll(form);
  await form.getByLabel('Install command').fill('true');
  await form.getByLabel('Check 1').fill('test -f apps/web/built');
  await form.getByLabel('Setup command').fill('echo preparing\nno-such-builder');
  await button(form, 'Try it').click();
  for (const text of ['The trial failed on main', 'The likely remedy', 'not run']) await sees(form, text);
  expect(await isInSight(button(form, 'Create board'))).toBe(true);
  await form.getByText('not run').scrollIntoViewIfNeeded();
  await inspect(page, 'trial-failed');

  const setup = 'test -n "$MADE_UP"\ntouch apps/web/built';
  await form.getByLabel('Setup command').fill(setup);
  await sees(form, 'The fields have changed since this trial.');
  await form.getByLabel('Variables for the setup').fill('MADE_UP=1');
  await button(form, 'Try again').click();
  await sees(form.getByRole('alert'), 'and not its value');
  await form.getByLabel('Variables for the setup').fill('MADE_UP');
  await button(form, 'Try again').click();
  await sees(form, 'The trial passed on main');
  expect(await form.getByText('The fields have changed').count()).toBe(0);
  await form.getByLabel('Variables for the setup').fill('MADE_UP=1');
  await form.getByLabel('Repository').scrollIntoViewIfNeeded();
  await button(form, 'Create board').click();
  await expect.poll(() => isInSight(form.getByRole('alert'))).toBe(true);
  await inspect(page, 'new-board-refused');
  await form.getByLabel('Variables for the setup').fill('MADE_UP');
  await button(form, 'Create board').click();
  await sees(page, 'No tasks yet');
  expect((await muster.call('listBoards')).items).toMatchObject([
    { repo: world.repo, subfolder: 'apps/web', install: 'true', setup, setup_env: ['MADE_UP'] },
  ]);
  expect(world.model.requests).toEqual([]);
});

test('a trial in the settings shows live output, and ends with Stop, with the form and with the page', async () => {
  const { muster, visit } = await boardInBrowser({ env: { ONE: 'made-up-one', TWO: 'made-up-two' } });
  const body = { setup: 'echo fetching; sleep 600', checks: ['true'] };
  await muster.call('changeBoard', { id: muster.board.id, body });
  async function start(page: Page, label: string) {
    const answer = page.waitForResponse('**/api/trials');
    await button(trial(page), label).click();
    const { id } = await (await answer).json();
    await sees(trial(page).locator('.output'), 'fetching');
    const read = () => muster.call('getTrial', { id }).catch(({ code }) => code);
    return () => expect.poll(read).toBe('not_found');
  }
  const page = await visit({ path: '/settings/boards' });
  let ends = await start(page, 'Try it');
  await inspect(page, 'trial-running');
  await button(page, 'Stop').click();
  await sees(page, 'The trial was stopped.');
  await ends();

  await showAll(page);
  await page.getByLabel('Subfolder').fill('../out');
  await button(page, 'Save').click();
  await sees(page.getByRole('alert'), 'Give a path inside the project folder');
  await page.getByLabel('Subfolder').fill('docs');
  await page.getByLabel('Variables for the setup').fill('ONE, TWO');
  await button(page, 'Save').click();
  await sees(page, /^\s*Saved$/);
  expect((await muster.call('listBoards')).items).toMatchObject([{ subfolder: 'docs', setup_env: ['ONE', 'TWO'] }]);
  await button(page, 'Clear cache and installs').click();
  await sees(page, 'The package cache is cleared.');

  ends = await start(page, 'Try again');
  await page.getByRole('link', { name: 'General' }).click();
  await ends();

  const small = await visit({ path: '/settings/boards', ...phone, locale: 'zh-CN', colorScheme: 'dark' });
  ends = await start(small, '试运行');
  await trial(small).scrollIntoViewIfNeeded();
  await inspect(small, 'trial-phone');
  await small.reload();
  await ends();
});

test('an offered install fills the form, and is saved with its inputs and the hooks only by Save', async () => {
  const { muster, visit } = await boardInBrowser({ files: { 'package.json': '{}', 'package-lock.json': '' } });
  const { id } = muster.board;
  const setup = 'npm ci && npm run build';
  await muster.call('changeBoard', { id, body: { setup } });
  const small = await visit({ path: '/settings/boards', ...phone, locale: 'zh-CN' });
  await small.getByLabel('初始化命令').scrollIntoViewIfNeeded();
  await button(small, '移到安装命令').waitFor();
  await inspect(small, 'install-offer-phone');
  await button(small, '移到安装命令').click();
  await small.getByText('何时重新安装').click();
  await inspect(small, 'install-inputs-phone');

  const page = await visit({ path: '/settings/boards' });
  const accept = button(page, 'Move it to the install command');
  await accept.waitFor();
  await page.getByLabel('Setup command').fill('typed');
  expect(await accept.count()).toBe(0);
  await page.getByLabel('Setup command').fill(setup);
  await accept.click();
  expect(await muster.call('getBoard', { id })).toMatchObject({ install: null, setup });
  await page.getByText('When to install again').click();
  await page.getByLabel('When these files change').fill('../out');
  await page.getByText('When to install again').click();
  await showAll(page);
  await page.getByLabel('Run the project’s commit hooks').check();
  await button(page, 'Save').click();
  await sees(page.getByRole('alert'), 'Give a path inside the project folder');
  await page.getByLabel('When these files change').fill('*.json\n');
  await inspect(page, 'install-settings');
  await button(page, 'Save').click();
  await sees(page, /^\s*Saved$/);
  expect(await muster.call('getBoard', { id })).toMatchObject({
    install: { run: 'npm ci', inputs: ['*.json'] },
    setup: 'npm run build',
    hooks: true,
  });
});

test('what was proposed or refused for one folder goes when another is typed', async () => {
  const world = await createWorld({ files: { 'package.json': '{"scripts":{"test":"true"}}' } });
  const page = await openPage(await (await world.open({ hasBoard: false })).listen());
  await button(page, 'New board').click();
  const form = dialog(page);
  const name = form.getByLabel('Name', { exact: true });
  await form.getByLabel('Repository').fill(world.repo);
  await showAll(form);
  await form.getByLabel('Variables for the setup').fill('MADE_UP=1');
  await expect.poll(() => name.inputValue()).toBe('repo');
  await button(form, 'Try it').click();
  await sees(form.getByRole('alert'), 'and not its value');
  await form.getByLabel('Repository').fill(world.userHome);
  expect([await name.inputValue(), await form.getByRole('alert').count()]).toEqual(['', 0]);
});
