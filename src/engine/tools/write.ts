import { z } from 'zod';
import { editableText } from './file-text.ts';
import { defineTool } from './tool.ts';

export const write = defineTool({
  name: 'write',
  effect: 'repeatable',
  group: 'working',
  needs: 'files',
  description:
    'Create a file, or replace all of its content. Missing folders are created. To change part of a file, use edit.',
  input: z.object({
    path: z.string().min(1).describe('Relative to the workspace, or absolute.'),
    content: z.string().describe('The whole content of the file.'),
  }),
  detail: ({ path }) => path,
  touches: ({ path }) => path,
  async diff({ path, content }, toolContext) {
    const before = await editableText(path, toolContext).catch((error) =>
      error.code === 'ENOENT' ? '' : Promise.reject(error),
    );
    const { unifiedDiff } = await import('./unified-diff.ts');
    return unifiedDiff(before, content);
  },
  async run({ path, content }, { sandbox }) {
    await (await sandbox.files()).write(path, content);
    return { text: `Wrote ${Buffer.byteLength(content)} bytes to ${path}.` };
  },
});
