import { z } from 'zod';
import { MAX_METADATA_CHARACTERS } from '../../contract/limits.ts';
import { Metadata } from '../../contract/task.ts';
import type { Credential } from '../sessions/submission.ts';
import { ToolError } from '../sessions/tool-error.ts';
import { defineTool } from './tool.ts';

/** One flat object, because some providers take no union in a tool's schema. */
const Cited = z
  .object({
    type: z.enum(['command', 'file']),
    command: z.string().nullish().describe('For a command: exactly as you gave it to bash, after your last edit.'),
    exit_code: z.coerce.number().int().nullish().describe('For a command: how it ended.'),
    path: z.string().nullish().describe('For a file: its path in the workspace.'),
    sha256: z.string().nullish().describe('For a file: its hash, only if you have computed it.'),
  })
  .refine(
    ({ type, command, exit_code, path }) => (type === 'file' ? path : command && typeof exit_code === 'number'),
    'A credential is {"type": "command", "command", "exit_code"} or {"type": "file", "path", "sha256"?}.',
  );

export const finish = defineTool({
  name: 'finish',
  effect: 'database',
  isProse: true,
  description:
    'Hand in the task, once the work is done and you have tried it. Muster then commits the workspace and runs the ' +
    'checks; if one fails you get its output and can go on.',
  input: z.object({
    summary: z
      .string()
      .trim()
      .min(1)
      .describe(
        'What you changed or found, where it is, and anything left undone. The person and the tasks that depend on this one ' +
          'see only this and your files. If the task asks a question, give the answer here.',
      ),
    commit_message: z
      .string()
      .trim()
      .max(20_000)
      .nullish()
      .describe(
        "If you changed files: the commit message for the whole task, in the project's own style. A subject, a blank line, and why.",
      ),
    metadata: Metadata.optional().describe('Structured results for later tasks, if the task asks for any.'),
    verifiable_credentials: z
      .array(Cited)
      .max(100)
      .optional()
      .describe('Only if the task demands them: commands that you ran and files that you made, which prove the work.'),
  }),
  detail: ({ summary }) => summary,
  async run({ summary, commit_message, metadata = {}, verifiable_credentials }, { run, entries, call }) {
    if (entries[call.seq]?.calls.some(({ result }) => result?.needsReading)) {
      throw new ToolError("Not handed in: first read the person's answer to the other call in this reply.");
    }
    if (JSON.stringify(metadata).length > MAX_METADATA_CHARACTERS) {
      throw new ToolError('metadata is over 100 KB. Write the data to a file and name the file instead.');
    }
    const credentials = verifiable_credentials as Credential[] | undefined;
    const unasked =
      credentials?.length && !run.spec.gate?.isVerified
        ? ' This task demands no credentials, so they are not used.'
        : '';
    const claim = { summary, metadata, credentials, commitMessage: commit_message || undefined };
    return { text: `Handed in. Muster now checks the work.${unasked}`, claim };
  },
});
