import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinEvents } from './crowd.ts';

const event = (data: object) => `data: ${JSON.stringify(data)}\n\n`;
const parsed = (text: string) =>
  text
    .split('\n\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line.slice(6)));

test('words are joined, and whole calls and other fields are not', () => {
  const call = { name: 'read', arguments: '{}' };
  const words = ['a', 'b', 'c'].map((delta, sequence_number) => ({ sequence_number, delta }));
  expect(parsed(joinEvents([...words, { text: 'd' }, call, call].map(event).join('')))).toEqual([
    ...[words[0], { sequence_number: 1, delta: 'bc' }],
    ...[{ text: 'd' }, call, call],
  ]);
});

test('however a stream is cut, each block keeps its text', () => {
  const content = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('"content":"x"', '\\', '\n\n', ''));
  const deltas = fc.array(fc.record({ index: fc.nat(1), content }), { size: 'medium' });
  const spelled = (all) => all.flatMap(({ index, content }) => content.split('').map((unit) => index + unit));
  fc.assert(
    fc.property(deltas, fc.nat(2000), (sent, cut) => {
      const text = sent.map(event).join('');
      expect(spelled(parsed(joinEvents(text.slice(0, cut)) + joinEvents(text.slice(cut))))).toEqual(spelled(sent));
    }),
    { seed: 1 },
  );
});
