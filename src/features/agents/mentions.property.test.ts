import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findMentions } from './mentions.ts';

const agents = ['@notes', '@no', '小记'].map((pattern) => ({
  id: pattern,
  name: pattern,
  identity: { mention_patterns: [pattern] },
}));
const piece = fc.oneof(
  fc.constantFrom('@notes', '＠NOTES', '@no', '小记', '@', ' ', '.', 'a', 'İ', 'ﬁ', '\ud83d'),
  fc.string({ unit: 'binary', maxLength: 3 }),
);

test('in any text, mentions are in order, apart, and where their patterns stand', () => {
  const holds = (pieces: string[]) => {
    const text = `${pieces.join('')} @notes `;
    const mentions = findMentions(text, agents);
    for (const [index, { start, end, pattern }] of mentions.entries()) {
      expect(start).toBeGreaterThanOrEqual(mentions[index - 1]?.end ?? 0);
      expect(text.slice(start, end).normalize('NFKC').toLowerCase()).toBe(pattern);
    }
    expect(mentions.at(-1)?.end).toBe(text.length - 1);
  };
  fc.assert(fc.property(fc.array(piece, { maxLength: 20 }), holds), { seed: 7, numRuns: 1000 });
});
