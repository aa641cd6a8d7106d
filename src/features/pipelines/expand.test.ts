import { expect, test } from 'vitest';
import { expand } from './expand.ts';
import { parseTemplate } from './template-file.ts';

const many = <Item>(count: number, item: (index: number) => Item) => Array.from({ length: count }, (_, at) => item(at));
const items = many(1000, String);

function planOf(seeds: object[], answer: string[]) {
  const spec = { discovery_questions: [{ id: 'q' }], task_graph_seed: seeds };
  const template = parseTemplate({ path: 't.md', content: `---\npipeline_spec: ${JSON.stringify(spec)}\n---` });
  return expand(template, template.variants[0]?.seeds ?? [], new Map([['q', answer]]), new Map());
}

test.each([
  ['1000 seeds', many(1001, (key) => ({ key })), []],
  ['50000 tasks', many(51, (key) => ({ key, repeat_for: 'q' })), items],
  ['32 MB', [{ key: 'a', description: '{q}'.repeat(10_000) }], ['x'.repeat(200_000)]],
  ['32 MB', [{ key: 'a', repeat_for: 'q', description: 'x'.repeat(100_000) }], items],
  ['1000000 links', many(3, (key) => ({ key, repeat_for: 'q', parents: key ? [key - 1] : [] })), items],
])('a template that would pass %s is refused with that limit', (limit, seeds, answer) => {
  expect(() => planOf(seeds, answer)).toThrow(limit);
});

test('parents are passed on through any number of seeds that have no copy', () => {
  const empty = many(100, (at) => ({ key: `e${at}`, repeat_for: 'q', parents: [at, Math.max(0, at - 1)] }));
  const { tasks } = planOf([{ key: 'first' }, ...empty, { key: 'last', parents: [100] }], []);
  expect(tasks.map(({ key, after }) => [key, after])).toEqual([
    ['first', []],
    ['last', ['first']],
  ]);
});
