import { existsSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { numbered } from '../support/rig.js';
import { interleaved, row } from '../support/rounds.js';

/** From the address being entered, with an empty cache, until cards are on the screen and until all are counted. */
export async function board(rig) {
  const muster = await rig.muster({ slots: 0 });
  const installed = ['/usr/bin/chromium', '/usr/bin/chromium-headless-shell'].find(existsSync);
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? installed });
  rig.cleanUps.push(() => browser.close());
  async function openers(count) {
    const tasks = numbered(count, (index) => ({ key: `t${index}`, after: index % 2 ? [`t${index - 1}`] : [] }));
    const id = await muster.submit(tasks);
    const hasCards = () => document.querySelector('[data-card]');
    const hasAll = (count) =>
      document.querySelector('[data-column=blocked] .figure')?.textContent === (count / 2).toLocaleString('en');
    return [hasCards, hasAll].map((isOpen) => async () => {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
      await page.goto(`${muster.site.url}/boards/${id}#token=${muster.site.token}`, { waitUntil: 'commit' });
      await page.waitForFunction(isOpen, count);
      return page.evaluate(() => performance.now()).finally(() => page.close());
    });
  }
  const [large, small] = [await openers(10_000), await openers(100)];
  return [
    row('10,000 cards on screen, beside 100', 'ms', ...(await interleaved([large[0], small[0]])), { atMost: 2 }),
    row('10,000 cards all loaded, beside 100', 'ms', ...(await interleaved([large[1], small[1]])), { atMost: 2 }),
  ];
}
