import { expect, test } from 'vitest';
import { z } from 'zod';
import { Config } from '../../contract/config.ts';
import { errorInfo, problemOf } from '../../contract/errors.ts';
import { parseInput } from '../../contract/input.ts';
import { excessIn } from '../../contract/limits.ts';
import { Plan } from '../../contract/plan.ts';
import { jsonIn } from '../../contract/text.ts';
import { parseText } from './document.ts';
import { parseFrontmatter } from './frontmatter.ts';

const many = <Item>(count: number, item: (index: number) => Item) => Array.from({ length: count }, (_, at) => item(at));
const readPlan = (text: string) => parseText('plan.yaml', text, Plan);

function refusalOf(attempt: () => unknown): string {
  try {
    return `Taken: ${typeof attempt()}`;
  } catch (error) {
    return jsonIn('en', errorInfo(error));
  }
}

test('aliases to a long text are refused at the one that passes the limit', () => {
  const tasks = many(5000, (index) => `- { key: k${index}, description: *text }\n`).join('');
  const plan = `tasks:\n- { key: a, description: &text ${'x'.repeat(900_000)} }\n${tasks}`;
  expect(() => readPlan(plan)).toThrow(/^plan.yaml:39: With its aliases written out, a file can be at most 32 MB/);
});

test('an alias stands for the latest anchor of its name, and a merged key gives way to an own one', () => {
  const text = 'a: &x [1]\nb: *x\nc: &x { k: 1, l: 2 }\nd: { <<: *x, l: 3 }\ne: { <<: [*x, { m: 4 }] }';
  expect(parseText('file.yaml', text, z.unknown())).toMatchObject({ b: [1], d: { k: 1, l: 3 }, e: { k: 1, m: 4 } });
  expect(() => readPlan('tasks:\n- key: a\n  run: *.sh')).toThrow(/:3: .*no anchor ".sh".*in quotes/);
  const chain = many(200, (index) => `a${index}: &a${index} [${index ? `*a${index - 1}` : ''}]`).join('\n');
  expect(() => readPlan(chain)).toThrow('at most 100 deep');
});

test.each([
  ['50,000 typos', () => many(50_000, (key) => ({ key, descripton: 'x' })), /Did you mean.*…and 49980 more/],
  ['a million wrong values', () => many(50_000, (key) => ({ key, after: many(17, () => ({})) })), /Expected text/],
  ['a long cycle', () => many(5000, (key) => ({ key, after: (key + 1) % 5000 })), /cycle: 0 → 1.*Remove one/],
  ['a long key', () => [{ key: 'a', ['k'.repeat(1e6)]: 1 }], /Unknown key.*Choose from/],
  ['many keys', () => [Object.fromEntries([['key', 'a'], ...many(50_000, (at) => [`k${at}`, 1])])], /and 49980 more/],
  ['a long word', () => [{ key: 'a', priority: '好😀'.repeat(1e6) }], /is not allowed. Choose from: urgent/],
])('the error for %s is short, and still has its remedy', (_, tasks, remedy) => {
  const refusal = refusalOf(() => parseInput(Plan, { tasks: tasks() }));
  expect(refusal).toMatch(remedy);
  expect(refusal).not.toMatch(/\\ud[89a-f]/);
  expect(refusal.length).toBeLessThan(10_000);
});

test("a file's error has the lines of its first problems, and the count of the rest", () => {
  const lines = problemOf(() => readPlan(`tasks:\n${many(500, (at) => `- { key: ${at}, rn: x }\n`).join('')}`))
    ?.toString()
    .split('\n');
  expect(lines).toHaveLength(21);
  expect([lines?.[19], lines?.[20]]).toEqual([expect.stringMatching(/^plan.yaml:21: .*"run"/), '…and 480 more.']);
});

test('a large file of another kind is refused by its first line, and a large sound one is read', () => {
  expect(() => readPlan('12:00: error: [x] "y\n'.repeat(1_000_000))).toThrow(/^plan.yaml:1: /);
  const tasks = many(1500, (key) => ({ key: `k${key}`, description: 'Some "quoted" text: and more.' }));
  for (const space of [0, 2]) expect(readPlan(JSON.stringify({ tasks }, null, space)).tasks).toHaveLength(1500);
});

test('too many values are refused with the limit', () => {
  expect(String(excessIn({ tasks: Array(100_001).fill(1) }))).toContain('at most 100000 items');
  expect(String(excessIn(Array(11).fill(Array(100_000).fill(1))))).toContain('at most 1000000 values');
  expect(excessIn(Array(9).fill(Array(100_000).fill(1)))).toBeUndefined();
  expect(() => readPlan(`tasks: [${'1,'.repeat(15_000_000)}]`)).toThrow('at most 1000000 values');
  const content = `---\n${'user: hello\n'.repeat(100_000)}---\n`;
  expect(() => parseFrontmatter({ path: 'a.md', content }, z.unknown(), [])).toThrow('at most 1000000 characters');
});

test('a JSON file that is cut at any place is said to end too early', () => {
  const config = { slots: 12, commands: { network: false, pass_env: ['A'] }, default_model: 'a/好' };
  for (const text of [JSON.stringify(config), JSON.stringify(config, null, 2).replaceAll('\n', '\r\n')])
    for (let end = 1; end < text.length; end++)
      expect(() => parseText('config.json', text.slice(0, end), Config)).toThrow(/^config.json:\d+: The JSON ends too/);
});

test.each([
  ['{\n"slots": 2\n"sandbox": "off"\n}', /:3: This is not valid JSON. Expected ',' or '}'/],
  ['{\n"sandbox": "off"\n"slots": 2\n}', /:3: This is not valid JSON. Expected ',' or '}'/],
  ['{"slots": 2}\n}', /:2: This is not valid JSON/],
  ['{\n// mine\n"slots": 2}', /:2: Comments are not allowed in JSON/],
  ['{"slots": 1,\n"slots": 2}', /:2: "slots" is given twice/],
  ['{\n"key": sk-made-up ]\n}', /:2: This is not valid JSON. Unexpected token 's'. Check/],
])('the broken JSON %j is explained as JSON', (text, message) => {
  expect(() => parseText('config.json', text, Config)).toThrow(message);
});
