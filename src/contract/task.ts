import { z } from 'zod';
import { Diagnostic } from './diagnostic.ts';
import { ErrorInfo } from './errors.ts';
import { choice, fields, text } from './input.ts';
import { priorities, refuseIdleFields, taskFields, taskKeyHints } from './plan.ts';

export const statuses = [
  'triage',
  'backlog',
  'blocked',
  'ready',
  'running',
  'completed',
  'failed',
  'cancelled',
] as const;
export type Status = (typeof statuses)[number];

export const WaitReason = z.enum([
  'dependency',
  'human',
  'approval',
  'question',
  'rate_limit',
  'budget',
  'conflict',
  'setup',
]);
export type WaitReason = z.infer<typeof WaitReason>;

export const Phase = z.enum(['prepare', 'work', 'verify', 'deliver']);
export type Phase = z.infer<typeof Phase>;

export const Time = z.iso.datetime();
export const Metadata = z.record(z.string(), z.unknown());
export type Metadata = z.infer<typeof Metadata>;

export const ShellCheck = z.object({ shell: z.string(), timeout_seconds: z.number() });

export const CheckResult = z.object({
  command: z.string(),
  passed: z.boolean(),
  exit_code: z.int().nullable(),
  timed_out: z.boolean(),
  duration_ms: z.number(),
  output: z.string(),
  failed_on_start: z.boolean().nullable().describe('For a failed check: whether it also fails on the start commit.'),
});
export type CheckResult = z.infer<typeof CheckResult>;

export const Verification = z
  .object({
    passed: z.boolean(),
    reason: z.string(),
    error_logs: z.string(),
    commit: z.string(),
    round: z.int(),
    sandbox: z.boolean(),
    checks: z.array(CheckResult),
  })
  .meta({ id: 'Verification' });
export type Verification = z.infer<typeof Verification>;

export const Activity = z.object({
  action: z
    .string()
    .describe("A tool's name, or one of: preparing, setup, thinking, compacting, run, check, baseline, saving."),
  detail: z.string(),
});
export type Activity = z.infer<typeof Activity>;

export const Spent = z.object({ tokens: z.int(), cost_usd: z.number().nullable() });
export type Spent = z.infer<typeof Spent>;

export function sumSpent(all: Spent[]): Spent {
  const costs = all.map(({ cost_usd }) => cost_usd);
  return {
    tokens: all.reduce((sum, { tokens }) => sum + tokens, 0),
    cost_usd: costs.includes(null) ? null : costs.reduce<number>((sum, cost) => sum + (cost ?? 0), 0),
  };
}

export const Waiting = z.object({ reason: WaitReason, message: z.string(), until: Time.nullable() });

export const Task = z
  .object({
    id: z.string(),
    board_id: z.string(),
    plan_id: z.string().nullable(),
    number: z.int().describe('Counts up within the board.'),
    key: z.string(),
    title: z.string(),
    description: z.string(),
    status: z.enum(statuses),
    archived: z.boolean(),
    priority: z.enum(priorities),
    after: z.array(z.string()),
    agent: z.string().nullable(),
    model: z.string().nullable(),
    run: z.string().nullable(),
    timeout_seconds: z.number().nullable(),
    checks: z.array(ShellCheck),
    approve: z.array(z.string()).describe("Tools that wait for a person, besides the agent's and the board's."),
    worktree: z.boolean(),
    max_attempts: z.int(),
    max_verification_rounds: z.int(),
    budget: z.object({ max_agent_iterations: z.int() }),
    attempts: z.int(),
    result: z.string().nullable(),
    metadata: Metadata,
    waiting: Waiting.nullable(),
    retry_at: Time.nullable().describe('When a ready task that failed is tried again.'),
    activity: Activity.extend({ phase: Phase, heartbeat_at: Time }).nullable(),
    error: ErrorInfo.nullable(),
    branch: z.string().nullable(),
    commit: z.string().nullable(),
    base_commits: z.array(z.string()).describe("The target's tip and the parents' commits that the task started from."),
    start_commit: z.string().nullable().describe('Their merge. A task that changed nothing has it as its `commit`.'),
    conflicts: z.array(z.string()).describe('Files in which those commits conflict.'),
    workspace: z.string().nullable(),
    landed: z.boolean(),
    spent: Spent,
    verification: Verification.nullable(),
    diagnostics: z.array(Diagnostic),
    recheck_at: Time.nullable().describe('When the passing of time alone changes `diagnostics`.'),
    version: z.int(),
    created_at: Time,
    started_at: Time.nullable(),
    status_since: Time,
  })
  .meta({ id: 'Task' });
export type Task = z.infer<typeof Task>;

export const NewTask = fields({ ...taskFields, status: choice(['backlog', 'triage']).default('backlog') }, taskKeyHints)
  .refine((task) => task.title ?? task.key, { path: ['title'], message: 'A task needs a title.' })
  .superRefine(refuseIdleFields);
export type NewTask = z.output<typeof NewTask>;

const { key: _key, ...changeable } = taskFields;
export const TaskChanges = fields(
  {
    ...changeable,
    run: taskFields.run.nullable(),
    model: taskFields.model.nullable(),
    timeout_seconds: taskFields.timeout_seconds.nullable(),
    result: text(z.string().max(1_000_000)).nullish(),
    metadata: Metadata.optional().describe('Merged key by key. Null removes a key.'),
    version: z.int({ error: 'Give the "version" of the task that these changes are based on.' }),
  },
  {
    ...taskKeyHints,
    key: "A task's key cannot change.",
    status: 'The status changes by a command: start, block, unblock, cancel or retry.',
    archived: 'Use the commands archive and restore.',
  },
);
export type TaskChanges = z.output<typeof TaskChanges>;

export const Comment = fields({ text: text(z.string().trim().min(1).max(100_000)) });

export const isStarted = (status: Status) => status === 'ready' || status === 'running' || status === 'blocked';
export const isFinished = (status: Status) => status === 'completed' || status === 'failed' || status === 'cancelled';
