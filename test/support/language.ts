import { jsonIn } from '../../src/contract/text.ts';

/** As the API would give it. */
export const inEnglish = (value) => JSON.parse(jsonIn('en', value));

/** Runs of three English words, which no name, path or command of a fixture has. */
export const englishIn = (text: string) => text.match(/\b[A-Za-z][a-z']+(?:,? [a-z']+\b){2,}/g) ?? [];
