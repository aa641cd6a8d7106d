import type { ErrorInfo } from '../../contract/errors.ts';
import type { EventData } from '../../contract/events.ts';
import type { AskedLine, Review } from '../../contract/task.ts';
import { lines, paragraphs, type Text, type Unrendered, verbatim } from '../../contract/text.ts';
import type { Mail } from '../../engine/sessions/inbox.ts';
import { fenced, sections, shorten } from '../../platform/models/prompt-text.ts';
import { say } from './phrases.ts';
import type { Undone } from './tables.ts';

// What a task's agent is told between its runs.

export function failureNotice({ message, output }: Unrendered<ErrorInfo>): string {
  return sections(
    '# The previous attempt at this task failed',
    message,
    typeof output === 'string' && output && fenced(output),
    'Its changes are still in the workspace: review them with `git status` and `git diff`, keep what is good, and do not repeat what failed.',
  );
}

export const TAKE_OVER_NOTICE =
  'This task was begun before it was given to you. What was done so far is in the workspace: review it with `git status`, `git diff` and `git log`.';

export function earlierAnswer({ tool, text, approved, note }: Unrendered<EventData>['APPROVAL_DECIDED']): string {
  return `Earlier in this task they ${approved ? 'accepted' : 'rejected'} this call of ${tool}:\n${fenced(String(text))}\nThey said: ${note}`;
}

export function updateNotice(parents: string[]): string {
  return (
    `The work of ${parents.map((title) => `"${title}"`).join(', ')} has changed since you finished, and is now merged into your files. ` +
    'See whether your work still fits it, adapt what does not, and call `finish` again.'
  );
}

/** Comments on lines become one note, in which each names its place. */
export const reviewText = ({ text = '', lines: comments = [] }: Review) =>
  paragraphs(verbatim(text), ...comments.map((comment) => lines(lineText(comment), verbatim(comment.text))));

export function lineText({ path, line, side, code }: AskedLine): Text {
  const place = (side === 'old' ? say.onOldLine : say.onLine)({ path, line });
  return lines(place, !!code?.trim() && verbatim(fenced(code.slice(0, 2000).toWellFormed())));
}

export const editedByHandNotice = (files: string[], diff: string) =>
  sections(
    '# A person has changed your files',
    `While you were not at work they edited ${files.join(', ')}. Keep their changes unless they say otherwise, and read a file again before you edit it.`,
    fenced(shorten(diff.trimEnd(), 6000)),
  );

export function revertedNotice({ landed, changes: [from, to] }: Undone): string {
  return (
    `Your earlier work landed on ${landed.target} and was reverted there, so your files no longer have it. ` +
    `\`git diff --binary ${from} ${to} | git apply --3way\` brings it back, if you are to build on it.`
  );
}

export const commentMail = ({ text, from, attachments }: Omit<EventData['COMMENTED'], 'shown'>): Mail => ({
  kind: 'person',
  text,
  attachments,
  from: from && `the agent ${JSON.stringify(from)}, which follows this task`,
});
