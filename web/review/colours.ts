import { type HunkData, type HunkTokens, tokenize } from 'react-diff-view';
import { refractor } from 'refractor';
import jsx from 'refractor/jsx';
import toml from 'refractor/toml';
import tsx from 'refractor/tsx';

for (const language of [jsx, tsx, toml]) refractor.register(language);

/** Colouring more than this would hold up the page. */
const [MOST_CHARACTERS, LONGEST_LINE] = [100_000, 1000];

/** Endings that are not themselves a name of their language. */
const languages = new Map(
  Object.entries({
    mjs: 'js',
    cjs: 'js',
    mts: 'ts',
    cts: 'ts',
    rs: 'rust',
    h: 'c',
    cc: 'cpp',
    hpp: 'cpp',
    pl: 'perl',
    zsh: 'bash',
    vue: 'html',
    htm: 'html',
  }),
);

/** react-diff-view expects the list of nodes that refractor 3 returned. */
const highlighter = {
  highlight: (text: string, language: string) => refractor.highlight(text, language).children,
} as never;

export function coloursOf(path: string, hunks: HunkData[]): HunkTokens | undefined {
  const ending = path.split(/[./]/).at(-1)?.toLowerCase() ?? '';
  const language = languages.get(ending) ?? ending;
  const lengths = hunks.flatMap(({ changes }) => changes.map(({ content }) => content.length));
  const isTooLong =
    lengths.some((length) => length > LONGEST_LINE) ||
    lengths.reduce((sum, length) => sum + length, 0) > MOST_CHARACTERS;
  if (isTooLong || !refractor.listLanguages().includes(language)) return undefined;
  return tokenize(hunks, { highlight: true, refractor: highlighter, language });
}
