import fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { MusterError } from '../../contract/errors.ts';
import { parseFrontmatter } from './frontmatter.ts';

const Fields = z.looseObject({ name: z.string(), description: z.string().optional(), count: z.number().optional() });
const read = (content: string) =>
  parseFrontmatter({ path: 'a.md', content }, Fields, ['name', 'description', 'count', 'tools']);

test.each([
  ['Use it when: always', 'Use it when: always'],
  ['Fix issue #12 now', 'Fix issue #12 now'],
  [
    'Examples:\n\n<example>\nContext: a bug\nuser: "Fix it"\nassistant: "Yes"\n</example>',
    'Examples:\n\n<example>\nContext: a bug\nuser: "Fix it"\nassistant: "Yes"\n</example>',
  ],
  ['A: b\n<example>\ncount: x\n</example>\nname: b', 'A: b\n<example>\ncount: x\n</example>\nname: b'],
  ['\n  When: a\n  Then: b', 'When: a\nThen: b'],
  ['"Say "hi" first"', 'Say "hi" first'],
  ['[beta] 审查代码：安全', '[beta] 审查代码：安全'],
  ['*Always* use it', '*Always* use it'],
  ['>\n  One: two\n  three', 'One: two three\n'],
  ['"a: b" # note', 'a: b'],
])('the description %j is read', (typed, description) => {
  expect(read(`---\nname: a\ndescription: ${typed}\ntools: Read\n---\nBody\n---\nMore`)).toEqual({
    fields: { name: 'a', description, tools: 'Read' },
    body: 'Body\n---\nMore',
  });
});

test('a BOM, CRLF, blank lines and capitals change nothing', () => {
  const clean = '---\nname: 审查\ndescription: a: b\n  c\n---\nOne\nTwo\n';
  expect(read(`\ufeff\n${clean.replace('name', '\nName').replaceAll('---', '--- ')}`.replaceAll('\n', '\r\n'))).toEqual(
    read(clean),
  );
});

test.each([
  ['# Title', /^a.md:1: .*must begin/],
  ['\n---\nname: a', /^a.md:2: .*never closed/],
  ['---\nname: a\ndescription: a: b\nuser: c\n\ncount: many\n---', /^a.md:6: count: Expected a number/],
  ['---\nname: a\nnested:\n  a: b: c\n---', /^a.md:4: .*quotes/],
  ['---\nname: a\nname: b\n---', /^a.md:3: .*duplicate/],
  ['---\ncount: 1\nname：a\n---', /^a.md:3: .*full-width colon/],
])('%j is refused with its line and cause', (content, message) => expect(() => read(content)).toThrow(message));

test('any frontmatter is read, or refused by name', () => {
  const piece = fc.constantFrom(
    'name: ',
    'description: ',
    'tools:',
    '\n',
    '\n  ',
    '- ',
    '"',
    "'",
    '[',
    '{',
    '}',
    ': ',
    '#',
    '&a ',
    '*a',
    '|',
    '!',
    '中',
    '\t',
    '? ',
    '<<: ',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
      try {
        expect(read(`---\n${pieces.join('')}\n---`).fields.name).toBeTypeOf('string');
      } catch (error) {
        expect(error).toBeInstanceOf(MusterError);
        expect(error.message).toMatch(/^a\.md:/);
      }
    }),
    { seed: 7, numRuns: 1000 },
  );
});
