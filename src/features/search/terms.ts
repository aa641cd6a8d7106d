// Splits text into the terms that the index holds. Neither database splits Han text, and each has its own idea of a
// word and of letter case, so this is done here for both.

/** Scripts that put no space between words, and Katakana's mark for a long vowel, which belongs to no script. */
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\u30fc`;
const LETTER = String.raw`(?![${UNSPACED}])[\p{L}\p{N}\p{M}]`;
const WORDS = new RegExp(`[${UNSPACED}]+|(?:${LETTER})+`, 'gu');
const [IS_UNSPACED, IS_LETTER] = [new RegExp(`^[${UNSPACED}]`, 'u'), new RegExp(`^${LETTER}`, 'u')];
/** As in parseExport. */
const HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})/gu;
const LONGEST_TERM = 40;

/** Without letter case, accents and full-width forms. */
export const folded = (text: string) =>
  text
    .normalize('NFKD')
    .replaceAll(/[\u0300-\u036f]|\p{Variation_Selector}/gu, '')
    .normalize('NFC')
    .toLowerCase()
    .replaceAll('ς', 'σ');

/** Folded. A run of Han characters counts as one. */
export const wordsIn = (text: string): string[] => [...new Set(folded(text).match(WORDS))];

/** Whether a word can begin at the second of these characters. */
export const isWordStart = (before: string, first: string) =>
  !IS_LETTER.test(before) || !IS_LETTER.test(first) || (before + first).search(HUMP) > 0;

const pairsOf = (characters: string[]) => characters.slice(1).map((next, index) => characters[index] + next);
const cut = (word: string) => (word.length > LONGEST_TERM ? [...word].slice(0, LONGEST_TERM).join('') : word);

/** Han text gives each character, and each with its neighbour. */
export function termsOf(text: string): string[] {
  const words = wordsIn(`${text} ${text.replaceAll(HUMP, ' ')}`);
  return [...new Set(words.flatMap((word) => (IS_UNSPACED.test(word) ? [...word, ...pairsOf([...word])] : cut(word))))];
}

export interface Wanted {
  /** Holds no ASCII but letters and digits, so it is no operator of either database. */
  term: string;
  isPrefix: boolean;
}

/** A text that has all these may still lack a long word, whose pairs it has in other places. */
export function termsFor(words: string[]): Wanted[] {
  return words.flatMap((word) => {
    const characters = [...word];
    // One letter would begin too many words.
    if (characters.length === 1) return { term: word, isPrefix: false };
    return IS_UNSPACED.test(word)
      ? pairsOf(characters).map((term) => ({ term, isPrefix: false }))
      : { term: cut(word), isPrefix: true };
  });
}
