// Finds a model's old_text in a file. Both are cut into tokens, which are compared in a normalised form and
// written back in their original one, so no byte changes that the model did not mean to change.
import { ToolError } from '../sessions/tool-error.ts';

interface Reading {
  tokens: RegExp;
  /** One UTF-16 unit for each token, so that a position in the normalised text is a token's index. */
  normalise(token: string): string;
}

const exact: Reading = { tokens: /\r\n|./gs, normalise: (token) => (token === '\r\n' ? '\n' : token) };

const loose: Reading = {
  tokens: /[ \t]*\r?\n|[ \t\u00a0\u2000-\u200a\u202f\u3000]+|./gs,
  normalise(token) {
    if (token.endsWith('\n')) return '\n';
    if (token !== '\ufeff' && /^\s/.test(token)) return ' ';
    if ('‘’‚‛'.includes(token)) return "'";
    return '“”„‟'.includes(token) ? '"' : token;
  },
};

const tokenise = (text: string, reading: Reading): string[] => text.match(reading.tokens) ?? [];
const startsLine = (tokens: string[], index: number) => index === 0 || !!tokens[index - 1]?.endsWith('\n');

/** The tokens for one match: the file's own where the model changed nothing, and the file's line ends and indentation elsewhere. */
function rewrite(found: string[], old: string[], wanted: string[], lineEnd: string): string {
  let head = 0;
  while (head < old.length && old[head] === wanted[head]) head++;
  let tail = 0;
  while (tail < Math.min(old.length, wanted.length) - head && old.at(-1 - tail) === wanted.at(-1 - tail)) tail++;

  const indentation = new Map(
    old.flatMap((token, index) => (startsLine(old, index) && /^[ \t]/.test(token) ? [[token, found[index]]] : [])),
  );
  const middle = wanted.slice(head, wanted.length - tail).map((token, index) => {
    if (token.endsWith('\n')) return token.replace(/\r?\n/, lineEnd);
    return (startsLine(wanted, head + index) && indentation.get(token)) || token;
  });
  return [...found.slice(0, head), ...middle, ...found.slice(found.length - tail)].join('');
}

function lineNumbers(normalised: string, positions: number[]): number[] {
  let [line, from] = [1, 0];
  return positions.map((position) => {
    for (; from < position; from++) if (normalised[from] === '\n') line++;
    return line;
  });
}

function noMatch(content: string, oldText: string): ToolError {
  const firstLine = oldText.trim().split('\n')[0]?.trim();
  const line = firstLine ? content.split('\n').findIndex((text) => text.includes(firstLine)) + 1 : 0;
  const hint = line > 0 ? ` Its first line is at line ${line}, but the rest differs.` : '';
  return new ToolError(`old_text was not found in the file.${hint} Read the file again and copy the text exactly.`);
}

export interface Replacement {
  content: string;
  /** Where each match began. */
  lines: number[];
  isExact: boolean;
}

export function replaceText(content: string, oldText: string, newText: string, replaceAll = false): Replacement {
  const unchanged = new ToolError('The edit changes nothing: new_text is the same as the text it would replace.');
  if (oldText === newText) throw unchanged;
  for (const reading of [exact, loose]) {
    const [file, old, wanted] = [tokenise(content, reading), tokenise(oldText, reading), tokenise(newText, reading)];
    const [haystack, needle] = [file.map(reading.normalise).join(''), old.map(reading.normalise).join('')];
    const positions: number[] = [];
    // Overlapping occurrences are ambiguous too, but only one of them can be replaced.
    const stride = replaceAll ? needle.length : 1;
    for (let at = haystack.indexOf(needle); at >= 0; at = haystack.indexOf(needle, at + stride)) positions.push(at);
    if (positions.length === 0) continue;

    const lines = lineNumbers(haystack, positions);
    if (positions.length > 1 && !replaceAll) {
      throw new ToolError(
        `old_text matches ${positions.length} places (lines ${lines.slice(0, 10).join(', ')}). Include neighbouring lines to single one out, or set replace_all.`,
      );
    }
    let [result, from] = ['', 0];
    for (const at of positions) {
      const nearestBreak = haystack.includes('\n', at) ? haystack.indexOf('\n', at) : haystack.lastIndexOf('\n');
      const lineEnd = file[nearestBreak]?.endsWith('\r\n') ? '\r\n' : '\n';
      result += file.slice(from, at).join('') + rewrite(file.slice(at, at + old.length), old, wanted, lineEnd);
      from = at + old.length;
    }
    result += file.slice(from).join('');
    if (result === content) throw unchanged;
    return { content: result, lines, isExact: reading === exact };
  }
  throw noMatch(content, oldText);
}
