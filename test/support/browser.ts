// The web app in real Chromium.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { packagePath } from '../../src/platform/package-info.ts';
import { finish } from './model.ts';
import { needs } from './needs.ts';
import { chromiumPath } from './programs.ts';
import { createWorld } from './world.ts';

// One browser serves all the files of a test process, and ends when that closes its pipe.
let launched: Promise<Browser> | undefined;

const AXE = readFileSync(packagePath('node_modules/axe-core/axe.min.js'), 'utf8');
const isSerious = ({ impact }) => impact === 'serious' || impact === 'critical';
/** No finding of theirs would count. */
const lesserRules = Object.fromEntries(
  axe._audit.rules.filter((rule) => rule.impact && !isSerious(rule)).map(({ id }) => [id, { enabled: false }]),
);

export const phone = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** The test fails if the page throws, breaks its content security policy, or asks any server but Muster and `alsoAsks` for anything. */
export async function openPage({ url, token }, { path = '/', alsoAsks = [], ...options } = {}) {
  needs('Chromium');
  launched ??= chromium.launch({ executablePath: chromiumPath() });
  const defaults = { viewport: { width: 1440, height: 900 }, locale: 'en-US', reducedMotion: 'reduce' } as const;
  const context = await (await launched).newContext({ ...defaults, ...options });
  context.setDefaultTimeout(60_000);
  const faults: string[] = [];
  context.on('weberror', (fault) => faults.push(String(fault.error().stack)));
  context.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && faults.push(line.text()));
  const previews = new RegExp(`^http://p[\\da-f]{20}\\.localhost:${new URL(url).port}/`);
  const isOwn = (address: string) => [url, ...alsoAsks].some((own) => address.includes(own)) || previews.test(address);
  context.on('request', (request) => isOwn(request.url()) || faults.push(`Requested ${request.url()}`));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  const page = await context.newPage();
  await page.goto(`${url}${path}${token ? `#token=${token}` : ''}`);
  return page;
}

/** A world with Muster in this process, and the way to look at its board. */
export async function boardInBrowser({ clock = undefined, slots = undefined, ...worldOptions } = {}) {
  const world = await createWorld(worldOptions);
  const muster = await world.open({ clock, slots });
  const server = await muster.listen();
  return { world, muster, server, visit: (options = {}) => openPage(server, options) };
}

export const column = (page: Page, name: string) => page.locator(`.column[data-column=${name}]`);
export const card = (within: Page | Locator, title: string) =>
  within
    .locator('[data-card]')
    .filter({ has: ('page' in within ? within.page() : within).getByRole('link', { name: title, exact: true }) });
export const titlesIn = (page: Page, name: string) => column(page, name).locator('.card-title').allTextContents();
export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true });
export const drawer = (page: Page) => page.locator('.drawer');
export const dialog = (page: Page) => page.getByRole('dialog');
export const sees = (within: Page | Locator, text: string | RegExp) => within.getByText(text).first().waitFor();

/** Brings into sight what has not been set up or used. */
export const showAll = (within: Page | Locator) => button(within, /^(Show all options|显示全部选项)$/).click();

