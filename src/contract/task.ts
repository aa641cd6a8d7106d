import { z } from 'zod';
import { Attachment, AttachmentIds } from './attachment.ts';
import { Budget, BudgetChanges, Limits } from './budget.ts';
import { Diagnostic } from './diagnostic.ts';
import { ErrorInfo } from './errors.ts';
import { choice, fields, named, saying, text } from './input.ts';
import { Landing } from './landing.ts';
import { MOST_LINE_COMMENTS } from './limits.ts';
import { say } from './phrases.ts';
import { priorities, refuseIdleFields, taskFields, taskKeyHints } from './plan.ts';
import { CrossTest, RaceSummary } from './race.ts';
import { Check, Concern, Verification } from './receipt.ts';
import { Sentence } from './text.ts';
import { UserRef } from './user.ts';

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
  'outage',
]);
export type WaitReason = z.infer<typeof WaitReason>;

/** Muster tries again by itself, and a person has nothing to mend. */
export const passesByItself = (reason: string | undefined) => reason === 'rate_limit' || reason === 'outage';

export const Phase = z.enum(['prepare', 'work', 'verify', 'deliver']);
export type Phase = z.infer<typeof Phase>;

export const Time = z.iso.datetime();
export type Metadata = Record<string, unknown>;
/** Not `z.record`, which drops a key named `__proto__`. */
export const Metadata = z
  .unknown()
  .superRefine((input, context) => {
    if (typeof input !== 'object' || !input || Array.isArray(input))
      context.addIssue({ code: 'invalid_type', expected: 'record', input });
  })
  .meta({ type: 'object', additionalProperties: {} }) as z.ZodType<Metadata, Metadata>;

export const Activity = z.object({
  action: z
    .string()
    .describe(
      "A tool's name, or one of: preparing, install, setup, thinking, compacting, run, check, hook, baseline, proof, racing, verifying, saving, boarding, landing, reserving, waiting.",
    ),
  detail: z.string(),
});
export type Activity = z.infer<typeof Activity>;

export const Spent = z.object({ tokens: z.int(), cost_usd: z.number().nullable() });
export type Spent = z.infer<typeof Spent>;

export function sumSpent(all: Spent[]): Spent {
  const costs = all.map(({ cost_usd }) => cost_usd);
  return {
    tokens: all.reduce((sum, { tokens }) => sum + tokens, 0),
    cost_usd: costs.includes(null)
      ? null
      : costs.reduce<number>((sum, cost) => sum + Math.round((cost ?? 0) * 1e6), 0) / 1e6,
  };
}

export const WaitCause = z.enum([
  'verifier_unavailable',
  'verifier_inconclusive',
  'checkout_in_the_way',
  'cannot_land',
  'checkpoint',
  'branch_checked_out',
  'folder_missing',
  'parent_reverted',
  'target_red',
  'behind_red_target',
  'behind_conflict',
  'signer_locked',
  'target_moving',
  'needs_pick',
  'persons_cap',
  'defect',
]);
export type WaitCause = z.infer<typeof WaitCause>;

/** The task waits its turn behind another, whose card has the cause. */
export const isBehindAnother = (cause: string | undefined) =>
  cause === 'behind_red_target' || cause === 'behind_conflict';

export const Waiting = z.object({
  reason: WaitReason,
  cause: WaitCause.optional().describe('Where the reason alone would mislead.'),
  message: Sentence,
  mend_in: z.enum(['board', 'agent']).optional().describe('Whose settings lack something, where that is known.'),
  approval_id: z.string().optional().describe('Of the request that a task waits for, and `message` quotes.'),
  since: Time.optional().describe('When the outage or the refusals began.'),
  until: Time.nullable(),
});
export type Waiting = z.infer<typeof Waiting>;

