import { expect, test } from 'vitest';
import { languageOfEnv } from './language.ts';
import { atMost, definePhrases, isSameText, jsonIn, parseStored, sentences, verbatim } from './text.ts';

const say = definePhrases('example', {
  failed: ['{count} {count:check|checks} failed: {names}.', '{count} 项检查未通过：{names}。'],
  retry: ['Try again.', '请重试。'],
});
const failed = (...names: string[]) => say.failed({ count: names.length, names });

test('a phrase is stored as a code with values, and read in either language', () => {
  const { error } = parseStored(JSON.stringify({ error: sentences(failed('a', 'b'), say.retry) }));
  expect(error.in('en')).toBe('2 checks failed: a, b. Try again.');
  expect(error.in('zh-CN')).toBe('2 项检查未通过：a、b。请重试。');
  expect(isSameText(error, sentences(failed('a', 'b'), say.retry))).toBe(true);
  expect(isSameText(error, sentences(failed('a', 'c'), say.retry))).toBe(false);
});

test('a stored sentence, and a code that this version lacks, are shown as they were written', () => {
  const stored = JSON.stringify({ old: 'It failed.', newer: failed('a') }).replace('example.failed', 'example.gone');
  expect(JSON.parse(jsonIn('zh-CN', parseStored(stored)))).toEqual({ old: 'It failed.', newer: '1 check failed: a.' });
});

test('a value stays text, whatever it looks like', () => {
  const hostile = '{names} $& {"$phrase":"example.retry","values":{},"english":""}';
  const { a, b } = parseStored(JSON.stringify({ a: failed(hostile), b: verbatim(hostile) }));
  expect([a.in('zh-CN'), b]).toEqual([`1 项检查未通过：${hostile}。`, hostile]);
});

test('a long text keeps its remedy in both languages', () => {
  const short = JSON.parse(jsonIn('zh-CN', atMost(sentences(failed('x'.repeat(999)), say.retry), 40)));
  expect(short).toMatch(/^1 项检查.{14}….{16}请重试。$/);
});

test.each([
  [{}, 'en'],
  [{ LANG: 'zh_CN.UTF-8' }, 'zh-CN'],
  [{ LANG: 'zh_CN.UTF-8', LC_ALL: 'C' }, 'en'],
  [{ LANG: 'de_DE', LC_MESSAGES: 'ZH_SG', LC_ALL: '' }, 'zh-CN'],
  [{ LC_ALL: 'zh_CN', MUSTER_LANG: 'en' }, 'en'],
])('the locale %j means %s', (env, language) => expect(languageOfEnv(env)).toBe(language));
