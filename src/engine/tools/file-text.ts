// What the tools that change a file need of its present text.
import { isUtf8 } from 'node:buffer';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { ToolError } from '../sessions/tool-error.ts';
import type { ToolContext } from './tool.ts';

const MAX_EDITABLE_BYTES = 5_000_000;
/** Finding a longer difference would hold up the process. */
const MOST_CHANGED_LINES = 2000;

export async function editableText(path: string, { sandbox }: ToolContext): Promise<string> {
  const bytes = await (await sandbox.files()).withFile(path, async (file, size) => {
    if (size > MAX_EDITABLE_BYTES)
      throw new ToolError(`${path} is over 5 MB, too large for edit. Change it with bash.`);
    return file.readFile();
  });
  // Writing back bytes that were not UTF-8 would turn them into replacement characters.
  if (!isUtf8(bytes)) throw new ToolError(`${path} is not UTF-8 text, so edit would damage it. Change it with bash.`);
  return bytes.toString();
}

export function unifiedDiff(before: string, after: string): string {
  const options = { maxEditLength: MOST_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY, context: 3 };
  const diff = createTwoFilesPatch('a/file', 'b/file', before, after, undefined, undefined, options);
  if (diff === undefined) throw new ToolError('The difference is too long to work out.');
  return diff.slice(Math.max(0, diff.indexOf('@@')));
}
