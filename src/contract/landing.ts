import { z } from 'zod';
import { named } from './input.ts';
import { CheckResult } from './receipt.ts';
import type { Unrendered } from './text.ts';
import { Sentence } from './text.ts';
import { UserRef } from './user.ts';

export const landModes = ['review', 'auto', 'pr'] as const;
export type LandMode = (typeof landModes)[number];

export const mergeStyles = ['merge', 'squash', 'rebase'] as const;
export type MergeStyle = (typeof mergeStyles)[number];

export const Landed = z.object({
  commit: z.string().nullable().describe('What the target moved to. Null if Muster did not have to move it.'),
  target: z.string().describe('The branch that it landed on.'),
  pull_request: z.int().optional().describe('The one that was merged, if it landed on the forge.'),
  at: z.iso.datetime(),
  checks: z.array(CheckResult).describe('As they ran on the merged tree.'),
});
export type Landed = z.infer<typeof Landed>;

export const followUpModes = ['on_request', 'auto'] as const;
export type FollowUpMode = (typeof followUpModes)[number];
export const USUAL_FOLLOW_UP_ROUNDS = 3;

const JobState = z.enum(['pending', 'passed', 'failed']);
const ReviewState = z.enum(['approved', 'changes_requested']);

export const PullRequestActivity = z.object({
  jobs: z
    .array(z.object({ name: z.string(), state: JobState, url: z.string().nullable() }))
    .describe('Its CI, on its latest commit. At most 100, those that failed first.'),
  reviews: z
    .array(z.object({ by: z.string(), state: ReviewState }))
    .describe('The latest of each person who can write to the repository.'),
  conflicts: z.array(z.string()).describe('The files in which it conflicts with its base.'),
  comments: z.int().describe('By those people, and not yet sent to the agent.'),
  has_unsent: z.boolean().describe('There is a failure, a conflict or a comment that the agent has not been sent.'),
  problem: Sentence.nullable().describe('Why the rest may be out of date, or is not sent by itself.'),
});
export type PullRequestActivity = z.infer<typeof PullRequestActivity>;

export const PullRequest = z.object({
  number: z.int(),
  url: z.string(),
  base: z.string(),
  branch: z.string().optional().describe("On the remote. It is the task's own, unless that name was taken."),
  state: z.enum(['open', 'merged', 'closed']),
  draft: z.boolean().optional(),
  commit: z.string().describe('The result that was pushed to it.'),
  pushed_at: z.iso.datetime(),
  merged_at: z.string().nullable(),
  activity: PullRequestActivity.optional().describe('Absent until Muster has looked, and where it has only gh.'),
});
export type PullRequest = z.infer<typeof PullRequest>;

export const PullRequestSummary = z.object({
  draft: z.boolean(),
  ci: JobState.nullable(),
  review: ReviewState.nullable(),
  has_conflicts: z.boolean(),
  comments: z.int(),
  has_unsent: z.boolean(),
});
export type PullRequestSummary = z.infer<typeof PullRequestSummary>;

/** Of several jobs or reviews, the worst counts. */
export function summaryOfPullRequest({
  draft = false,
  activity,
}: PullRequest | Unrendered<PullRequest>): PullRequestSummary {
  const { jobs = [], reviews = [], conflicts = [], comments = 0, has_unsent = false } = activity ?? {};
  const worst = <State>(order: State[], found: { state: State }[]) =>
    order.find((state) => found.some((each) => each.state === state)) ?? null;
  return {
    draft,
    ci: worst(['failed', 'pending', 'passed'], jobs),
    review: worst(['changes_requested', 'approved'], reviews),
    has_conflicts: conflicts.length > 0,
    comments,
    has_unsent,
  };
}

export const Landing = named('Landing', {
  mode: z.enum(landModes),
  target: z.string(),
  merge: z.enum(mergeStyles),
  state: z
    .enum(['none', 'possible', 'after_parents', 'under_way', 'proposed', 'landed'])
    .describe('"none" has nothing to land yet, "possible" waits for a person, "proposed" has a pull request.'),
  reverting: z.boolean().describe('What is under way is the revert of its landing.'),
  result: Landed.extend({
    own_commit: z
      .string()
      .nullable()
      .describe('The commit that brings its work. In a train, `commit` has the work of other tasks too.'),
  }).nullable(),
  revert: Landed.nullable().describe('How its revert landed, if Muster made that.'),
  requested_by: UserRef.nullable().describe('Who asked for it. Null if nobody has, or it lands by itself.'),
  undone: z
    .enum(['removed', 'reverted'])
    .nullable()
    .describe('It had landed, and was taken off the target since. It lands again only when a person names it.'),
  approved_commit: z
    .string()
    .nullable()
    .describe('What a person approved, when the work has changed since and waits for another look.'),
  pull_request: PullRequest.nullable(),
  follow_up_rounds: z.int().describe('How often feedback from its pull request has gone to its agent.'),
  gathered_by: z
    .object({ id: z.string(), number: z.int() })
    .nullable()
    .describe('The task that holds its work, for one pull request of the whole plan.'),
});
export type Landing = z.infer<typeof Landing>;

export const QueuePlace = named('QueuePlace', {
  id: z.string().describe("The task's."),
  number: z.int(),
  title: z.string(),
  state: z.enum(['landing', 'queued', 'waiting']).describe('Those that are "landing" land together.'),
  reverting: z.boolean(),
  message: Sentence.nullable().describe('What it waits for, unless that is only its turn.'),
});
export type QueuePlace = z.infer<typeof QueuePlace>;
