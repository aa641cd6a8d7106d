import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replaceText } from './edit-match.ts';

test.each([
  ['an exact match', 'a b c', 'b', 'x', 'a x c'],
  ['an exact match before a loose one', 'a  b\na b', 'a b', 'x', 'a  b\nx'],
  ['replacement patterns as text', 'a', 'a', '$& $1', '$& $1'],
  ["the file's line ends", 'a\r\nb\r\nc\n', 'a\nb', 'a\nx\nb', 'a\r\nx\r\nb\r\nc\n'],
  ["the file's tabs", 'if (a) {\n\tb();\n}', '{\n  b();', '{\n  b();\n  c();', 'if (a) {\n\tb();\n\tc();\n}'],
  ['trailing spaces that the model did not see', 'a  \nb\n', 'a\nb', 'a\nc', 'a  \nc\n'],
  ['Chinese punctuation around the change', '“甲”，\u3000乙“丙”', '"甲"， 乙', '"甲"， 丁', '“甲”，\u3000丁“丙”'],
])('keeps %s', (_, content, oldText, newText, expected) => {
  expect(replaceText(content, oldText, newText).content).toBe(expected);
});

test('no match, several matches and no change are three different errors', () => {
  expect(() => replaceText('a\nb\nc', 'b\nx', 'y')).toThrow(/not found.*line 2/);
  expect(() => replaceText('a\nb\na', 'a', 'y')).toThrow(/2 places \(lines 1, 3\)/);
  expect(() => replaceText('a', 'a', 'a')).toThrow(/changes nothing/);
  expect(replaceText('a\nb\na', 'a', 'y', true).content).toBe('y\nb\ny');
});

test('no byte outside the match changes', () => {
  const around = fc.string({
    unit: fc.constantFrom('\ufeff', '“', '”', '’', '好', '🐛', '\r\n', '\n', '\t', ' ', 'x'),
  });
  fc.assert(
    fc.property(around, around, (before, after) => {
      expect(replaceText(`${before}<“old”>${after}`, '<"old">', '<"new">').content).toBe(`${before}<“new”>${after}`);
    }),
    { seed: 1 },
  );
});
