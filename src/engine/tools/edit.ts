import { isUtf8 } from 'node:buffer';
import { z } from 'zod';
import { replaceText } from './edit-match.ts';
import { defineTool } from './tool.ts';
import { ToolError } from './tool-error.ts';

const MAX_EDITABLE_BYTES = 5_000_000;

export const edit = defineTool({
  name: 'edit',
  effect: 'once',
  description:
    'Replace one piece of text in a file. Read the file first and copy old_text from it exactly, with its indentation. ' +
    'old_text must occur only once: include a few neighbouring lines to make it unique, or set replace_all.',
  input: z.object({
    path: z.string().min(1).describe('Relative to the workspace, or absolute.'),
    old_text: z.string().min(1, 'This cannot be empty. To create a file, use write.').describe('The text to replace.'),
    new_text: z.string().describe('What to put in its place. Empty deletes it.'),
    replace_all: z.boolean().optional().describe('Replace every occurrence.'),
  }),
  detail: ({ path }) => path,
  async run({ path, old_text, new_text, replace_all }, { context }) {
    const files = await context.sandbox.files();
    const bytes = await files.withFile(path, async (file, size) => {
      if (size > MAX_EDITABLE_BYTES)
        throw new ToolError(`${path} is over 5 MB, too large for edit. Change it with bash.`);
      return file.readFile();
    });
    // Writing back bytes that were not UTF-8 would turn them into replacement characters.
    if (!isUtf8(bytes)) throw new ToolError(`${path} is not UTF-8 text, so edit would damage it. Change it with bash.`);
    const { content, lines, isExact } = replaceText(bytes.toString(), old_text, new_text, replace_all);
    await files.write(path, content);
    const where = `line${lines.length > 1 ? 's' : ''} ${lines.slice(0, 20).join(', ')}`;
    return {
      text: `Edited ${path} at ${where}.${isExact ? '' : ' The match differed in whitespace or quotes; check the result.'}`,
    };
  },
});