export const Task = named('Task', {
  id: z.string(),
  board_id: z.string(),
  plan_id: z.string().nullable(),
  author: UserRef,
  owner: UserRef.describe('Who is told of it. At first its author.'),
  number: z.int().describe('Counts up within the board.'),
  key: z.string(),
  title: z.string(),
  description: z.string(),
  attachments: z.array(Attachment),
  status: z.enum(statuses),
  archived: z.boolean(),
  priority: z.enum(priorities),
  after: z.array(z.string()),
  agent: z.string().nullable(),
  model: z.string().nullable(),
  fallback_models: z.array(z.string()).nullable().describe("Null is the agent's."),
  run: z.string().nullable(),
  timeout_seconds: z.number().nullable(),
  checks: z.array(Check),
  prove: z.boolean(),
  candidates: z.array(z.object({ model: z.string().optional(), agent: z.string().optional() })),
  escalate: z.boolean(),
  race: RaceSummary.nullable().describe('Null until candidates have been made.'),
  candidate_of: z.string().nullable().describe('For a candidate: the task whose race it is in.'),
  verified: z.boolean(),
  verifier: z.object({ agent: z.string().nullable(), model: z.string().nullable() }),
  is_goal: z.boolean().describe("It does no work, and runs its plan's own checks on the work of all the others."),
  approve: z.array(z.string()).describe("Tools that wait for a person, besides the agent's and the board's."),
  skills: z.array(z.string()).describe('Its agent is told to read these first.'),
  worktree: z.boolean(),
  max_attempts: z.int(),
  max_verification_rounds: z.int(),
  budget: z.object(Budget.shape).describe('What the task itself sets.'),
  limits: z.object(Limits.shape).describe("In force: its own budget, then its plan's, its agent's and its board's."),
  attempts: z.int(),
  result: z.string().nullable(),
  metadata: Metadata,
  waiting: Waiting.nullable(),
  taken_over: z
    .enum(['pausing', 'paused'])
    .nullable()
    .describe('A person has taken it over. While "pausing", its agent is finishing a step.'),
  reviewed_commit: z.string().nullable().describe('The result on which a person last asked for changes.'),
  retry_at: Time.nullable().describe('When a ready task that failed is tried again.'),
  activity: Activity.extend({ phase: Phase, heartbeat_at: Time }).nullable(),
  error: ErrorInfo.nullable(),
  branch: z.string().nullable(),
  commit: z.string().nullable(),
  has_changes: z
    .boolean()
    .nullable()
    .describe('Whether its work changes any file. Null until it is done, and for a goal.'),
  commit_message: z
    .string()
    .nullable()
    .describe('What its work lands with. Null unless it has work that has yet to land.'),
  base_commits: z.array(z.string()).describe("The target's tip and the parents' commits that the task started from."),
  start_commit: z.string().nullable().describe('Their merge. A task that changed nothing has it as its `commit`.'),
  conflicts: z.array(z.string()).describe('Files in which those commits conflict.'),
  workspace: z.string().nullable().describe('Null while it has no files, and while they are on another host.'),
  workspace_ref: z.string().nullable().describe('The git ref that has its files, once their folder has been removed.'),
  landed: z.boolean(),
  landing: Landing,
  outdated: z.array(z.string()).describe('The parents whose result has changed since it was built on them.'),
  concerns: z.array(Concern).describe('With any of these it does not land by itself.'),
  spent: Spent,
  verification: Verification.nullable(),
  pending_checks: z
    .array(z.string())
    .describe('Checks that were added after it completed. They run before it lands, or on "recheck".'),
  diagnostics: z.array(Diagnostic),
  needs_you: z
    .boolean()
    .describe('It stays as it is until a person acts, or an agent of it asks or tells them something.'),
  refusals: z
    .object({
      accept: Sentence.optional(),
      land: Sentence.optional(),
      revert: Sentence.optional(),
      land_dependents: Sentence.optional().describe('Unless this task is named too.'),
    })
    .describe('Why these would be refused, where its status alone would allow them.'),
  recheck_at: Time.nullable().describe('When the passing of time alone changes `diagnostics`.'),
  version: z.int(),
  created_at: Time,
  started_at: Time.nullable(),
  status_since: Time,
});
export type Task = z.infer<typeof Task>;

export const Race = named('Race', {
  ...RaceSummary.shape,
  commit: z.string().nullable().describe("The target's tip that they all start from."),
  candidates: z.array(
    RaceSummary.shape.candidates.element.extend({
      task: Task,
      duration_ms: z.number().nullable().describe('From its start to its end, or until now.'),
    }),
  ),
  cross_tests: z.array(CrossTest),
});
export type Race = z.infer<typeof Race>;

export const CommitMessage = text(z.string().trim().min(1).max(20_000));

export const NewTask = fields(
  { ...taskFields, attachments: AttachmentIds, status: choice(['backlog', 'triage']).default('backlog') },
  taskKeyHints,
)
  .refine((task) => task.title ?? task.key, { path: ['title'], ...saying(say.needsTitle) })
  .superRefine(refuseIdleFields);
