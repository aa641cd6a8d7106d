// Reads a YAML or JSON file that a person wrote, and reports each problem with its file and line.
import { readFileSync, statSync } from 'node:fs';
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  parseDocument,
  Scalar,
  stringify,
  visit,
} from 'yaml';
import type { z } from 'zod';
import { MusterError, messageOf } from '../../contract/errors.ts';
import { check, describeProblem } from '../../contract/input.ts';
import { DEEPEST_NESTING, isTooDeep, MAX_INPUT_MEGABYTES, MOST_ALIASES, TOO_DEEP } from '../../contract/limits.ts';
import { concise } from '../../contract/plan.ts';

const SHOWN_PROBLEMS = 20;

/** Keys whose values are text even when they look like numbers, so that `key: 1.10` stays "1.10". */
const TEXT_KEYS = new Set<unknown>([
  ...['name', 'key', 'title', 'description', 'after', 'skills'],
  ...['id', 'label', 'options', 'default', 'role', 'role_id', 'title_template', 'description_template'],
]);
const PROSE_KEY = /^(label|(title|description)(_template)?)$/;

const syntaxRemedies: Record<string, string> = {
  BLOCK_AS_IMPLICIT_KEY: 'If the value holds ": ", put it in quotes; otherwise check the indentation.',
  DUPLICATE_KEY: 'Remove the duplicate key.',
  MULTIPLE_DOCS: 'Keep one document in the file.',
  TAB_AS_INDENT: 'Indent with spaces.',
};

const FOREIGN_COMMENT = 'Comments of this kind are not allowed here. Remove it, or start it with #.';

