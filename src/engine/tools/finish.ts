import { z } from 'zod';
import { defineTool } from './tool.ts';
import { ToolError } from './tool-error.ts';

const MAX_METADATA_BYTES = 100_000;

export const finish = defineTool({
  name: 'finish',
  effect: 'database',
  isProse: true,
  onlyForTasks: true,
  description:
    'Hand in the task, once the work is done and you have run its checks. Muster then commits the workspace and runs the ' +
    'checks itself; if one fails you get its output and can go on.',
  input: z.looseObject({
    summary: z
      .string()
      .trim()
      .min(1)
      .describe(
        'What you changed or found, where it is, and anything left undone. The person and the tasks that depend on this one ' +
          'see only this and your files. If the task asks a question, give the answer here.',
      ),
    metadata: z
      .record(z.string(), z.unknown())
      .optional()
      .describe('Structured results for later tasks, if the task asks for any.'),
  }),
  detail: ({ summary }) => summary,
  async run({ summary, metadata = {}, verifiable_credentials }, { context, call }) {
    if (context.session.entries[call.seq]?.calls.some(({ result }) => result?.needsReading)) {
      throw new ToolError("Not handed in: first read the person's answer to the other call in this reply.");
    }
    if (Array.isArray(verifiable_credentials) ? verifiable_credentials.length > 0 : verifiable_credentials) {
      throw new ToolError('verifiable_credentials is not supported by this version. Call finish again without it.');
    }
    if (JSON.stringify(metadata).length > MAX_METADATA_BYTES) {
      throw new ToolError('metadata is over 100 KB. Write the data to a file and name the file instead.');
    }
    return { text: 'Handed in. Muster now checks the work.', claim: { summary, metadata } };
  },
});