export type NewTask = z.output<typeof NewTask>;

const { key: _key, ...changeable } = taskFields;
export const TaskChanges = fields(
  {
    ...changeable,
    attachments: AttachmentIds,
    budget: BudgetChanges.optional(),
    run: taskFields.run.nullable(),
    model: taskFields.model.nullable(),
    fallback_models: taskFields.fallback_models.nullable(),
    timeout_seconds: taskFields.timeout_seconds.nullable(),
    result: text(z.string().max(1_000_000)).nullish(),
    commit_message: CommitMessage.nullish().describe("Null goes back to the agent's own."),
    metadata: Metadata.optional().describe('Merged key by key. Null removes a key.'),
    version: z.int(saying(say.taskVersion)),
  },
  {
    ...taskKeyHints,
    key: say.keyIsFixed,
    status: say.statusByCommand,
    archived: say.useArchive,
  },
);
export type TaskChanges = z.output<typeof TaskChanges>;

export const Seen = fields({
  commit: text(
    z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^[0-9a-f]{7,64}$/, saying(say.commitOfChanges)),
  )
    .optional()
    .describe('The "commit" of the changes that the person saw. It is refused if the work differs from that.'),
  target: text(z.string().max(200)).optional().describe('The branch that they saw it would land on.'),
});
export type Seen = z.output<typeof Seen>;

const Remark = text(z.string().trim().min(1).max(100_000));

export const Revert = fields({
  reason: Remark.optional().describe('Goes into the commit message, and to the agent if it is reopened.'),
  with_dependents: z.boolean().default(false).describe('Reverts the landed tasks that were built on it too.'),
  reopen: z.boolean().default(false).describe('Sets it to work again afterwards. This needs a reason.'),
}).refine(({ reason, reopen }) => reason || !reopen, { path: ['reason'], ...saying(say.reopenNeedsReason) });
export type Revert = z.output<typeof Revert>;

export const CommentId = z.string().regex(/^[\w-]{1,64}$/);

const LineComment = fields({
  id: CommentId.optional().describe('Of the unsent comment that this sends.'),
  path: text(z.string().min(1).max(5000)),
  line: z.int().min(1),
  side: choice(['new', 'old']).default('new').describe('"old" is a line that the work removed.'),
  code: text(z.string().max(100_000)).optional().describe('The line as it reads.'),
  text: Remark,
});
export type LineComment = z.output<typeof LineComment>;
export const AskedLine = LineComment.omit({ id: true, text: true });
export type AskedLine = z.output<typeof AskedLine>;

const Neighbour = z.string().max(100_000).nullable();

/** With what it takes to find its line again once the diff has changed. */
export const AnchoredComment = fields({
  ...LineComment.omit({ id: true }).shape,
  code: z.string().max(100_000).describe('The line as it reads.'),
  above: Neighbour.describe('The line before it in the diff.'),
  below: Neighbour,
  is_unique: z.boolean().describe('No other line of the diff read the same.'),
});
export type AnchoredComment = z.output<typeof AnchoredComment>;

export const UnsentComment = named('UnsentComment', { id: z.string(), task_id: z.string(), ...AnchoredComment.shape });
export type UnsentComment = z.output<typeof UnsentComment>;

export const Review = fields({
  text: Remark.optional(),
  lines: z.array(LineComment).max(MOST_LINE_COMMENTS).optional(),
  attachments: AttachmentIds,
});
export type Review = z.output<typeof Review>;
export const Comment = fields({
  ...Review.shape,
  from: text(z.string().trim().min(1).max(200))
    .optional()
    .describe('The name of the agent that writes it. Such a comment never answers a question.'),
}).refine(({ text, lines, attachments }) => text || lines?.length || attachments?.length, {
  path: ['text'],
  ...saying(say.textRequired),
});

export const isStarted = (status: Status) => status === 'ready' || status === 'running' || status === 'blocked';
export const isFinished = (status: Status) => status === 'completed' || status === 'failed' || status === 'cancelled';

/** An outside agent may report a cost and no tokens, or neither. */
export const hasSpent = ({ tokens, cost_usd }: Spent) => tokens > 0 || cost_usd !== 0;

/** The key of a task that was given none. */
export const defaultKey = (number: number) => `task-${number}`;
