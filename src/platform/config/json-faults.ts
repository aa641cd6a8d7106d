// A JSON file is read as YAML, which takes more and knows its lines. One that is broken is explained as JSON.

import { problemOf } from '../../contract/errors.ts';
import { Refusal } from './bounded-yaml.ts';
import { say } from './phrases.ts';

export const isJsonFile = (path: string) => /\.json$/i.test(path);

/** `near` is where YAML gave up, for the mistakes to which V8 gives no position. */
export function jsonFault(source: string, near: number): Refusal | undefined {
  const said = /^\s*[[{]/.test(source) && problemOf(() => JSON.parse(source.trimEnd()))?.toString();
  if (!said) return undefined;
  const end = source.trimEnd().length;
  const position = Number(/ at position (\d+)/.exec(said)?.[1] ?? (said.includes('end of JSON') ? end : near));
  if (position >= end) return new Refusal(end, say.jsonCutShort);
  // V8 quotes the text around an unexpected token, and that may be a key.
  const cause = said.replace(/( in JSON)? at position .*|, (\.\.\.)?".*/s, '');
  return new Refusal(position, say.invalidJson({ cause }));
}
