import { z } from 'zod';
import { defineTool } from './tool.ts';

export const write = defineTool({
  name: 'write',
  effect: 'repeatable',
  description:
    'Create a file, or replace all of its content. Missing folders are created. To change part of a file, use edit.',
  input: z.object({
    path: z.string().min(1).describe('Relative to the workspace, or absolute.'),
    content: z.string().describe('The whole content of the file.'),
  }),
  detail: ({ path }) => path,
  async run({ path, content }, { context }) {
    await (await context.sandbox.files()).write(path, content);
    return { text: `Wrote ${Buffer.byteLength(content)} bytes to ${path}.` };
  },
});
