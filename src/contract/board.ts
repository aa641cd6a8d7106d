import { z } from 'zod';
import { fields, text } from './input.ts';
import { Command, CopyList } from './plan.ts';
import { Time } from './task.ts';

export const Board = z
  .object({
    id: z.string(),
    name: z.string(),
    repo: z.string().nullable().describe("The user's folder. Null when the board keeps its files in the home."),
    private_repo: z.string().nullable().describe('Where the commits are kept when `repo` is not a git repository.'),
    target: z.string(),
    setup: z.string().nullable(),
    copy: z.array(z.string()),
    created_at: Time,
  })
  .meta({ id: 'Board' });
export type Board = z.infer<typeof Board>;

export const NewBoard = fields({
  name: text(z.string().trim().min(1).max(200)),
  repo: text(z.string().min(1)).nullish(),
  setup: Command.nullish(),
  copy: CopyList.optional(),
});
export type NewBoard = z.output<typeof NewBoard>;

export const ProviderPause = z
  .object({
    provider: z.string(),
    reason: z.enum(['rate_limit', 'setup']),
    message: z.string(),
    until: Time.nullable(),
  })
  .meta({ id: 'ProviderPause' });
export type ProviderPause = z.infer<typeof ProviderPause>;
