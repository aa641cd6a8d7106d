// Finds the agents that a message mentions. A pattern is plain text, in any letter case or width.

import type { Agent } from '../../contract/agent.ts';
import type { Unrendered } from '../../contract/text.ts';

export type Mentionable = Pick<Unrendered<Agent>, 'id' | 'name' | 'identity'>;

export interface Mention<Who> {
  agent: Who;
  pattern: string;
  start: number;
  end: number;
}

/** Scripts that put no space between words, so that a mention needs none beside them. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]`;
const LETTER = String.raw`(?:(?!${UNSPACED})[\p{L}\p{N}_])`;
const startsWithLetter = new RegExp(`^${LETTER}`, 'u');
const endsWithLetter = new RegExp(`${LETTER}$`, 'u');
const RUNS_ON = new RegExp(`^${UNSPACED}{2}$`, 'u');
/** More of the same word, or the rest of a domain or of a package's name. */
const GOES_ON = new RegExp(`^(?:${LETTER}|-${LETTER}|[./][a-z]{2})`, 'u');
const ADDRESS = /[\p{sc=Latin}\d_][\p{sc=Latin}\d_.+-]{0,63}(?<!\.)@[\w-]+(?:\.[\w-]+)*/gu;

/** Keeps every position, which normalising the text as a whole would not. */
function fold(text: string): string {
  return text.replaceAll(/[^a-z]/gu, (character) => {
    const folded = character.normalize('NFKC').toLowerCase();
    return folded.length === character.length ? folded : character;
  });
}

export const foldedPattern = (pattern: string) => fold(pattern.trim());

/** In the order of the text. Of two that start at one place, the longer counts. */
export function findMentions<Who extends Mentionable>(text: string, agents: Who[]): Mention<Who>[] {
  // An address is masked as typed: a full-width comma or stop before a mention is no part of one.
  const folded = fold(text.replaceAll(ADDRESS, (address) => 'x'.repeat(address.length)));
  const found: Mention<Who>[] = [];
  for (const agent of agents) {
    for (const pattern of agent.identity.mention_patterns) {
      const needle = foldedPattern(pattern);
      for (let start = folded.indexOf(needle); start >= 0; start = folded.indexOf(needle, start + needle.length)) {
        const end = start + needle.length;
        const before = folded.slice(Math.max(0, start - 2), start);
        const joinsBefore =
          (endsWithLetter.test(before) || before.endsWith('/')) && (needle[0] === '@' || startsWithLetter.test(needle));
        const joinsAfter = endsWithLetter.test(needle) && GOES_ON.test(folded.slice(end, end + 4));
        if (!joinsBefore && !joinsAfter) found.push({ agent, pattern, start, end });
      }
    }
  }
  let covered = 0;
  return found
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .filter(({ start, end }) => {
      if (start < covered) return false;
      covered = end;
      return true;
    });
}

/** The first agent that is mentioned, or else the default. */
export function route(text: string, agents: Unrendered<Agent>[]): { agent: Unrendered<Agent>; pattern: string | null } {
  const [first] = findMentions(text, agents);
  return first ?? { agent: agents.find(({ is_default }) => is_default) as Unrendered<Agent>, pattern: null };
}

/** Without spaces, nothing tells "@研究" before "助手" from the one word "@研究助手". */
const mayCutWord = (text: string, at: number) =>
  RUNS_ON.test([...text.slice(0, at).slice(-2)].slice(-1).join('') + ([...text.slice(at, at + 2)][0] ?? ''));

/** The text as a model reads it: patterns are for routing, so each gives way to its agent's name, or to nothing if it only addresses. */
export function withoutPatterns(text: string, mentions: Mention<Mentionable>[], addresseeId: string): string {
  let [result, from] = ['', 0];
  for (const { agent, start, end } of mentions) {
    if (mayCutWord(text, start) || mayCutWord(text, end)) {
      result += text.slice(from, start) + text.slice(start, end).replace(/^[@＠]/, '');
      from = end;
      continue;
    }
    const rest = text.slice(end).replace(/^[\s,:，：、]+/, '');
    const onlyAddresses = start === 0 && agent.id === addresseeId && rest !== '';
    result += onlyAddresses ? '' : text.slice(from, start) + agent.name;
    from = onlyAddresses ? text.length - rest.length : end;
  }
  return result + text.slice(from);
}