/** What comes along when a file is pasted from a chat or a web page, and which YAML's own errors do not name. */
const pastedIn: [RegExp, string][] = [
  [/^\s*```/, 'This line is a Markdown code fence. Remove it, and the closing one.'],
  [/^\s*\/[/*]/, FOREIGN_COMMENT],
  [/^ *[\u00a0\u3000]|:[\u00a0\u3000]/, 'This line has a no-break or full-width space. Type a plain space instead.'],
  [/^[\s-]*\w+：/, 'This line has a full-width colon after its key. Type ":" and a space instead.'],
  [/(:|^\s*-)\s+\{[\p{L}\p{N}_-]+\}/u, 'A value that starts with "{" must be in quotes.'],
];

export function readText(path: string): string {
  try {
    if (statSync(path).size > MAX_INPUT_MEGABYTES * 1024 * 1024)
      throw new Error(`A file can be at most ${MAX_INPUT_MEGABYTES} MB. Split it up.`);
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const causes: Record<string, string> = {
      ENOENT: 'There is no such file. Check the path.',
      EISDIR: 'This is a folder. Give the path of a file.',
      ERR_ENCODING_INVALID_ENCODED_DATA: 'The file is not UTF-8 text. Save it as UTF-8.',
    };
    const cause = causes[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new MusterError('invalid_input', `${path}: ${cause}`);
  }
}

function readAsTyped(document: Document): void {
  visit(document, {
    // To YAML a bare {name} is a key with no value.
    Map(_, { flow, items: [first, ...others], range }) {
      if (!flow || !first || first.value !== null || others.length > 0) return undefined;
      return Object.assign(new Scalar(`{${first.key}}`), { range });
    },
    Pair(_, { key, value }) {
      if (isScalar(key) && typeof key.value === 'number') key.value = key.source;
      if (isScalar(value) && value.value === null) return visit.REMOVE;
      if (!isScalar(key) || !TEXT_KEYS.has(key.value)) return undefined;
      for (const node of isCollection(value) ? value.items : [value]) {
        if (isScalar(node) && typeof node.value !== 'string') node.value = node.source;
      }
      return undefined;
    },
  });
}

/** Where the deepest part of the path that exists begins. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  for (let depth = path.length; depth > 0; depth--) {
    const parent = document.getIn(path.slice(0, depth - 1), true);
    const step = path[depth - 1];
    const node = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === step)?.key
      : isCollection(parent) && parent.get(step, true);
    if (isNode(node) && node.range) return node.range[0];
  }
  return document.contents?.range?.[0] ?? 0;
}

export function readDocument<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> {
  return parseText(path, readText(path), schema);
}

/** `path` only names the text in messages. */
export function parseText<Schema extends z.ZodType>(path: string, text: string, schema: Schema): z.output<Schema> {
  const lineCounter = new LineCounter();
  const source = text.replaceAll(/\r\n?/g, '\n');
  const document = parseDocument(source, { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' });
  const refuse = (problems: { offset: number; message: string }[]) => {
    const lines = problems
      .sort((a, b) => a.offset - b.offset)
      .slice(0, SHOWN_PROBLEMS)
      .map(({ offset, message }) => `${path}:${lineCounter.linePos(offset).line}: ${message}`);
    if (problems.length > SHOWN_PROBLEMS) lines.push(`…and ${problems.length - SHOWN_PROBLEMS} more.`);
    return new MusterError('invalid_input', lines.join('\n'));
  };

  // An unknown tag is only a warning to YAML, but it would turn the check `! grep x` into `grep x`.
  const [fault] = [...document.errors, ...document.warnings];
  if (fault?.code === 'RESOURCE_EXHAUSTION') throw refuse([{ offset: fault.pos[0], message: TOO_DEEP }]);
  if (fault) {
    const line = source.split('\n')[lineCounter.linePos(fault.pos[0]).line - 1] ?? '';
    const pasted = pastedIn.find(([pattern]) => pattern.test(line));
    if (pasted) throw refuse([{ offset: fault.pos[0], message: pasted[1] }]);
    const remedy = syntaxRemedies[fault.code] ?? 'Check the quotes, brackets and indentation there.';
    const cause = fault.code === 'MULTIPLE_DOCS' ? 'A second document starts here' : fault.message.replace(/\.$/, '');
    throw refuse([{ offset: fault.pos[0], message: `${cause}. ${remedy}` }]);
  }
  visit(document, {
    Collection(_, { range }, path) {
      if (path.filter(isCollection).length >= DEEPEST_NESTING)
        throw refuse([{ offset: range?.[0] ?? 0, message: TOO_DEEP }]);
    },
    Pair(_, { key, value }) {
      const isProse = isScalar(key) && PROSE_KEY.test(String(key.value));
      if (!isProse || !isScalar(value) || value.type !== 'PLAIN' || !/^\S/.test(value.comment ?? '')) return;
      const message = `YAML reads "#${value.comment}" as a comment and drops it. Put the whole value in quotes.`;
      throw refuse([{ offset: value.range?.[1] ?? 0, message }]);
    },
    Scalar(place, { tag, range, type, source = '' }) {
      // YAML would take such a comment, and the key after it, for a piece of text.
      const hasComment = type === 'PLAIN' && (place === 'key' || /\.json$/i.test(path)) && /(^|\s)\/[/*]/.test(source);
      if (hasComment) throw refuse([{ offset: range?.[0] ?? 0, message: FOREIGN_COMMENT }]);
      if (tag !== '!') return;
      throw refuse([{ offset: range?.[0] ?? 0, message: 'YAML drops a leading "!". Put the whole value in quotes.' }]);
    },
  });
  readAsTyped(document);

  let data: unknown;
  try {
    data = document.toJS({ maxAliasCount: MOST_ALIASES }) ?? {};
  } catch (error) {
    if (/Excessive alias/.test(messageOf(error)))
      throw new MusterError(
        'invalid_input',
        `${path}: An anchor can stand for at most ${MOST_ALIASES} copies, counting aliases within aliases. Use fewer.`,
      );
    throw new MusterError('invalid_input', `${path}: ${messageOf(error)}. Put a value that starts with "*" in quotes.`);
  }
  // An alias can lead back to its own anchor.
  if (isTooDeep(data)) throw refuse([{ offset: 0, message: TOO_DEEP }]);
  const checked = check(schema, data);
  if (!checked.problems) return checked.value;
  throw refuse(
    checked.problems.map((problem) => ({
      offset: offsetOf(document, problem.path),
      message: describeProblem(problem),
    })),
  );
}

/** For a plan or a template that a person will edit. */
export const yamlOf = (value: object) => stringify(concise(value), { lineWidth: 0, aliasDuplicateObjects: false });
