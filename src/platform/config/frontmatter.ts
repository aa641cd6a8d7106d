// Markdown that opens with YAML. The programs that such files are written for read them line by line, so many
// are not valid YAML. A value that YAML cannot read is taken as the text that was typed.

import type { z } from 'zod';
import { MusterError } from '../../contract/errors.ts';
import { located } from '../../contract/input.ts';
import type { Text } from '../../contract/text.ts';
import { expandAliases, parseYaml } from './bounded-yaml.ts';
import { parseText } from './document.ts';
import { say } from './phrases.ts';

const MAX_CHARACTERS = 1_000_000;
const FENCE = /^---\s*$/;
const KEY = /^([A-Za-z][\w-]*)[ \t]*:(?=\s|$)/;

export interface TextFile {
  path: string;
  content: string;
}

interface Entry {
  key: string;
  /** The first line is what follows the key's colon. */
  lines: string[];
}

/** Nothing, unless it is valid YAML. */
function valueIn(source: string): unknown {
  try {
    const document = parseYaml(source);
    if (document.errors.length > 0) return undefined;
    expandAliases(document);
    return document.toJS();
  } catch {
    return undefined;
  }
}

/** In YAML that is not valid, a description runs on to the next key that is known: its examples have lines such as "user: …". */
function entriesOf(lines: string[], knownKeys: string[]): Entry[] {
  const isValid = valueIn(lines.join('\n')) !== undefined;
  const entries: Entry[] = [{ key: '', lines: [] }];
  const lastClosing = lines.findLastIndex((line) => line.includes('</example>'));
  const seen = new Set<string>();
  let hasOpenExample = false;
  for (const [index, line] of lines.entries()) {
    const [head, written] = KEY.exec(line) ?? [];
    const known = knownKeys.find((key) => key.toLowerCase() === written?.toLowerCase());
    const last = entries.at(-1) as Entry;
    const isInProse = !isValid && last.key === 'description' && !/^\s*[|>]/.test(last.lines[0] ?? '');
    const endsProse = known && !(hasOpenExample && index <= lastClosing) && !seen.has(known);
    if (head && written && (endsProse || !isInProse)) {
      entries.push({ key: known ?? written, lines: [line.slice(head.length)] });
      seen.add(known ?? written);
      hasOpenExample = false;
    } else last.lines.push(line);
    const [opening, closing] = [line.lastIndexOf('<example>'), line.lastIndexOf('</example>')];
    if (opening !== closing) hasOpenExample = opening > closing;
  }
  return entries;
}

/** Keeps the number of lines, so that messages name the right one. */
function asYaml({ key, lines }: Entry): string {
  const typed = lines.join('\n');
  const written = key ? `${key}:${typed}` : typed;
  const read = valueIn(written) as Record<string, unknown> | undefined;
  const isMisread =
    key === 'description'
      ? !read ||
        Object.keys(read).length > 1 ||
        (typeof read[key] === 'object' && read[key] !== null) ||
        /^\s*[^\s"'|>].* #\S/.test(typed)
      : !!key && !read && !!lines[0]?.trim() && !lines.slice(1).some((line) => /^\S/.test(line));
  if (!isMisread) return written;
  const text = lines
    .map((line) => line.trim())
    .join('\n')
    .trim()
    .replace(/^(["'])(.*)\1$/s, '$2');
  return `${key}: ${JSON.stringify(text)}${'\n'.repeat(lines.length - 1)}`;
}

/** `knownKeys` are all the keys of that kind of file, used or not. They may be in any letter case. */
export function parseFrontmatter<Schema extends z.ZodType>(
  { path, content }: TextFile,
  schema: Schema,
  knownKeys: string[],
): { fields: z.output<Schema>; body: string } {
  const lines = content.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  const start = Math.max(
    0,
    lines.findIndex((line) => line.trim()),
  );
  const refuse = (message: Text) => new MusterError('invalid_input', located(`${path}:${start + 1}`, message));
  if (!FENCE.test(lines[start] ?? '')) throw refuse(say.noFrontmatter);
  const end = lines.findIndex((line, index) => index > start && FENCE.test(line));
  if (end < 0) throw refuse(say.openFrontmatter);
  const head = lines.slice(start + 1, end);
  if (head.join('\n').length > MAX_CHARACTERS) throw refuse(say.longFrontmatter({ most: MAX_CHARACTERS }));
  const entries = entriesOf(head, knownKeys).filter(({ lines }) => lines.length > 0);
  const source = '\n'.repeat(start + 1) + entries.map(asYaml).join('\n');
  return {
    fields: parseText(path, source, schema),
    body: lines
      .slice(end + 1)
      .join('\n')
      .trim(),
  };
}
