import { z } from 'zod';
import { ErrorInfo } from './errors.ts';
import { choice, fields, named } from './input.ts';
import { Verification } from './receipt.ts';
import { Activity, Metadata, Spent, Time, Waiting } from './task.ts';

export const delegationModes = ['spawn', 'chain', 'batch', 'dag', 'verified', 'swarm'] as const;
export type DelegationMode = (typeof delegationModes)[number];

export const cancelStrategies = ['immediate', 'graceful', 'checkpoint'] as const;
export type CancelStrategy = (typeof cancelStrategies)[number];

export const Cancellation = fields({
  strategy: choice(cancelStrategies)
    .default('immediate')
    .describe(
      '"graceful" ends after the step and keeps what there is. "checkpoint" stops at a step until a person resumes it.',
    ),
});

export const SubAgent = named('SubAgent', {
  id: z.string().describe("Also its session's id."),
  parent_id: z.string().nullable().describe('The sub-agent that it works for. Null if that is the task or the chat.'),
  group_id: z.string().describe('Shared by those of one call, and by all of a swarm.'),
  mode: z.enum(delegationModes),
  key: z.string(),
  prompt: z.string(),
  agent_id: z.string(),
  after: z.array(z.string()),
  status: z
    .enum(['pending', 'queued', 'running', 'waiting', 'completed', 'failed', 'cancelled', 'skipped'])
    .describe('"pending" waits for those in `after`.'),
  stopping: z.enum(['graceful', 'checkpoint']).nullable(),
  activity: Activity.nullable(),
  waiting: Waiting.nullable(),
  result: z.string().nullable(),
  metadata: Metadata,
  error: ErrorInfo.nullable(),
  verification: Verification.nullable(),
  files: z.array(z.string()).describe('Those that came back to its parent: the first 200.'),
  conflicts: z.array(z.string()).describe('Those that did not, because the parent has another version.'),
  spent: Spent.describe('By itself and all below it.'),
  created_at: Time,
  completed_at: Time.nullable(),
});
export type SubAgent = z.infer<typeof SubAgent>;
