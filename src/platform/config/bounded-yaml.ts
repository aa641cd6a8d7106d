// Reads YAML in a time that grows with its size alone. The library's own checks of keys and aliases take the square of it.

import {
  type Document,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  Lexer,
  type LineCounter,
  type Node,
  parseDocument,
  visit,
  YAMLParseError,
} from 'yaml';
import { WordedError } from '../../contract/errors.ts';
import {
  DEEPEST_NESTING,
  MAX_INPUT_BYTES,
  MAX_INPUT_MEGABYTES,
  MOST_VALUES,
  TOO_DEEP,
  TOO_MANY_VALUES,
} from '../../contract/limits.ts';
import type { Text } from '../../contract/text.ts';
import { say } from './phrases.ts';

const OPTIONS = { prettyErrors: false, merge: true, uniqueKeys: false, logLevel: 'error' } as const;
const SAMPLE_CHARACTERS = 50_000;

/** The message names the limit or the mistake, and its remedy. */
export class Refusal extends WordedError {
  constructor(
    readonly offset: number,
    message: Text,
  ) {
    super(message);
  }
}

export class DuplicateKey extends YAMLParseError {
  constructor(
    at: number,
    readonly words: Text,
  ) {
    super([at, at], 'DUPLICATE_KEY', String(words));
  }
}

export const startOf = (node: unknown) => (isNode(node) && node.range?.[0]) || 0;

/** The parser needs most of a kilobyte for each value, so they are counted before it starts. */
function refuseIfTooMany(source: string): void {
  if (source.length < MOST_VALUES) return;
  let [commas, lines, tokens] = [0, 0, 0];
  for (const token of new Lexer().lex(source)) {
    if (token === ',') commas++;
    if (token === '\n') lines++;
    if (Math.max(commas, lines / 2, ++tokens / 10) > MOST_VALUES) throw new Refusal(0, TOO_MANY_VALUES);
  }
}

/** Mistakes of syntax are in the document's `errors`. */
export function parseYaml(source: string, lineCounter?: LineCounter): Document {
  // A large file of some other kind has a mistake on every line. One in the sample's second half may be due to the cut.
  const sample = source.slice(0, SAMPLE_CHARACTERS);
  const isWrongEarly =
    sample !== source && parseDocument(sample, OPTIONS).errors.some(({ pos }) => pos[1] < sample.length / 2);
  if (!isWrongEarly) refuseIfTooMany(source);
  const document = parseDocument(isWrongEarly ? sample : source, { ...OPTIONS, lineCounter });
  const [fault] = document.errors;
  if (fault?.code === 'RESOURCE_EXHAUSTION') throw new Refusal(fault.pos[0], TOO_DEEP);
  if (fault) return document;
  visit(document, {
    Collection(_, node, path) {
      if (path.filter(isCollection).length >= DEEPEST_NESTING) throw new Refusal(startOf(node), TOO_DEEP);
      const keys = new Set<unknown>();
      for (const item of node.items) {
        if (!isPair(item) || !isScalar(item.key)) continue;
        const at = startOf(item.key);
        if (keys.has(item.key.value) && document.errors.length === 0)
          document.errors.push(new DuplicateKey(at, say.givenTwice({ key: String(item.key.value) })));
        keys.add(item.key.value);
      }
    },
  });
  return document;
}

interface Size {
  values: number;
  characters: number;
  depth: number;
}

/** Puts in each alias's place the node that it stands for, unless the document would then be past a limit. */
export function expandAliases(document: Document): void {
  /** An anchor that is still being read has no size. */
  const anchors = new Map<string, { node: Node; size?: Size }>();
  const total = { values: 0, characters: 0 };

  function anchorOf(name: string, offset: number): [Node, number] {
    const { node, size } = anchors.get(name) ?? {};
    if (!node) throw new Refusal(offset, say.noAnchor({ name }));
    if (!size) throw new Refusal(offset, TOO_DEEP);
    total.values += size.values;
    total.characters += size.characters;
    if (total.characters > MAX_INPUT_BYTES)
      throw new Refusal(offset, say.aliasesTooLarge({ most: MAX_INPUT_MEGABYTES }));
    if (total.values > MOST_VALUES) throw new Refusal(offset, say.aliasesTooMany({ most: MOST_VALUES }));
    return [node, size.depth];
  }

  /** Returns what takes the node's place, and how deep that goes. */
  function expand(node: unknown): [unknown, number] {
    if (isAlias(node)) return anchorOf(node.source, startOf(node));
    if (isPair(node)) {
      const [[key, keyDepth], [value, depth]] = [expand(node.key), expand(node.value)];
      if (isScalar(key)) total.values--;
      return [Object.assign(node, { key, value }), Math.max(keyDepth, depth)];
    }
    if (!isNode(node)) return [node, 0];
    const [anchor, before] = [{ node } as { node: Node; size?: Size }, { ...total }];
    if (node.anchor) anchors.set(node.anchor, anchor);
    let depth = 0;
    total.values++;
    if (isScalar(node)) total.characters += node.source?.length ?? String(node.value).length;
    if (isCollection(node)) {
      const items = (node.items as unknown[]).map(expand);
      node.items = items.map(([item]) => item);
      depth = 1 + items.reduce((deepest, [, each]) => Math.max(deepest, each), 0);
      if (depth > DEEPEST_NESTING) throw new Refusal(startOf(node), TOO_DEEP);
    }
    anchor.size = { values: total.values - before.values, characters: total.characters - before.characters, depth };
    return [node, depth];
  }

  expand(document.contents);
}
