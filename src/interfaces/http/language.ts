import type { Context } from 'hono';
import { accepts } from 'hono/accepts';
import { type Language, languageOf } from '../../contract/language.ts';

/** The language of ours that `Accept-Language` likes best. */
export function languageAskedBy(context: Context): Language {
  const tag = accepts(context, {
    header: 'Accept-Language',
    supports: [],
    default: 'en',
    match: (asked) =>
      asked.toSorted((a, b) => b.q - a.q).find(({ type, q }) => q > 0 && /^(en|zh)\b/i.test(type))?.type ?? 'en',
  });
  return languageOf(tag);
}
