// Rewrites an MCP tool's schema in the small part of JSON Schema that every provider takes, since one tool that a provider
// refuses fails every request. What cannot be kept is said in the description. The server still checks the arguments.
import { createHash } from 'node:crypto';

type Schema = Record<string, unknown>;

const [DEEPEST, MOST_NODES, LONGEST_DESCRIPTION] = [10, 1000, 4000];
const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
/** Gemini refuses most formats, and OpenAI and llama.cpp many patterns. */
const TOLD = ['format', 'pattern', 'default', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf', 'uniqueItems'];
const BOUNDS: Record<string, string[]> = {
  string: ['minLength', 'maxLength'],
  number: ['minimum', 'maximum'],
  integer: ['minimum', 'maximum'],
  array: ['minItems', 'maxItems'],
};
/** Gemini wants a type everywhere. */
const SIMPLE = ['string', 'number', 'boolean', 'object'].map((type) => ({ type }));

const isObject = (value: unknown): value is Schema =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const objectIn = (value: unknown) => (isObject(value) ? value : {});
const listIn = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const branchesOf = (schema: Schema) => (schema.anyOf ? (schema.anyOf as Schema[]) : [schema]);

/** A schema that asks for what both do, as far as one can. */
function both(first: Schema, second: Schema): Schema {
  const merged = { ...first, ...second };
  if (first.properties) merged.properties = { ...objectIn(first.properties), ...objectIn(second.properties) };
  if (first.required) merged.required = [...listIn(first.required), ...listIn(second.required)];
  return merged;
}

function described(schema: Schema, ...notes: unknown[]): Schema {
  const [first = {}, ...others] = branchesOf(schema);
  const texts = [...notes, first.description].filter((text) => typeof text === 'string' && text);
  if (texts.length === 0) return schema;
  const told = { ...first, description: texts.join(' ').slice(0, LONGEST_DESCRIPTION) };
  // Vertex and Kimi allow nothing beside "anyOf".
  return schema.anyOf ? { anyOf: [told, ...others] } : told;
}

function oneOf(schemas: Schema[]): Schema {
  const distinct = [...new Map(schemas.flatMap(branchesOf).map((each) => [JSON.stringify(each), each])).values()];
  return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? { anyOf: SIMPLE });
}

function typesOf(schema: Schema, values: unknown[]): string[] {
  const named = [schema.type].flat().map((type) => String(type).toLowerCase());
  const implied = [
    ...(schema.properties ? ['object'] : []),
    ...(schema.items || schema.prefixItems ? ['array'] : []),
    ...values.map((value) => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value)),
  ];
  const types = TYPES.filter((type) => named.includes(type));
  return types.length > 0 ? types : [...new Set(implied)];
}

class Rewriter {
  #nodesLeft = MOST_NODES;

  constructor(
    private readonly root: Schema,
    private readonly deepest: number,
  ) {}

  /** A schema that is too large loses its deepest levels, and not its last arguments. */
  static rewrite(root: Schema, deepest = DEEPEST): Schema {
    const rewriter = new Rewriter(root, deepest);
    const whole = rewriter.#rewrite({ ...root, type: 'object' }, new Set(['#']), 0);
    return rewriter.#nodesLeft < 0 && deepest > 2 ? Rewriter.rewrite(root, deepest - 1) : whole;
  }

