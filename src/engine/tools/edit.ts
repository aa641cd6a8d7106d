import { z } from 'zod';
import { replaceText } from './edit-match.ts';
import { editableText } from './file-text.ts';
import { defineTool } from './tool.ts';

export const edit = defineTool({
  name: 'edit',
  effect: 'once',
  group: 'working',
  needs: 'files',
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
  touches: ({ path }) => path,
  async diff({ path, old_text, new_text, replace_all }, toolContext) {
    const before = await editableText(path, toolContext);
    const { unifiedDiff } = await import('./unified-diff.ts');
    return unifiedDiff(before, replaceText(before, old_text, new_text, replace_all).content);
  },
  async run({ path, old_text, new_text, replace_all }, toolContext) {
    const { content, lines, isExact } = replaceText(
      await editableText(path, toolContext),
      old_text,
      new_text,
      replace_all,
    );
    await (await toolContext.sandbox.files()).write(path, content);
    const where = `line${lines.length > 1 ? 's' : ''} ${lines.slice(0, 20).join(', ')}`;
    return {
      text: `Edited ${path} at ${where}.${isExact ? '' : ' The match differed in whitespace or quotes; check the result.'}`,
    };
  },
});
