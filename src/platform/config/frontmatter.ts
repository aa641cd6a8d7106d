// Markdown that opens with YAML. The programs that such files are written for read them line by line, so many
// are not valid YAML. A value that YAML cannot read is taken as the text that was typed.

import { parseDocument } from 'yaml';
import type { z } from 'zod';
import { MusterError } from '../../contract/errors.ts';
import { parseText } from './document.ts';

const FENCE = /^---\s*$/;
const KEY = /^([A-Za-z][\w-]*)[ \t]*:(?=\s|$)/;

export interface TextFile {
  path: string;
  content: string;
}

interface Entry {
  key: string;
  /** The first is what follows the key's colon. */
  lines: string[];
}

/** Nothing, unless it is valid YAML. */
function valueIn(source: string): unknown {
  const document = parseDocument(source, { logLevel: 'silent' });
  try {
    return document.errors.length === 0 ? document.toJS() : undefined;
  } catch {
    return undefined;
  }
}

/** In YAML that is not valid, a description runs on to the next key that is known: its examples have lines such as "user: …". */
function entriesOf(lines: string[], knownKeys: string[]): Entry[] {
  const isValid = valueIn(lines.join('\n')) !== undefined;
  const entries: Entry[] = [{ key: '', lines: [] }];
  for (const [index, line] of lines.entries()) {
    const [head, written] = KEY.exec(line) ?? [];
    const known = knownKeys.find((key) => key.toLowerCase() === written?.toLowerCase());
    const last = entries.at(-1) as Entry;
    const isInProse = !isValid && last.key === 'description' && !/^\s*[|>]/.test(last.lines[0] ?? '');
    const said = last.lines.join('\n');
    const isInExample =
      said.lastIndexOf('<example>') > said.lastIndexOf('</example>') &&
      lines.slice(index).join().includes('</example>');
    const endsProse = known && !isInExample && !entries.some(({ key }) => key === known);
    if (head && written && (endsProse || !isInProse))
      entries.push({ key: known ?? written, lines: [line.slice(head.length)] });
    else last.lines.push(line);
  }
  return entries;
}

/** It keeps the number of lines, so that messages name the right one. */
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
  const refuse = (message: string) => new MusterError('invalid_input', `${path}:${start + 1}: ${message}`);
  if (!FENCE.test(lines[start] ?? ''))
    throw refuse('The file must begin with a line "---", followed by its "name" and "description".');
  const end = lines.findIndex((line, index) => index > start && FENCE.test(line));
  if (end < 0) throw refuse('This "---" is never closed. Add another such line after the last key.');
  const entries = entriesOf(lines.slice(start + 1, end), knownKeys).filter(({ lines }) => lines.length > 0);
  const source = '\n'.repeat(start + 1) + entries.map(asYaml).join('\n');
  return {
    fields: parseText(path, source, schema),
    body: lines
      .slice(end + 1)
      .join('\n')
      .trim(),
  };
}
