import { z } from 'zod';
import { named } from './input.ts';
import { Sentence } from './text.ts';

export const DiagnosticAction = z.object({
  action: z.enum([
    'answer',
    'archive',
    'comment',
    'drop_link',
    'edit_and_retry',
    'raise_limit',
    'retry_parent',
    'review_blocks',
    'show_dispatcher',
    'specify',
    'unblock',
  ]),
  label: Sentence,
  parent_id: z.string().optional(),
  request: z
    .object({ method: z.string(), path: z.string() })
    .optional()
    .describe('The call that performs the action, when it needs no further input.'),
});
export type DiagnosticAction = z.infer<typeof DiagnosticAction>;

export const Diagnostic = named('Diagnostic', {
  rule: z.enum([
    'stranded_in_ready',
    'repeated_failures',
    'stuck_in_blocked',
    'dead_dependency',
    'stranded_in_triage',
    'block_unblock_cycling',
  ]),
  severity: z.enum(['warning', 'error', 'critical']),
  message: Sentence,
  measured: z.number().nullable().describe('Hours, or a count.'),
  threshold: z.number().nullable(),
  parent: z.object({ id: z.string(), title: z.string(), fate: z.enum(['failed', 'cancelled', 'archived']) }).nullable(),
  actions: z.array(DiagnosticAction),
});
export type Diagnostic = z.infer<typeof Diagnostic>;
