// Reads a YAML or JSON file that a person wrote, and reports each problem with its file and line.

import { readFileSync, statSync } from 'node:fs';
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  Scalar,
  stringify,
  visit,
  type YAMLError,
} from 'yaml';
import type { z } from 'zod';
import { MusterError, WordedError, wordsOf } from '../../contract/errors.ts';
import { check, describeProblem, located } from '../../contract/input.ts';
import { excessIn, MAX_INPUT_BYTES, MAX_INPUT_MEGABYTES } from '../../contract/limits.ts';
import { concise } from '../../contract/plan.ts';
import { atMost, lines, type Text } from '../../contract/text.ts';
import { DuplicateKey, expandAliases, parseYaml, Refusal, startOf } from './bounded-yaml.ts';
import { isJsonFile, jsonFault } from './json-faults.ts';
import { say } from './phrases.ts';

/** Keys whose values are text even when they look like numbers, so that `key: 1.10` stays "1.10". */
const TEXT_KEYS = new Set<unknown>([
  ...['name', 'key', 'title', 'description', 'after', 'skills'],
  ...['id', 'label', 'options', 'default', 'role', 'role_id', 'title_template', 'description_template'],
]);
const PROSE_KEY = /^(label|(title|description)(_template)?)$/;

const syntaxRemedies: Record<string, Text> = {
  BLOCK_AS_IMPLICIT_KEY: say.quoteOrIndent,
  DUPLICATE_KEY: say.removeDuplicate,
  MULTIPLE_DOCS: say.oneDocument,
  TAB_AS_INDENT: say.indentWithSpaces,
};

/** What comes along when a file is pasted from a chat or a web page, and which YAML's own errors do not name. */
const pastedIn: [RegExp, Text][] = [
  [/^\s*```/, say.codeFence],
  [/^\s*\/[/*]/, say.foreignComment],
  [/^ *[\u00a0\u3000]|:[\u00a0\u3000]/, say.oddSpace],
  [/^[\s-]*\w+：/, say.fullWidthColon],
  [/，\s*"?\w+"?:/, say.fullWidthComma],
  [/(:|^\s*-)\s+\{[\p{L}\p{N}_-]+\}/u, say.bareBrace],
];

export function readText(path: string): string {
  try {
    if (statSync(path).size > MAX_INPUT_BYTES) throw new WordedError(say.fileTooLarge({ most: MAX_INPUT_MEGABYTES }));
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    const causes: Record<string, Text> = {
      ENOENT: say.noFile,
      EISDIR: say.isFolder,
      ERR_ENCODING_INVALID_ENCODED_DATA: say.notUtf8,
    };
    const cause = causes[(error as NodeJS.ErrnoException).code ?? ''] ?? wordsOf(error);
    throw new MusterError('invalid_input', located(path, cause));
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

function syntaxFault(path: string, source: string, fault: YAMLError, line: string): Refusal {
  const [at] = fault.pos;
  const pasted = pastedIn.find(([pattern]) => pattern.test(line))?.[1];
  const isJson = isJsonFile(path);
  if (pasted && !(isJson && pasted === say.bareBrace))
    return new Refusal(at, isJson && pasted === say.foreignComment ? say.jsonComment : pasted);
  const remedy = syntaxRemedies[fault.code] ?? say.checkSyntax;
  const cause =
    fault.code === 'MULTIPLE_DOCS'
      ? say.secondDocument
      : fault instanceof DuplicateKey
        ? fault.words
        : say.notYaml({ detail: fault.message.replace(/\.$/, '') });
  const asJson = isJson && fault.code !== 'DUPLICATE_KEY' ? jsonFault(source, at) : undefined;
  return asJson ?? new Refusal(at, say.causeAndRemedy({ cause, remedy }));
}

/** What is valid YAML, and is not what the person meant. */
function refuseMisreadings(path: string, source: string, document: Document): void {
  const isJson = isJsonFile(path);
  visit(document, {
    Pair(_, { key, value }) {
      const isProse = isScalar(key) && PROSE_KEY.test(String(key.value));
      if (!isProse || !isScalar(value) || value.type !== 'PLAIN' || !/^\S/.test(value.comment ?? '')) return;
      const message = say.droppedComment({ comment: value.comment });
      throw new Refusal(value.range?.[1] ?? 0, message);
    },
    Scalar(place, node) {
      // YAML would take such a comment, and the key after it, for a piece of text.
      if (node.type === 'PLAIN' && (place === 'key' || isJson) && /(^|\s)\/[/*]/.test(node.source ?? ''))
        throw new Refusal(startOf(node), isJson ? say.jsonComment : say.foreignComment);
      // YAML would also take a number, and a key that follows it with no comma, for one piece of text.
      const fault =
        isJson && node.type === 'PLAIN' && /\s"[^"]*":/.test(node.source ?? '') && jsonFault(source, startOf(node));
      if (fault) throw fault;
      if (node.tag === '!') throw new Refusal(startOf(node), say.droppedBang);
    },
  });
}

function read(path: string, source: string, lineCounter: LineCounter): { document: Document; data: unknown } {
  const document = parseYaml(source, lineCounter);
  // An unknown tag is only a warning to YAML, but it would turn the check `! grep x` into `grep x`.
  const fault = document.errors[0] ?? document.warnings[0];
  if (fault) {
    const { line } = lineCounter.linePos(fault.pos[0]);
    const start = lineCounter.lineStarts[line - 1] ?? 0;
    throw syntaxFault(path, source, fault, source.slice(start, start + 1000).split('\n')[0] ?? '');
  }
  refuseMisreadings(path, source, document);
  readAsTyped(document);
  expandAliases(document);
  const data = document.toJS() ?? {};
  const excess = excessIn(data);
  if (excess) throw new Refusal(0, excess);
  return { document, data };
}

/** Parses once, and returns the function that holds the content against a schema. `path` only names the text in messages. */
export function openText(path: string, text: string) {
  const lineCounter = new LineCounter();
  const lineAt = (offset: number) => `${path}:${Math.max(1, lineCounter.linePos(offset).line)}`;
  let content: ReturnType<typeof read>;
  try {
    content = read(path, text.replaceAll(/\r\n?/g, '\n'), lineCounter);
  } catch (error) {
    const place = error instanceof Refusal ? lineAt(error.offset) : path;
    throw new MusterError('invalid_input', located(place, atMost(wordsOf(error))));
  }
  return <Schema extends z.ZodType>(schema: Schema): z.output<Schema> => {
    const checked = check(schema, content.data);
    if (!checked.problems) return checked.value;
    const texts = checked.problems
      .map((problem) => ({ problem, offset: problem.isCount ? Infinity : offsetOf(content.document, problem.path) }))
      .sort((a, b) => a.offset - b.offset)
      .map(({ problem, offset }) =>
        problem.isCount ? problem.message : located(lineAt(offset), describeProblem(problem)),
      );
    throw new MusterError('invalid_input', lines(...texts));
  };
}

export function parseText<Schema extends z.ZodType>(path: string, text: string, schema: Schema): z.output<Schema> {
  return openText(path, text)(schema);
}

/** For a plan or a template that a person will edit. */
export const yamlOf = (value: object) => stringify(concise(value), { lineWidth: 0, aliasDuplicateObjects: false });
