// What a person does with work that an agent has handed in: ticking it off, asking about it, and taking it back.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { boardInBrowser, button, dialog, drawer, inspect, inspectOtherwise, sees } from '../support/browser.ts';
import { finish, gate, refuse, say, write } from '../support/model.ts';

async function completed(script, fields = {}) {
  const opened = await boardInBrowser();
  const { world, muster } = opened;
  world.model.on('card', script);
  await muster.submit({ tasks: [{ key: 'card', ...fields }] });
  const { card } = await muster.settled();
  return { ...opened, card, at: (tab: string) => `/boards/${muster.board.id}/tasks/${card.id}?tab=${tab}` };
}

test('a ticked file folds until it changes, and a second review shows only what is new', async () => {
  const { muster, visit, at } = await completed([
    [write('a.txt', 'Alpha\n'), write('b.txt', 'Beta\n'), finish()],
    [write('b.txt', 'Better\n'), finish()],
  ]);
  const page = await visit({ path: at('changes') });
  await sees(page, '0 of 2 seen');
  expect(await button(page, 'Since your last review').count()).toBe(0);
  const seen = (name: string) => page.getByRole('checkbox', { name: `Seen ${name}` });
  const isTickedAtOnce = (box) => Promise.resolve(box.click()).then(() => box.checked);
  expect(await seen('a.txt').evaluate(isTickedAtOnce)).toBe(true);
  await seen('b.txt').check();
  await sees(page, '2 of 2 seen');
  expect(await page.locator('.diff').count()).toBe(0);

  await muster.command('retry', 'card', { text: 'Make b better.' });
  await muster.until('card', { status: 'completed' });
  await sees(page, '1 of 2 seen');
  await sees(page.locator('.diff'), 'Better');
  await inspect(page, 'seen-files');
  await inspectOtherwise(visit, at('changes'), 'seen-files', '已看 1 / 2');
  await button(page, 'Since your last review').click();
  await sees(page, '0 of 1 seen');
  await sees(page.locator('.diff-code-delete'), 'Beta');
  await muster.command('retry', 'card', { text: 'Look once more.' });
  await sees(page, 'Nothing has changed since your last review.');
});

test('a question is answered in the activity and under its line, and starts no attempt', async () => {
  const { world, muster, visit, at, card } = await completed([[write('a.txt', 'Alpha\n'), finish()]]);
  const answer = gate();
  world.model.otherwise(answer.thenReply(say('It comes **first**.')));
  const page = await visit({ path: at('details') });
  await button(page, 'Ask a question').click();
  await page.getByRole('textbox', { name: 'Question' }).pressSequentially('Why Alpha?\n');
  await sees(page.locator('.question'), 'Looking for the answer…');
  answer.open();
  await page.locator('.answer strong', { hasText: 'first' }).waitFor();

  world.model.otherwise(refuse(400, 'Not today'));
  await page.getByRole('tab', { name: 'Changes' }).click();
  await button(page, 'Comment on line 1').click();
  await page.keyboard.type('Is this needed?');
  await button(page, 'Ask instead').click();
  await sees(page.locator('.diff'), 'It was not answered');
  await page.getByRole('region', { name: 'Review' }).waitFor({ state: 'detached' });
  await inspectOtherwise(visit, at('activity'), 'questions', '未能回答');
  world.model.otherwise(say('Yes, by `b.txt`.'));
  await button(page, 'Ask again').click();
  await sees(page.locator('.diff'), 'Yes, by');
  expect(world.model.requests.at(-1).brief).toMatch(/a\.txt, line 1:\s+`+\s+Alpha\s+`+\s+Is this needed\?/);
  await button(page, 'Comment on line 1').click();
  await inspect(page, 'question-at-a-line');
  expect(await page.locator('.question').count()).toBe(1);

  await page.getByRole('tab', { name: 'Activity' }).click();
  await sees(page.locator('.question'), 'a.txt, line 1');
  expect(await page.locator('.happening', { hasText: /^ask:|The model refused/ }).count()).toBe(0);
  await button(page, 'How it was answered').last().click();
  await sees(dialog(page), 'Yes, by');
  expect(await muster.task('card')).toMatchObject({ status: 'completed', attempts: 1, commit: card.commit });
});

test('a rewind shows each message once, marks what it left, and can be done again further back', async () => {
  const { world, muster, visit, at } = await completed([
    write('README.md', 'Begun.\n'),
    [say('First step.'), write('a.txt', 'A\n')],
    [say('Second step.'), write('b.txt', 'B\n')],
    finish('Wrong result.'),
  ]);
  const page = await visit({ path: at('transcript') });
  const step = (text: string) => page.locator('.step', { hasText: text });
  const rewindTo = (text: string) => button(step(text), 'Rewind to before this message').click();
  world.model.on('card', [
    undefined,
    undefined,
    [say('Another step.'), write('c.txt', 'C\n'), finish('Right result.')],
  ]);
  await rewindTo('Second step.');
  await dialog(page).getByRole('textbox').fill('Write c instead.');
  await inspect(page, 'rewind-dialog');
  await button(dialog(page), 'Rewind').click();
  await sees(page, 'Right result.');
  expect(world.filesOf(await muster.until('card', { status: 'completed' }))).toEqual(['README.md', 'a.txt', 'c.txt']);
  await expect.poll(() => step('First step.').count()).toBe(1);
  const left = async () => (await page.locator('.left-behind').allTextContents()).join();
  await expect.poll(left).toMatch(/Second step\..*Wrong result\./);
  expect(await left()).not.toMatch(/First step|Another step|Write c instead/);
  expect(await page.locator('.left-behind > .button').count()).toBe(0);
  await inspect(page, 'rewound');
  await inspectOtherwise(visit, at('transcript'), 'rewound', '已回退');

  world.model.on('card', [undefined, [write('d.txt', 'D\n'), finish('Last result.')]]);
  await rewindTo('First step.');
  await button(dialog(page), 'Rewind').click();
  await muster.until('card', { result: 'Last result.' });
  await expect.poll(left).toMatch(/Another step/);
  await page.getByRole('tab', { name: 'Activity' }).click();
  await sees(drawer(page), (await muster.events('card', 'REWOUND'))[1].data.ref);
});

test("a person's edit is named in the activity and on the receipt", async () => {
  const { muster, visit, at, card } = await completed([[write('a.txt', 'A\n'), finish()]], { checks: ['true'] });
  writeFileSync(join(card.workspace, 'a.txt'), 'Mine\n');
  await muster.command('recheck', 'card');
  const page = await visit({ path: at('details') });
  await sees(page.locator('.receipt'), 'A person edited a.txt.');
  await inspect(page, 'receipt-with-an-edit');
  await page.getByRole('tab', { name: 'Activity' }).click();
  await sees(page.locator('.happening'), 'A person edited a.txt.');
});