  #target(reference: string): unknown {
    const [start, ...steps] = reference.split('/');
    const keys = steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    return start === '#' ? keys.reduce<unknown>((node, key) => Object(node)[key], this.root) : undefined;
  }

  /** With no "$ref" or "allOf" at its top. `seen` gains the references that were followed. */
  #flat(given: unknown, seen: Set<string>): Schema {
    const { $ref, allOf, ...own } = objectIn(given);
    if (--this.#nodesLeft < 0) return { type: own.type ?? 'object' };
    const parts = [...listIn(allOf)];
    if (typeof $ref === 'string') {
      const target = this.#target($ref);
      parts.unshift(seen.has($ref) ? { type: objectIn(target).type ?? 'object' } : target);
      seen.add($ref);
    }
    return both(parts.map((part) => this.#flat(part, seen)).reduce(both, {}), own);
  }

  #rewrite(given: unknown, above: ReadonlySet<string>, depth: number): Schema {
    const seen = new Set(above);
    const { anyOf, oneOf: exactlyOne, description, ...schema } = this.#flat(given, seen);
    const choices = depth < this.deepest ? [...listIn(anyOf), ...listIn(exactlyOne)] : [];
    if (choices.length > 0)
      return described(
        oneOf(choices.map((choice) => this.#rewrite({ allOf: [schema, choice] }, seen, depth + 1))),
        description,
      );

    const values = 'const' in schema ? [schema.const] : listIn(schema.enum);
    const types = typesOf(schema, values);
    const typed = types.map((type) => this.#typed(type, schema, values, seen, depth));
    const anything = [...SIMPLE, { type: 'array', items: { anyOf: SIMPLE } }];
    const told = TOLD.filter((key) => schema[key] != null).map((key) => `(${key}: ${JSON.stringify(schema[key])})`);
    return described(oneOf(types.length > 0 ? typed : anything), description, ...told);
  }

  #typed(type: string, schema: Schema, values: unknown[], seen: Set<string>, depth: number): Schema {
    const bounds = (BOUNDS[type] ?? []).filter(
      (key) =>
        Number.isSafeInteger(schema[key]) && (type === 'number' || type === 'integer' || Number(schema[key]) >= 0),
    );
    const typed = { type, ...Object.fromEntries(bounds.map((key) => [key, schema[key]])) };
    const inner = (each: unknown) => this.#rewrite(each, seen, depth + 1);
    if (type === 'array') {
      const items = depth < this.deepest ? [...listIn(schema.prefixItems), schema.items].flat().filter(isObject) : [];
      return { ...typed, items: oneOf(items.map(inner)) };
    }
    if (type === 'object') {
      const given = depth < this.deepest ? Object.entries(objectIn(schema.properties)) : [];
      const properties = given.flatMap(([name, each]) =>
        each === false || this.#nodesLeft < 0 ? [] : [[name, inner(each)] as const],
      );
      const required = properties.map(([name]) => name).filter((name) => listIn(schema.required).includes(name));
      const { additionalProperties: others } = schema;
      return {
        ...typed,
        ...(properties.length > 0 && { properties: Object.fromEntries(properties) }),
        ...(required.length > 0 && { required }),
        ...(isObject(others) &&
          Object.keys(others).length > 0 &&
          depth < this.deepest && { additionalProperties: inner(others) }),
      };
    }
    const allowed = values.filter((value) => typeof value === (type === 'integer' ? 'number' : type));
    if (allowed.length === 0) return typed;
    // Gemini's lists of values hold only text that is not empty.
    return type === 'string' && !allowed.includes('')
      ? { ...typed, enum: [...new Set(allowed)] }
      : described(typed, `One of ${JSON.stringify(allowed)}.`);
  }
}

/** Anthropic's rule for the name of an argument. */
function argumentName(name: string): string {
  if (/^[\w.-]{1,64}$/.test(name)) return name;
  return `${name.replaceAll(/[^\w.-]/g, '_').slice(0, 57)}_${createHash('sha256').update(name).digest('hex').slice(0, 6)}`;
}

export interface PortableSchema {
  schema: Schema;
  /** What the tool's description must add. */
  note: string;
  /** Gives the arguments the names that the server knows. */
  restore(input: Record<string, unknown>): Record<string, unknown>;
}

export function portableSchema(given: Schema): PortableSchema {
  const whole = Rewriter.rewrite(given);
  // No provider takes a choice at the top, so the arguments of all its branches stand side by side.
  const branches = branchesOf(whole).filter(({ type }) => type === 'object');
  const names = [...new Set(branches.flatMap(({ properties }) => Object.keys(objectIn(properties))))];
  const schemaOf = (name: string) =>
    oneOf(
      branches.flatMap(({ properties }) =>
        Object.entries(objectIn(properties)).flatMap(([key, each]) => (key === name ? [each as Schema] : [])),
      ),
    );
  const needs = branches.map(({ required }) => listIn(required).map((name) => argumentName(String(name))));
  const required = names.map(argumentName).filter((name) => needs.every((some) => some.includes(name)));
  const sets = [...new Set(needs.map((some) => `{${some.join(', ')}}`))];
  const originals = new Map(names.map((name) => [argumentName(name), name]));
  return {
    schema: {
      type: 'object',
      properties: Object.fromEntries(names.map((name) => [argumentName(name), schemaOf(name)])),
      ...(required.length > 0 && { required }),
    },
    note:
      sets.length > 1 ? `Give one of these sets of arguments: ${sets.join(' or ')}.`.slice(0, LONGEST_DESCRIPTION) : '',
    restore: (input) =>
      Object.fromEntries(Object.entries(input).map(([name, value]) => [originals.get(name) ?? name, value])),
  };
}
