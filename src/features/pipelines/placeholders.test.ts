import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fillCommand, fillText } from './placeholders.ts';

const hostile = fc
  .array(
    fc.constantFrom(
      "'",
      '"',
      '\\',
      '$(echo x)',
      '`echo x`',
      '$HOME',
      ' ',
      '\n',
      ';',
      '{a}',
      '{b}',
      ',',
      '*',
      '#',
      '中',
      '$&',
      ')',
      '!',
    ),
    { maxLength: 8 },
  )
  .map((parts) => `<${parts.join('')}>`);

test.each([
  ['printf %s {a}', ''],
  ["printf %s '-{a}'", '-'],
  ['printf %s "it\'s {a}"', "it's "],
  ['printf %s "$(printf %s {a})"', ''],
  ['printf %s "$(printf %s "#{a}")"', '#'],
  ['printf %s \\"{a}', '"'],
  ["printf %s '\\'{a}", '\\'],
  ['# it\'s a comment\nb=1; (printf %s "$' + '{b}"{a})', '1'],
  ['printf %s "$(cat <<< {a})"', ''],
])('an answer stays text in %j', (command, before) => {
  fc.assert(
    fc.property(hostile, (answer) => {
      const filled = fillCommand(
        command,
        new Map([
          ['a', [answer]],
          ['b', ['other']],
        ]),
      );
      expect(execFileSync('bash', ['--norc', '-c', filled], { encoding: 'utf8' })).toBe(before + answer);
    }),
    { seed: 7, numRuns: 15 },
  );
});

test.each([
  'cat <<EOF\n{a}\nEOF',
  'echo `echo {a}`',
  'echo $(( {a} + 1 ))',
  'ls # {a}',
  '[[ {a} -gt 1 ]]',
  "echo $'{a}'",
])('%j is refused, since no quoting holds there', (command) => {
  expect(() => fillCommand(command, new Map([['a', ['x']]]))).toThrow(/cannot be quoted/);
});

test('several values are several words, and other braces are left alone', () => {
  const values = new Map([['a', ['x, y', '{a}']]]);
  expect(fillCommand("ls {a} {b} {c,d} | awk '{print}'", values)).toBe("ls 'x, y' '{a}' {b} {c,d} | awk '{print}'");
  expect(fillText('{a} {b} {constructor}', values)).toBe('x, y, {a} {b} {constructor}');
});
