import { z } from 'zod';
import { ripgrep } from './ripgrep.ts';
import { defineTool } from './tool.ts';

export const find = defineTool({
  name: 'find',
  effect: 'read',
  group: 'reading',
  needs: 'files',
  description:
    'List the files whose path matches a glob, at any depth. Skips what git ignores; to list an ignored folder, give it as the path.',
  input: z.object({
    pattern: z.string().optional().describe('Such as *.test.ts, or src/**/*.py. Default: every file.'),
    path: z.string().optional().describe('The folder to search. Default: the workspace.'),
  }),
  detail: ({ pattern, path }) => pattern ?? path ?? '',
  run({ pattern, path }, context) {
    return ripgrep(
      { args: ['--files'], glob: pattern, path: path || '.', limit: 1000, whenEmpty: 'No files match.' },
      context,
    );
  },
});
