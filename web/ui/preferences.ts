import type { Language } from '../../src/contract/language.ts';
import { render, type Text } from '../../src/contract/text.ts';
import type { Words } from '../../src/contract/words.ts';

// What this browser remembers: the language and the theme. Each follows the browser until one is chosen.
type Preference = 'language' | 'theme' | 'notifications';

export const preference = (name: Preference) => localStorage.getItem(`muster.${name}`) ?? '';

const spoken = navigator.languages.find((tag) => /^(en|zh)\b/i.test(tag)) ?? 'en';
const isChinese = /^zh/i.test(preference('language') || spoken);

export const language: Language = isChinese ? 'zh-CN' : 'en';
export const locale = isChinese ? 'zh-CN' : /^en/i.test(spoken) ? spoken : 'en';

/** Every text is written in both languages where it is used, so neither can be missing or out of date. */
export const t = (english: string, chinese: string) => (isChinese ? chinese : english);

export function applyPreferences(): void {
  document.documentElement.lang = locale;
  document.documentElement.style.colorScheme = preference('theme');
}

export function prefer(name: Preference, value: string): void {
  localStorage.setItem(`muster.${name}`, value);
  if (name === 'language') location.reload();
  else applyPreferences();
}

/** For a text that is put together in the browser. The server's own come in the language already. */
export const shown = (text: Text | string) => render(text, language);

export const inLanguage = <Key extends string>(table: Record<Key, Words>) =>
  Object.fromEntries(Object.entries<Words>(table).map(([key, words]) => [key, t(...words)])) as Record<Key, string>;
