// A template's words in another language are in a file beside it, such as zh-CN.json, with the original words as keys.

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { z } from 'zod';
import type { Language } from '../../contract/language.ts';
import { readDocument } from '../../platform/config/document.ts';
import type { TemplateFile } from './template-file.ts';

/** What a person reads. A seed's description is for its agent, and stays as it is. */
const SHOWN = ['label', 'description', 'options', 'default', 'title_template'];

/** Returns the function that translates. What the file lacks stays as it is. */
export function translatorFor(path: string, language: Language): (text: string) => string {
  const file = join(dirname(path), `${language}.json`);
  const words = new Map(Object.entries(existsSync(file) ? readDocument(file, z.record(z.string(), z.string())) : {}));
  return (text) => words.get(text) ?? text;
}

export function translated(template: TemplateFile, translate: (text: string) => string): TemplateFile {
  return JSON.parse(JSON.stringify(template), (key, value) =>
    !SHOWN.includes(key) ? value : Array.isArray(value) ? value.map(translate) : translate(value),
  );
}
