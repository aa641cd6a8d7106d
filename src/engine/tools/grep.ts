import { z } from 'zod';
import { ripgrep } from './ripgrep.ts';
import { defineTool } from './tool.ts';

export const grep = defineTool({
  name: 'grep',
  effect: 'read',
  group: 'reading',
  needs: 'files',
  description:
    'Search the contents of files with a regular expression (ripgrep syntax). Returns path:line:text for each match. ' +
    'Skips binary files and what git ignores; to search an ignored folder, give it as the path.',
  input: z.object({
    pattern: z.string().min(1).describe('A regular expression.'),
    path: z.string().optional().describe('The file or folder to search. Default: the workspace.'),
    glob: z.string().optional().describe('Only files that match, such as *.ts or src/**/*.py.'),
    literal: z.boolean().optional().describe('Treat the pattern as plain text.'),
    ignore_case: z.boolean().optional(),
    context: z.coerce.number().int().min(0).max(20).optional().describe('Lines to show before and after each match.'),
  }),
  detail: ({ pattern }) => pattern,
  run({ pattern, path, glob, literal, ignore_case, context = 0 }, toolContext) {
    const args = [
      ...['--null', '--with-filename', '--line-number', '--no-heading', '--no-context-separator', '--crlf'],
      ...['--max-columns=400', '--max-columns-preview', `--context=${context}`, `--regexp=${pattern}`],
      ...(literal ? ['--fixed-strings'] : []),
      ...(ignore_case ? ['--ignore-case'] : []),
    ];
    return ripgrep({ args, glob, path: path || '.', limit: 500, whenEmpty: 'No matches.' }, toolContext);
  },
});
