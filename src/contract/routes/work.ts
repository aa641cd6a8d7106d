import { z } from 'zod';
import { fields, text } from '../input.ts';
import { Attempt, ChangedFile, ToolCall, TranscriptEntry } from '../work.ts';
import { pageOf, paging, Raw, type Route } from './route.ts';

const ObjectId = z.string().regex(/^[0-9a-f]{40,64}$/, 'Pass the value that the list of changes gave.');
const Path = text(z.string().min(1));

export const workRoutes = {
  listAttempts: {
    method: 'GET',
    path: '/api/tasks/:id/attempts',
    summary: "List a task's attempts",
    result: pageOf(Attempt),
  },
  listChanges: {
    method: 'GET',
    path: '/api/tasks/:id/changes',
    summary: 'List the files that a task has changed, so far or in its result',
    query: fields({ ...paging, tree: ObjectId.optional().describe('From the first page, to page through one state.') }),
    result: pageOf(ChangedFile).extend({
      tree: z.string().nullable().describe('The state of the files that was read. Null before the task has any.'),
      files: z.int(),
      additions: z.int(),
      deletions: z.int(),
    }),
  },
  getDiff: {
    method: 'GET',
    path: '/api/tasks/:id/diff',
    summary: "One file's changes, as a unified diff",
    query: fields({ path: Path, old_path: Path.optional(), tree: ObjectId.optional() }),
    result: z.object({ diff: z.string(), truncated: z.boolean() }),
  },
  downloadFile: {
    method: 'GET',
    path: '/api/tasks/:id/file',
    summary: "Download one of a task's files",
    query: fields({ path: Path, tree: ObjectId.optional() }),
    result: Raw,
    produces: 'application/octet-stream',
  },

  getTranscript: {
    method: 'GET',
    path: '/api/sessions/:id/transcript',
    summary: "A session's messages. The cursor is the `seq` to begin at",
    query: fields(paging),
    result: pageOf(TranscriptEntry).extend({
      queued: z
        .array(TranscriptEntry.pick({ kind: true, text: true, from: true }))
        .describe('What people have said that the agent reads at its next step.'),
    }),
  },
  getToolCall: {
    method: 'GET',
    path: '/api/sessions/:id/transcript/:seq/calls/:position',
    summary: 'A tool call with its arguments and its result',
    result: ToolCall.extend({ input: z.string(), output: z.string().nullable() }),
  },
} as const satisfies Record<string, Route>;
