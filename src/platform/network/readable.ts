import sniffEncoding from 'html-encoding-sniffer';
import { convert } from 'html-to-text';
import type { Download } from './download.ts';

const TEXT = /^$|^text\/|[/+](json|xml|yaml|toml|javascript)$/;
const AROUND_THE_CONTENT = [
  'nav',
  'footer',
  'svg',
  'template',
  'button',
  'select',
  'img',
  '[hidden]',
  '[aria-hidden=true]',
];

function textOfPage(html: string, url: URL): string {
  const absolute = (path: string) => (URL.canParse(path, url.href) ? new URL(path, url).href : path);
  return convert(html, {
    wordwrap: false,
    limits: { maxDepth: 200 },
    baseElements: {
      selectors: /<(main|body)[\s>]/i.test(html) ? ['head > title', /<main[\s>]/i.test(html) ? 'main' : 'body'] : [],
    },
    selectors: [
      ...AROUND_THE_CONTENT.map((selector) => ({ selector, format: 'skip' })),
      ...['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((selector) => ({ selector, options: { uppercase: false } })),
      { selector: 'title', format: 'block' },
      { selector: 'a', options: { pathRewrite: absolute, hideLinkHrefIfSameAsText: true } },
      { selector: 'tr', format: 'block', options: { leadingLineBreaks: 1, trailingLineBreaks: 1 } },
      ...['td', 'th'].map((selector) => ({
        selector,
        format: 'inlineSurround',
        options: { prefix: '| ', suffix: ' ' },
      })),
    ],
  });
}

/** Nothing, for what is not text. */
export function readableText({ url, contentType, bytes }: Download): string | undefined {
  const type = contentType.split(';')[0]?.trim().toLowerCase() ?? '';
  if (!TEXT.test(type)) return undefined;
  const transportLayerEncodingLabel = /charset="?([\w-]+)/i.exec(contentType)?.[1];
  const text = new TextDecoder(sniffEncoding(bytes, { transportLayerEncodingLabel, defaultEncoding: 'UTF-8' })).decode(
    bytes,
  );
  return (type.includes('html') ? textOfPage(text, url) : text).replaceAll(/\n\s*\n\s*\n/g, '\n\n').trim();
}
