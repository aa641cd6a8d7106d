import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { Plan } from '../../src/contract/plan.ts';
import { parseText } from '../../src/platform/config/document.ts';
import { packagePath } from '../../src/platform/package-info.ts';
import { englishIn } from '../support/language.ts';
import { call, finish, write } from '../support/model.ts';
import { createWorld } from '../support/world.ts';

const HAN = /\p{sc=Han}/u;
const failing = { key: 'a', checks: ['false'], max_attempts: 1, max_verification_rounds: 2 };

test('every phrase is used, and has the same values in both languages', async () => {
  const namesIn = (template: string) => [...new Set(template.match(/(?<=\{)\w+(?=\})/g))].sort();
  const files = globSync('src/**/phrases.ts', { cwd: packagePath('.'), absolute: true });
  expect(files.length).toBeGreaterThan(20);
  const faults: string[] = [];
  for (const file of files) {
    const users = globSync(['**/*.ts', '!**/{phrases,*.test}.ts'], { cwd: dirname(file), absolute: true });
    const words = new Set(users.flatMap((user) => readFileSync(user, 'utf8').match(/\w+/g)));
    for (const [name, maker] of Object.entries((await import(file)).say)) {
      const phrase =
        typeof maker === 'function' ? maker(new Proxy({}, { get: (_, key) => `{${String(key)}}` })) : maker;
      const [english, chinese] = [phrase.in('en'), phrase.in('zh-CN')];
      if (!words.has(name)) faults.push(`${phrase.code} is unused`);
      if (phrase.code === 'contract.bilingual') continue;
      if (`${namesIn(english)}` !== `${namesIn(chinese)}`) faults.push(`${phrase.code}: ${english} / ${chinese}`);
      if (HAN.test(english) || (englishIn(english).length > 0 && !HAN.test(chinese))) faults.push(phrase.code);
    }
  }
  expect(faults).toEqual([]);
});

test('what was stored once is read in either language, and the model reads English', async () => {
  const world = await createWorld({ env: { LANG: 'zh_CN.UTF-8' }, config: { language: 'zh-CN' } });
  world.model.on('a', [write('a', ''), finish(), finish()]);
  await world.run({ tasks: [failing, { key: 'b', after: 'a', run: 'true' }] });
  const told = world.model.requestsFor('a').at(-1).body;
  expect(JSON.stringify([told.tools, told.messages.slice(1)])).not.toMatch(HAN);

  const muster = await world.open();
  const { a, b } = await muster.tasks();
  const inChinese = ({ id }) => muster.chinese.call('getTask', { id });
  expect(a.error.message).toContain('`false`');
  expect(JSON.stringify([a, b])).not.toMatch(/\p{sc=Han}|\$phrase/u);
  expect((await inChinese(a)).error).toMatchObject({ code: a.error.code, message: expect.stringMatching(HAN) });
  const { waiting, diagnostics } = await inChinese(b);
  expect(englishIn(JSON.stringify([(await inChinese(a)).error.message, waiting, diagnostics]))).toEqual([]);

  const stop = new AbortController();
  const streamed: string[] = [];
  await muster.chinese.follow(0, stop.signal, {
    onEvent({ kind, data }) {
      if (kind === 'RUN_ENDED') stop.abort(streamed.push(data.error.message));
    },
  });
  expect(streamed[0]).toBe((await inChinese(a)).error.message);
});

test.each([
  [undefined, false],
  ['zh', true],
  ['ZH-Hans-CN,en;q=0.8', true],
  ['de, zh;q=0.5, en;q=0.7', false],
  ['fr, zh-TW;q=0.1', true],
  ['zh;q=0', false],
  [';;,=', false],
])('Accept-Language: %s', async (header, isChinese) => {
  const { api, board } = await (await createWorld()).open({ works: false });
  const response = await api.request(`/api/boards/${board.id}/tasks`, {
    method: 'POST',
    headers: {
      authorization: 'Bearer token',
      'content-type': 'application/json',
      ...(header && { 'accept-language': header }),
    },
    body: JSON.stringify({ title: 'a', priority: 'x', descripton: '', max_attempts: 0, model: 'x' }),
  });
  const { fields } = (await response.json()).error;
  expect(Object.values(fields).map((text) => HAN.test(text))).toEqual(Array(4).fill(isChinese));
});

