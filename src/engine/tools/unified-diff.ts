// Only a change that is put to a person needs this, so the tools load it then.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { ToolError } from '../sessions/tool-error.ts';

/** Finding a longer difference would hold up the process. */
const MOST_CHANGED_LINES = 2000;

export function unifiedDiff(before: string, after: string): string {
  const options = { maxEditLength: MOST_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY, context: 3 };
  const diff = createTwoFilesPatch('a/file', 'b/file', before, after, undefined, undefined, options);
  if (diff === undefined) throw new ToolError('The difference is too long to work out.');
  return diff.slice(Math.max(0, diff.indexOf('@@')));
}
