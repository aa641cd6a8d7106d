import { ImageOff } from 'lucide-react';
import { memo } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { t } from './preferences.ts';

/** Parsing more than this would hold up the page. */
const LONGEST_MARKDOWN = 100_000;

const isWebAddress = (url: unknown): url is string => typeof url === 'string' && /^(https?:\/\/|mailto:)/i.test(url);

const Outward: Components['a'] = ({ href, children }) =>
  isWebAddress(href) ? (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  ) : (
    <span>{children}</span>
  );

const components: Components = {
  a: Outward,
  // Loading an image would tell its server whatever a model has put into the address.
  img: ({ src, alt }) => (
    <span className="unloaded-image" title={typeof src === 'string' ? src : undefined}>
      <ImageOff aria-hidden /> {alt || t('image', '图片')}
    </span>
  ),
  input: ({ checked }) => <span>{checked ? '☑' : '☐'}</span>,
};

/** For text that nobody vouches for. HTML in it is shown as it was written. */
export const Markdown = memo(({ text }: { text: string }) => (
  <div className="markdown">
    {text.length > LONGEST_MARKDOWN ? (
      <p>{text}</p>
    ) : (
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </ReactMarkdown>
    )}
  </div>
));

/** `fromEnd` shows the end first, where a command's errors are. */
export function Output({ text, fromEnd }: { text: string; fromEnd?: boolean }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <pre className={fromEnd ? 'output from-end' : 'output'} tabIndex={0}>
      <code>{text || t('(no output)', '（无输出）')}</code>
    </pre>
  );
}

/** One of Muster's own messages, in which a command stands between backticks. */
export function Sentence({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part));
}