export async function middleOf(locator: Locator) {
  await locator.waitFor();
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** A graph is laid out again after each change, so the two are measured until they stand still. */
async function atRest(...locators: Locator[]) {
  for (let last = ''; ; await nextFrames(locators[0].page())) {
    const middles = await Promise.all(locators.map(middleOf));
    if (JSON.stringify(middles) === last) return middles;
    last = JSON.stringify(middles);
  }
}

const nextFrames = (page: Page) =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

/** `whileHeld` runs before the button is let go. */
export async function dragWithMouse(from: Locator, to: Locator, whileHeld = async () => {}) {
  const { mouse } = from.page();
  const [start, end] = await atRest(from, to);
  await mouse.move(start.x, start.y);
  await mouse.down();
  await mouse.move(start.x + 12 * Math.sign(end.x - start.x), start.y + 12, { steps: 3 });
  await mouse.move(end.x, end.y, { steps: 8 });
  // A graph pans for as long as the pointer is near its edge, so the target may have moved.
  const [aim] = await atRest(to);
  await mouse.move(aim.x, aim.y);
  await nextFrames(from.page());
  await whileHeld();
  await mouse.up();
  // For 50 ms after a drag the page ignores clicks, so that letting go does not count as one.
  await from.page().evaluate(() => new Promise((resolve) => setTimeout(resolve, 60)));
}

/** To begin a line at this handle must not set the graph panning. */
export async function staysPutUnder(handle: Locator) {
  const { mouse } = handle.page();
  const [start] = await atRest(handle);
  await mouse.move(start.x, start.y);
  await mouse.down();
  await mouse.move(start.x, start.y + 12, { steps: 3 });
  await nextFrames(handle.page());
  expect(await middleOf(handle)).toEqual(start);
  await mouse.up();
}

export const drawLine = (page: Page, parent: string, child: string, whileHeld?) =>
  dragWithMouse(card(page, parent).locator('.card-handle, .react-flow__handle.source'), card(page, child), whileHeld);

/** Looks at a view as it stands: no serious accessibility finding, and nothing wider than the screen. SCREENSHOTS names a folder to keep a picture in. */
export async function inspect(page: Page, name: string) {
  await page.locator('.skeleton').first().waitFor({ state: 'detached' });
  await page.evaluate(() => document.fonts.ready);
  if (process.env.SCREENSHOTS) {
    mkdirSync(process.env.SCREENSHOTS, { recursive: true });
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
  const { violations } = await page.evaluate(
    (rules) => window.axe.run({ rules, resultTypes: ['violations'], preload: false }),
    lesserRules,
  );
  const serious = violations
    .filter(isSerious)
    .flatMap(({ id, nodes }) =>
      nodes.slice(0, 3).map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
  expect.soft(serious, name).toEqual([]);
  expect
    .soft(await page.evaluate(() => document.documentElement.scrollWidth), name)
    .toBeLessThanOrEqual(page.viewportSize().width);
}

/** Types as an input method does, with every kind of Enter that belongs to it. */
export async function compose(page: Page, text: string) {
  const session = await page.context().newCDPSession(page);
  const enter = (windowsVirtualKeyCode: number, modifiers = 0) =>
    session.send('Input.dispatchKeyEvent', {
      type: 'rawKeyDown',
      key: 'Enter',
      code: 'Enter',
      windowsVirtualKeyCode,
      modifiers,
    });
  await session.send('Input.imeSetComposition', { text: 'xiufu', selectionStart: 5, selectionEnd: 5 });
  for (const modifiers of [0, 2]) await enter(13, modifiers);
  await session.send('Input.insertText', { text });
  // Safari's order: the composition has ended when the key arrives.
  for (const modifiers of [0, 2]) await enter(229, modifiers);
}

/** The next such request takes effect, and its answer never arrives. */
export async function loseNextAnswer(page: Page, method: string, path: string) {
  let isLost = false;
  await page.route(`**${path}`, async (route) => {
    if (isLost || route.request().method() !== method) return route.fallback();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
}

/** Looks at an address in the other language, the other theme and on a phone, once it shows `text`. */
export async function inspectOtherwise(visit, path: string, name: string, text: string | RegExp) {
  const page = await visit({ path, ...phone, locale: 'zh-CN', colorScheme: 'dark' });
  await sees(page, text);
  await inspect(page, `${name}-phone`);
  await page.close();
}

/** Each script answers as the model of that name, whatever the task. The later ones cost more. */
export function scriptModels(world, scripts: Record<string, unknown>) {
  const provider = world.model.provider();
  const priced = Object.keys(scripts).map((name, index) => [
    name,
    { price: { input: 3 + 3 * index, output: 15 }, max_output: 1000 },
  ]);
  world.configure({
    providers: { local: { ...provider, models: { ...provider.models, ...Object.fromEntries(priced) } } },
  });
  world.model.otherwise((request) => {
    const script = scripts[request.body.model];
    const step = Array.isArray(script) ? (script[request.turn] ?? finish()) : script;
    return typeof step === 'function' ? step(request) : step;
  });
}
