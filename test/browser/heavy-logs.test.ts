import { expect, test } from 'vitest';
import { button, drawer, openPage, sees } from '../support/browser.ts';
import { bash } from '../support/model.ts';
import { processesWith } from '../support/processes.ts';
import { createWorld } from '../support/world.ts';

const FLOOD = String.raw`yes 'a line of the log' | head -c 195000000; head -c 5000000 /dev/zero | tr '\0' x; echo; echo the end`;

test('200 MB of output and 5,000 files reach the model and the page only in parts, and Stop ends the flood', async () => {
  const world = await createWorld();
  world.model.on('loud', [
    bash('mkdir many; cd many; seq 5000 | xargs touch'),
    bash(FLOOD),
    bash('while :; do seq 100000; sleep 0.0517; done & sleep 5171'),
  ]);
  // The server would run out of memory if it held the log as text.
  world.env.NODE_OPTIONS = '--max-old-space-size=128';
  const server = await world.serve();
  const board = await server.client.call('createBoard', { body: { name: 'fixture', repo: world.repo } });
  const { id } = await server.client.call('createTask', { id: board.id, body: { title: 'loud' } });
  const page = await openPage(server, { path: `/boards/${board.id}/tasks/${id}?tab=transcript` });
  const session = await page.context().newCDPSession(page);
  await session.send('Network.enable');
  let received = 0;
  await drawer(page).waitFor();
  session.on('Network.dataReceived', ({ dataLength }) => {
    received += dataLength;
  });
  await server.client.call('start', { id });

  await world.model.asked('loud', 3);
  const [told] = world.model.requestsFor('loud')[2].results;
  expect(told).toMatch(/^\[Output truncated to its end\. All of it is in \/.*\.log\]\nx+\nthe end/);
  expect(told.length).toBeLessThan(51_000);
  await sees(drawer(page), '99999');
  await button(drawer(page), 'Stop').click();
  await expect.poll(() => processesWith('sleep 5171')).toEqual([]);

  await drawer(page)
    .getByRole('tab', { name: /Changes/ })
    .click();
  await sees(drawer(page), '5,000 files');
  expect(await page.locator('*').count()).toBeLessThan(5000);
  expect(received).toBeLessThan(5_000_000);
  expect(world.model.requestsFor('loud')).toHaveLength(3);
});
