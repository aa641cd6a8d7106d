// What Muster says to people. A phrase is a code with values. It is stored as that, and put into a language where it is read.

import { z } from 'zod';
import { type Language, languages } from './language.ts';

declare const isVerbatim: unique symbol;
export type Verbatim = string & { readonly [isVerbatim]: true };

/** A plain string is neither of these, so a sentence in one language does not compile. */
export type Text = Phrase | Verbatim | '';

/** For words that are not Muster's: a person's, a model's or another program's. */
export const verbatim = (words: string) => words as Verbatim;

type Value = Phrase | string | number | null | undefined | readonly Value[];
type Values = Record<string, Value>;

const renderers = new Map<string, (values: Values, language: Language) => string>();

/** Set while `jsonIn` runs. */
let jsonLanguage: Language | undefined;

export class Phrase {
  /** As it was stored, for a version of Muster that does not know the code. */
  readonly #english: string;

  constructor(
    readonly code: string,
    readonly values: Values = {},
    english = '',
  ) {
    this.#english = english;
  }

  in(language: Language): string {
    return renderers.get(this.code)?.(this.values, language).trimEnd() ?? this.#english;
  }

  /** What a model or a log reads. */
  toString(): string {
    return this.in('en');
  }

  toJSON() {
    return jsonLanguage ? this.in(jsonLanguage) : { $phrase: this.code, values: this.values, english: this.in('en') };
  }
}

export function render(value: Value, language: Language): string {
  if (value instanceof Phrase) return value.in(language);
  if (Array.isArray(value)) return value.map((each) => render(each, language)).join(language === 'en' ? ', ' : '、');
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}

/** JSON in which each phrase is a string. */
export function jsonIn(language: Language, value: unknown, indent?: number): string {
  jsonLanguage = language;
  try {
    return JSON.stringify(value, null, indent);
  } finally {
    jsonLanguage = undefined;
  }
}

/** Reads JSON in which phrases were stored. */
export function parseStored(json: string) {
  if (!json.includes('{"$phrase":')) return JSON.parse(json);
  return JSON.parse(json, (_, value) =>
    typeof value?.$phrase === 'string' && typeof value.english === 'string' && value.values instanceof Object
      ? new Phrase(value.$phrase, value.values, value.english)
      : value,
  );
}

export const codeOf = (text: Text | null | undefined) => (text instanceof Phrase ? text.code : undefined);

/** Whether two texts have one code and the same values. */
export const isSameText = (a: Text | null | undefined, b: Text | null | undefined) => {
  const withoutWords = (key: string, value: unknown) => (key === 'english' ? undefined : value);
  return JSON.stringify(a ?? null, withoutWords) === JSON.stringify(b ?? null, withoutWords);
};

type NamesIn<Template> = Template extends `${string}{${infer Name}}${infer Rest}`
  ? (Name extends `${infer Count}:${string}` ? Count : Name) | NamesIn<Rest>
  : never;
type Maker<Template> = [NamesIn<Template>] extends [never]
  ? Phrase
  : (values: Record<NamesIn<Template>, Value>) => Phrase;

const PLACEHOLDER = /\{(\w+)(?::([^|}]*)\|([^}]*))?\}/g;

/**
 * Each folder's phrases, in English and Chinese. `{name}` is a value, and `{count:file|files}` chooses by one.
 * A stored phrase keeps its code and its values' names, so a phrase that needs other values needs another code.
 */
export function definePhrases<const Table extends Record<string, readonly [english: string, chinese: string]>>(
  folder: string,
  table: Table,
) {
  const makers = Object.entries(table).map(([name, templates]) => {
    const code = `${folder}.${name}`;
    renderers.set(code, (values, language) =>
      (templates[languages.indexOf(language)] as string).replaceAll(PLACEHOLDER, (_, key, one, other) =>
        one === undefined ? render(values[key], language) : values[key] === 1 ? one : other,
      ),
    );
    const hasValues = templates.join().search(PLACEHOLDER) >= 0;
    return [name, hasValues ? (values: Values) => new Phrase(code, values) : new Phrase(code)];
  });
  return Object.fromEntries(makers) as { [Name in keyof Table]: Maker<Table[Name][number]> };
}

renderers.set('joined', ({ parts, separator }, language) =>
  [parts]
    .flat()
    .map((part) => render(part, language))
    // Chinese has no space between sentences.
    .reduce(
      (all, part) => all + (separator === ' ' && /[。？：]$/.test(all) ? '' : render(separator, language)) + part,
      '',
    )
    .slice(render(separator, language).length),
);

const joinedBy =
  (separator: string) =>
  (...parts: (Text | false | null | undefined)[]): Text => {
    const given = parts.filter((part) => !!part) as Text[];
    return given.length > 1 ? new Phrase('joined', { parts: given, separator }) : (given[0] ?? '');
  };

export const sentences = joinedBy(' ');
export const lines = joinedBy('\n');
export const paragraphs = joinedBy('\n\n');

const LONGEST_TEXT = 600;

/** For a text that quotes what was given. It keeps both ends, since the remedy comes last. */
export function shortened(text: string, most = LONGEST_TEXT): string {
  if (text.length <= most) return text;
  return `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}`.replace(/[\ud800-\udbff]?…[\udc00-\udfff]?/g, '…');
}

renderers.set('shortened', ({ text, most }, language) => shortened(render(text, language), Number(render(most, 'en'))));

/** Shortens a text when it is read, in whichever language. */
export const atMost = (text: Text, most = LONGEST_TEXT): Text =>
  text instanceof Phrase ? new Phrase('shortened', { text, most }) : verbatim(shortened(text, most));

/** A string of the API that follows `Accept-Language`. */
export type Sentence = string & { readonly isSentence?: true };
export const Sentence = z.string() as z.ZodType<Sentence, string>;

/** A value of the API as the server holds it, with its sentences not yet in a language. */
export type Unrendered<Shown> = Shown extends string
  ? 'isSentence' extends keyof Shown
    ? Text
    : Shown
  : Shown extends Response
    ? Shown
    : Shown extends object
      ? { [Key in keyof Shown]: Unrendered<Shown[Key]> }
      : Shown;
