import { z } from 'zod';
import { shorten } from '../../platform/models/prompt-text.ts';
import { ToolError } from '../sessions/tool-error.ts';
import { defineTool } from '../tools/tool.ts';

export const verdict = defineTool({
  name: 'verdict',
  effect: 'database',
  isProse: true,

  description:
    'Give your verdict on the criterion. It is final, so call it by itself, once you have seen all your other results.',
  input: z.object({
    passed: z.boolean().describe('True only if you have seen that the criterion holds.'),
    reason: z.string().trim().min(1).describe('What you looked at and what it showed, with paths and lines.'),
    error_logs: z
      .preprocess((value) => (Array.isArray(value) ? value.join('\n') : value), z.string())
      .optional()
      .describe('If it fails: the output or the lines that show it.'),
  }),
  detail: ({ reason }) => reason,
  async run({ passed, reason, error_logs = '' }, { entries, call }) {
    if (entries[call.seq]?.calls.filter(({ name }) => name.toLowerCase() === 'verdict').length !== 1)
      throw new ToolError('This reply holds several verdicts, and none counts. Give exactly one.');
    const errorLogs = shorten(error_logs, 5000);
    return {
      text: 'Recorded.',
      claim: { summary: shorten(reason, 3000), metadata: {}, verdict: { passed, errorLogs } },
    };
  },
});