test('the first agent has a name in each language, until a person gives it one', async () => {
  const muster = await (await createWorld()).open({ works: false });
  const names = () =>
    Promise.all(
      [muster.client, muster.chinese].map(async (client) => (await client.call('getAgent', { id: 'main' })).name),
    );
  expect((await names()).map((name) => HAN.test(name))).toEqual([false, true]);
  await muster.changeAgent('main', { name: 'Ada' });
  expect(await names()).toEqual(['Ada', 'Ada']);
});

test.each([
  ['tasks:\n- key：a', /colon.*full-width/],
  ['tasks:\n- {key: b, run: echo，worktree: false}', /full-width comma/],
])('full-width punctuation in %j is named', (plan, cause) => {
  expect(() => parseText('plan.yaml', plan, Plan)).toThrow(cause);
});

test('the command line follows the locale', async () => {
  const world = await createWorld({ env: { LANG: 'zh_CN.UTF-8' } });
  world.model.on('a', [write('a', ''), finish('好'), finish('好')]);
  world.model.on('c', [call('block', { reason: '哪个端口？' })]);
  const plan = world.planFile({ tasks: [failing, { key: 'b', run: 'touch b', checks: ['true'] }, { key: 'c' }] });
  writeFileSync(join(world.root, 'bad.yaml'), 'tasks:\n- key: a\n  rn: x');
  const ran = [await world.cli('run', plan)];
  for (const line of [
    'task show a',
    'task retry b',
    'land nothing',
    'logs',
    'doctor',
    'run ../bad.yaml',
    '--help',
    'task add --help',
    'task lst',
  ])
    ran.push(await world.cli(...line.split(' ')));
  for (const { stdout, stderr } of ran) {
    const prose = (stdout + stderr).replaceAll(/\b(muster|git|systemd-inhibit:) [ -~]*|<[ -~]+>/g, '');
    expect([prose, englishIn(prose)]).toEqual([expect.stringMatching(HAN), []]);
  }
});

test("a comment on a line, the usual criterion and the audit log's details are read in Chinese", async () => {
  const world = await createWorld({ env: { LANG: 'zh_CN.UTF-8' } });
  world.model.on('a', [write('a', 'one\n')]);
  const muster = await world.open();
  await muster.submit({ tasks: [{ key: 'a' }] });
  const { id } = await muster.until('a', { status: 'completed' });
  await muster.command('retry', 'a', { lines: [{ path: 'a', line: 1, side: 'new', text: '改成二。' }] });
  await world.model.asked('a', 3);
  await muster.until('a', { status: 'completed' });
  const { items } = await muster.chinese.call('taskEvents', { id, query: { kinds: ['COMMENTED'] } });
  expect(items[0].data).toEqual({ text: 'On a, line 1:\n改成二。', shown: '关于 a 第 1 行：\n改成二。' });

  const moves = async (client) => (await client.call('listAudit', { query: { kinds: ['STATUS_CHANGED'] } })).items;
  expect([(await moves(muster))[0].detail, (await moves(muster.chinese))[0].detail]).toEqual([
    'completed → ready',
    '已完成 → 就绪',
  ]);

  await muster.call('changeTask', { id, body: { verified: true, version: (await muster.task('a')).version } });
  const { stdout } = await world.cli('task', 'show', '1');
  expect([stdout.includes('○ 工作完成了所要求的全部内容'), stdout.includes('all that was asked')]).toEqual([
    true,
    false,
  ]);
});
