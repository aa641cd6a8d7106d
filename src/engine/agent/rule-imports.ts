// Finds the `@path` imports in a file of rules, as Claude Code writes them.
import { dirname, join } from 'node:path';

const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)/;
const LIST_ITEM = /^\s*([-*+]|\d+[.)])\s/;
const INDENTED = /^( {4}|\t)/;
const CODE_SPAN = /(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/gs;
const COMMENT = /<!--.*?(-->|$)/gs;
/** What may come before the @ rules out an e-mail address and a URL. Chinese needs no space on either side. */
const MENTION = /(?<![\w.+/\\@-])@((?:\\ |[^\s\0#，。；：！？、（）]){1,500})/g;
const CLOSING_PUNCTUATION = /[.,;:!?)\]*_"'>]+$/;

/** The text without its blocks of code. A blank line parts each paragraph or list item from the next. */
function proseOf(markdown: string): string {
  const prose: string[] = [];
  let [fence, isInList, isInParagraph] = ['', false, false];
  for (const line of markdown.split('\n')) {
    const [, marks = '', rest = ''] = FENCE.exec(line) ?? [];
    if (fence) {
      if (marks.startsWith(fence) && !rest.trim()) fence = '';
    } else if (!line.trim() || (INDENTED.test(line) && !isInList && !isInParagraph)) {
      isInParagraph = false;
      prose.push('');
    } else {
      isInList = LIST_ITEM.test(line) || (isInList && (isInParagraph || /^\s/.test(line)));
      fence = marks;
      isInParagraph = !fence && !line.startsWith('#');
      prose.push(fence ? '' : LIST_ITEM.test(line) ? `\n${line}` : line);
    }
  }
  return prose.join('\n');
}

/** The paths inside the project that the file at `path` mentions. Whether they name files is not known here. */
export function importsOf(path: string, markdown: string): string[] {
  const paragraphs = proseOf(markdown).split('\n\n');
  const text = paragraphs.map((paragraph) => paragraph.replaceAll(CODE_SPAN, ' ')).join('\n');
  return [...text.replaceAll(COMMENT, ' ').matchAll(MENTION)]
    .map(([, mention = '']) => mention.replace(CLOSING_PUNCTUATION, '').replaceAll('\\ ', ' '))
    .filter((mention) => /^[^/~]/.test(mention))
    .map((mention) => join(dirname(path), mention))
    .filter((target) => !/^\.\.?(\/|$)/.test(target));
}
