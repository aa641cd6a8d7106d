// Puts answers in the place of {id}. It goes over a text once, so nothing in an answer is read as a placeholder.

import { WordedError } from '../../contract/errors.ts';
import { type Text, verbatim } from '../../contract/text.ts';
import { quoted } from '../../platform/shell/programs.ts';
import { say } from './phrases.ts';

export const ID = /^[\p{L}\p{N}_-]+$/u;
const PLACEHOLDER = /\{([\p{L}\p{N}_-]+)\}/gu;

/** Braces around any other word stay as they are. */
export type Values = ReadonlyMap<string, string[]>;

export const placeholdersIn = (text: string) => [...text.matchAll(PLACEHOLDER)].map(([, id = '']) => id);

export const fillText = (text: string, values: Values) =>
  text.replaceAll(PLACEHOLDER, (whole, id) => values.get(id)?.join(', ') ?? whole);

/** What closes each construct of the shell. In those with a name, no quoting keeps a text from being run. */
const constructs: Record<string, { closer?: string; name?: Text }> = {
  "'": { closer: "'" },
  '"': { closer: '"' },
  '$(': { closer: ')' },
  '(': { closer: ')' },
  "$'": { closer: "'", name: verbatim("$'…'") },
  '`': { closer: '`', name: say.inBackticks },
  '${': { closer: '}', name: say.inExpansion },
  '$((': { closer: '))', name: say.inArithmetic },
  '((': { closer: '))', name: say.inArithmetic },
  '$[': { closer: ']', name: say.inArithmetic },
  '[[': { closer: ']]', name: say.inTest },
  '#': { closer: '\n', name: say.inComment },
  '<<': { name: say.inHereDocument },
};
const TOKEN = /\\.|<<<|<<|\$?\(\(|\$[({['$]|\[\[|(?<=^|[\s;&|(])#|\{([\p{L}\p{N}_-]+)\}|./suy;

function opensIn(around: string | undefined, token: string): boolean {
  if (!Object.hasOwn(constructs, token) || ["'", "$'", '#', '<<'].includes(around ?? '')) return false;
  return around !== '"' || ['$(', '$((', '${', '$[', '`'].includes(token);
}

/** Each value is one word, or part of the quoted word around it. Throws where that cannot be guaranteed. */
export function fillCommand(command: string, values: Values): string {
  const open: string[] = [];
  let filled = '';
  for (let at = 0; at < command.length; ) {
    const around = open.at(-1);
    const { closer } = constructs[around ?? ''] ?? {};
    TOKEN.lastIndex = at;
    let [token = '', id = ''] = TOKEN.exec(command) ?? [];
    const words = values.get(id);
    // Single quotes and comments know no escape and no expansion.
    if (!words && (id || around === "'" || around === '#' || (around === '"' && token === "$'")))
      token = command[at] ?? '';
    if (closer && command.startsWith(closer, at)) token = closer;
    at += token.length;

    if (token === closer) open.pop();
    else if (opensIn(around, token)) open.push(token);
    if (!words) {
      filled += token;
      continue;
    }
    const unsafe = open.map((opener) => constructs[opener]?.name).find(Boolean);
    if (unsafe) throw new WordedError(say.cannotQuote({ token, place: unsafe }));
    filled +=
      around === "'" || around === '"'
        ? around + quoted(words.join(', ')) + around
        : words.map(quoted).join(' ') || "''";
  }
  return filled;
}
