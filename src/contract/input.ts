// Building blocks for schemas of what people type, and the wording of their errors.
import { distance } from 'fastest-levenshtein';
import { z } from 'zod';
import { MusterError } from './errors.ts';
import { excessIn } from './limits.ts';

export interface Problem {
  path: PropertyKey[];
  message: string;
  /** It only says how many more there are. */
  isCount?: boolean;
}

const SHOWN_PROBLEMS = 20;
const FULLY_CHECKED_VALUES = 20_000;
const LONGEST_MESSAGE = 600;
const LONGEST_KEY = 100;

/** For a text that quotes what was given. It keeps both ends, since the remedy comes last. */
export function shortened(text: string, most = LONGEST_MESSAGE): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}`.replace(/[\ud800-\udbff]?…[\udc00-\udfff]?/g, '…');
}

/** However large the input, the error is short. */
function fewOf(problems: Problem[]): Problem[] {
  const shown = problems.slice(0, SHOWN_PROBLEMS).map(({ path, message }) => ({
    path: path.map((key) => (typeof key === 'string' ? shortened(key, LONGEST_KEY) : key)),
    message: shortened(message),
  }));
  const more = problems.length - shown.length;
  if (more === 0) return shown;
  return [
    ...shown,
    problems[SHOWN_PROBLEMS]?.isCount
      ? problems[SHOWN_PROBLEMS]
      : { path: [], message: `…and ${more} more.`, isCount: true },
  ];
}

/** The candidate that `word` most likely meant, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const typed = word.toLowerCase();
  let best: string | undefined;
  let bestDistance = Math.min(typed.length, Math.max(2, Math.floor(typed.length / 3)) + 1);
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    const related = typed.length > 2 && known.length > 2 && (known.includes(typed) || typed.includes(known));
    const isFar = Math.abs(typed.length - known.length) >= bestDistance || typed.length > LONGEST_MESSAGE;
    const away = Math.min(isFar ? Infinity : distance(typed, known), related ? 2 : Infinity);
    if (away < bestDistance) [best, bestDistance] = [candidate, away];
  }
  return best;
}

export function suggest(word: string, candidates: string[]): string {
  const match = nearest(word, candidates);
  if (match) return `Did you mean "${match}"?`;
  if (candidates.length === 0) return '';
  return `Choose from: ${candidates.slice(0, 20).join(', ')}${candidates.length > 20 ? ', …' : ''}.`;
}

/** An object that refuses unknown keys by name. `hints` explains keys that people borrow from other tools. */
export function fields<Shape extends z.ZodRawShape>(shape: Shape, hints: Record<string, string> = {}) {
  const hintFor = new Map(Object.entries(hints));
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'invalid_type' && Array.isArray(issue.input)
        ? `Expected keys with values, found a list. The keys here are: ${Object.keys(shape).join(', ')}.`
        : issue.code === 'unrecognized_keys'
          ? issue.keys
              .slice(0, SHOWN_PROBLEMS)
              .map((key) => `Unknown key "${key}". ${hintFor.get(key) ?? suggest(key, Object.keys(shape))}`)
              .join('\n')
          : undefined,
  });
}

/** One of a fixed set of words, in any letter case. */
export function choice<const Words extends readonly [string, ...string[]]>(words: Words) {
  return z.preprocess(
    (value) => (typeof value === 'string' ? value.trim().toLowerCase() : value),
    z.enum(words, {
      error: ({ input }) =>
        `${input === undefined ? 'This is required' : `${JSON.stringify(input)} is not allowed`}. Choose from: ${words.join(', ')}.`,
    }),
  );
}

type JsonSchema = z.core.JSONSchema.BaseSchema;
export const shortForms = new WeakMap<object, (long: JsonSchema) => JsonSchema>();

/** Notes what else the schema takes, which JSON Schema cannot tell from its preprocessing. */
export function alsoTaking<Schema extends z.ZodType>(schema: Schema, short: (long: JsonSchema) => JsonSchema): Schema {
  shortForms.set(schema, short);
  return schema;
}

/** A list, where one item alone means a list of one. */
export function listOf<Item extends z.ZodType>(item: Item) {
  return alsoTaking(
    z.preprocess((value) => (Array.isArray(value) ? value : [value]), z.array(item)),
    ({ items }) => items as JsonSchema,
  );
}

/** Text that may look like a number or a boolean, as in `key: 1` or `run: true`. */
export function text(schema: z.ZodString = z.string()) {
  const loose = z.preprocess(
    (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
    schema.refine((value) => !value.includes('\0'), 'This cannot hold a NUL character. Remove it.'),
  );
  return alsoTaking(loose, () => ({ anyOf: [{ type: 'number' }, { type: 'boolean' }] }));
}

const kinds: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'keys with values',
  record: 'keys with values',
};

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type': {
      const expected = kinds[issue.expected] ?? issue.expected;
      if (issue.input === undefined) return `This is required (${expected}).`;
      return `Expected ${expected}, found ${JSON.stringify(issue.input).slice(0, 80)}.`;
    }
    case 'too_small':
      if (issue.origin === 'string' || issue.origin === 'array') return 'This cannot be empty.';
      return `This must be ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}.`;
    case 'too_big':
      return `This can be at most ${issue.maximum}${{ string: ' characters', array: ' items' }[issue.origin as string] ?? ''}.`;
    case 'invalid_key':
      return issue.issues[0]?.message;
    default:
      return undefined;
  }
}

export type Checked<Value> = { value: Value; problems?: undefined } | { problems: Problem[] };

export function check<Schema extends z.ZodType>(schema: Schema, input: unknown): Checked<z.output<Schema>> {
  // Every problem of a large input would fill the memory, so only its first are looked for.
  const context: z.core.ParseContextInternal<z.core.$ZodIssue> = {
    error: plainMessage,
    abortEarly: !!excessIn(input, FULLY_CHECKED_VALUES),
  };
  const result = schema.safeParse(input, context);
  if (result.success) return { value: result.data };
  const problems = result.error.issues.flatMap((issue): Problem[] => {
    if (issue.code !== 'unrecognized_keys') return [issue];
    const messages = issue.message.split(/\n(?=Unknown key)/);
    return issue.keys.map((key, index) => ({ path: [...issue.path, key], message: messages[index] ?? issue.message }));
  });
  return { problems: fewOf(problems) };
}

function pathText(path: PropertyKey[]): string {
  const isFlag = String(path[0]).startsWith('--');
  return typeof path[0] === 'string' && (path.length === 1 || isFlag) ? path[0] : z.core.toDotPath(path);
}

export function describeProblem({ path, message }: Problem): string {
  return path.length > 0 ? `${pathText(path)}: ${message}` : message;
}

export function invalidInput(all: Problem[]): MusterError {
  const problems = fewOf(all);
  return new MusterError('invalid_input', problems.map(describeProblem).join('\n'), {
    fields: Object.fromEntries(
      problems.flatMap(({ path, message, isCount }) => (isCount ? [] : [[pathText(path), message]])),
    ),
  });
}

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const checked = check(schema, input);
  if (checked.problems) throw invalidInput(checked.problems);
  return checked.value;
}

export const ModelName = z
  .string()
  .trim()
  .regex(/^[^/\s]+\/\S+$/, 'Write a model as provider/id, such as anthropic/claude-sonnet-5-5.');

type Change<Field> = z.ZodOptional<z.ZodNullable<Field extends z.ZodDefault<infer Bare> ? Bare : Field & z.ZodType>>;

/** Each field without its default: absent leaves it as it is, and null removes it. */
export function changesTo<Shape extends Record<string, z.ZodType>>(shape: Shape) {
  const bare = (field: z.ZodType) => (field instanceof z.ZodDefault ? (field.unwrap() as z.ZodType) : field);
  const entries = Object.entries(shape).map(([name, field]) => [name, bare(field).nullish()]);
  return Object.fromEntries(entries) as { [Name in keyof Shape]: Change<Shape[Name]> };
}

export const VariableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'Give the name of an environment variable, such as MY_KEY, and not its value.');

export const HostPath = z.string().regex(/^(\/|~\/)/, 'Give an absolute path, or one that starts with ~/.');

export const FallbackModels = listOf(ModelName).refine((names) => names.length <= 5, 'Name at most 5 fallback models.');
