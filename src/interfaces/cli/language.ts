// The command line speaks the language of the locale. It loads little, since --help needs it.
import { languageOfEnv } from '../../contract/language.ts';
import type { Text, Verbatim } from '../../contract/text.ts';

export let language = languageOfEnv(process.env);

/** For `muster mcp`, whose reader is a model. */
export function speakEnglish(): void {
  language = 'en';
}

/** The command line stores none of its own texts, so each is written in both languages where it is used. */
export const t = (english: string, chinese: string) => (language === 'en' ? english : chinese) as Verbatim;

/** For a text that did not come through the API, which would have put it into the language. */
export const shown = (text: Text | string): string => (typeof text === 'string' ? text : text.in(language));

export const colon = () => t(': ', '：');
export const comma = () => t(', ', '，');
export const inBrackets = (text: string) => t(` (${text})`, `（${text}）`);
