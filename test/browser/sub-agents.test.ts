import { expect, test } from 'vitest';
import { dime, meter } from '../support/billing.ts';
import { boardInBrowser, button, card, dialog, drawer, inspect, phone, sees } from '../support/browser.ts';
import { clockFromNoon } from '../support/clock.ts';
import { bash, call, delegate, gate, never, refuse, say, write } from '../support/model.ts';

test('the drawer shows the tree live, with a transcript, a retry, a checkpoint and a quiet approval', async () => {
  const { world, muster, visit } = await boardInBrowser({ slots: 8 });
  const step = gate();
  const node = (key: string, ...after: string[]) => ({ key, prompt: key, after });
  world.model.on('Port it', [
    delegate('dag', [node('schema'), node('server'), node('docs'), node('review', 'schema', 'server', 'docs')]),
  ]);
  world.model.on('schema', [write('schema.sql', ''), say('The schema is ported.')]);
  world.model.on('server', [delegate('swarm', ['routes', 'jobs'])]);
  world.model.on('routes', [step.thenReply(call('find', {}))]);
  world.model.on('jobs', [bash('make jobs')]);
  world.model.on('docs', () => (world.model.requestsFor('docs').length > 1 ? say('Written.') : refuse(400)));
  const page = await visit();
  await sees(page, 'No tasks yet');
  await muster.submit({ tasks: [{ key: 'Port it', approve: ['bash'], budget: { max_cost_usd: 5 } }] });
  await card(page, 'Port it').getByRole('link').click();
  await page.getByRole('tab', { name: 'Sub-agents' }).click();
  const row = (key: string) => page.getByRole('listitem', { name: key }).locator('.sub-agent').first();
  await Promise.all([
    sees(row('schema'), 'Completed'),
    sees(row('review'), 'Skipped'),
    sees(row('jobs'), 'Needs approval'),
  ]);
  await sees(card(page, 'Port it'), '/ $5.00');
  expect(await dialog(page).count()).toBe(0);
  await inspect(page, 'sub-agents');

  await button(page, 'schema').click();
  await sees(dialog(page), 'The schema is ported.');
  await inspect(page, 'sub-agent-transcript');
  await page.keyboard.press('Escape');
  await button(page, 'Retry docs').click();
  await sees(row('review'), 'Waits for those before it');
  await button(row('jobs'), 'Review…').click();
  await button(dialog(page), 'Reject').click();

  await button(page, 'Stop routes').click();
  await page.getByRole('menuitem', { name: 'Stop at a checkpoint' }).click();
  await sees(row('routes'), 'Stops after this step');
  step.open();
  await button(row('routes'), 'Resume…').click();
  await dialog(page).getByLabel('Note').fill('Only the GET routes.');
  await inspect(page, 'checkpoint');
  await button(dialog(page), 'Resume').click();
  await muster.until('Port it', { status: 'completed' });
  expect(world.model.requestsFor('routes')[1].last).toContain('Only the GET routes.');
});

test('a card that is out of budget goes on when the limit is raised, and the spend page shows where it went', async () => {
  const { world, muster, visit } = await boardInBrowser({ clock: clockFromNoon() });
  world.configure({ providers: { local: world.model.provider(dime) } });
  const bill = meter();
  world.model.otherwise((request) => bill.charge(request, call('find', {})));
  await muster.submit({ tasks: [{ key: 'Loop', budget: { max_cost_usd: 0.2 } }] });
  await muster.settled();
  const page = await visit();
  await card(page, 'Loop').getByRole('link').click();
  await sees(drawer(page), 'has used $0.20 of its $0.20');
  // The changed configuration wakes it once, and a card that is running opens on its transcript.
  await page.getByRole('tab', { name: 'Details' }).click();
  await button(page, 'Edit budget').click();
  await inspect(page, 'out-of-budget');
  await button(page, 'Raise the limit…').click();
  await button(dialog(page), 'Raise and go on').click();
  await sees(drawer(page), 'has used $0.40 of its $0.40');

  await page.getByRole('link', { name: 'Board settings' }).click();
  await page.getByLabel('Daily cap ($)').fill('3');
  await button(page, 'Save').click();
  await sees(page, /^\s*Saved$/);
  await page.getByRole('link', { name: 'Spend' }).click();
  await page.getByLabel('Board', { exact: true }).selectOption({ label: 'fixture' });
  await sees(page, '$0.40 / $3.00');
  await sees(page.getByRole('table', { name: 'By task' }), '#1 Loop');
  await inspect(page, 'spend');
  await inspect(await visit({ ...phone, path: '/spend', locale: 'zh-CN' }), 'spend-phone');
});

test("an idle chat shows its sub-agents, is woken by one's result, and Stop ends the other", async () => {
  const { world, muster, visit } = await boardInBrowser();
  const found = gate();
  world.model.otherwise([
    delegate('spawn', ['papers', 'blogs']),
    say('They are looking.'),
    say('Here are the papers.'),
  ]);
  world.model.on('papers', found.thenReply(say('Three papers.')));
  world.model.on('blogs', never);
  const { id } = await muster.call('createChat', { body: { text: 'Find sources' } });
  const page = await visit({ path: `/chats/${id}` });
  await Promise.all([sees(page, 'They are looking.'), sees(page, '2 of 2 at work')]);
  found.open();
  await Promise.all([sees(page, 'Here are the papers.'), sees(page, '1 of 2 at work')]);
  await inspect(page, 'chat-sub-agents');
  await world.model.asked('blogs');
  await button(page, 'Stop').click();
  await page.getByText('of 2 at work').waitFor({ state: 'detached' });
  expect(await muster.call('getChat', { id })).toMatchObject({ state: 'idle' });
  expect(world.model.requests).toHaveLength(5);
});
