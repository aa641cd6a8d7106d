import { z } from 'zod';
import type { Attachment } from './attachment.ts';
import type { Exhaustion } from './budget.ts';
import type { Origin } from './chat.ts';
import type { ErrorInfo } from './errors.ts';
import type { PullRequest } from './landing.ts';
import type { Caveat, Concern, Verification } from './receipt.ts';
import type { ProviderPause } from './settings.ts';
import type { DelegationMode } from './sub-agent.ts';
import { type AskedLine, type Phase, type Status, Time, type WaitCause, type WaitReason } from './task.ts';
import type { Sentence } from './text.ts';
import type { UserRole } from './user.ts';
import { UserRef } from './user.ts';

type Nothing = Record<string, never>;

export type CommandPurpose = 'install' | 'setup' | 'hook' | 'run' | 'check' | 'baseline' | 'proof' | 'landing';

/** Every kind of event, with its data. */
export interface EventData {
  BOARD_CREATED: { name: string };
  BOARD_EDITED: EventData['EDITED'];
  SETTINGS_CHANGED: Nothing;
  /** One has joined or gone. Only on PostgreSQL. */
  HOSTS_CHANGED: Nothing;
  /** Who is there, their roles or their boards. */
  USERS_CHANGED: Nothing;
  SIGNED_IN: { by: 'password' | 'oidc' | 'link' };
  SIGNED_OUT: Nothing;
  /** Its `user` is the person whose name was given. */
  SIGN_IN_FAILED: Nothing;
  PASSWORD_CHANGED: Nothing;
  TOKEN_MADE: { name: string };
  TOKEN_REVOKED: { name: string };
  CHANNEL_LINKED: { channel: string; name: string };
  CHANNEL_UNLINKED: { channel: string; name: string };
  /** `of` is given for a link that lets someone back in. */
  INVITED: { role: UserRole; of: UserRef | null };
  INVITATION_REVOKED: { role: UserRole; of: UserRef | null };
  USER_JOINED: { role: UserRole; invited_by: UserRef | null };
  USER_EDITED: EventData['EDITED'] & { of: UserRef };
  USER_REMOVED: { of: UserRef };
  /** The values of the fields are left out, since one may be a key. */
  ADMINISTERED: { method: string; path: string; name?: string; fields: string[] };
  OWNER_CHANGED: { owner: UserRef };
  TERMINAL_OPENED: Nothing;
  CREATED: { title: string };
  EDITED: { fields: string[]; changes: Record<string, { old: unknown; new: unknown }> };
  LINKED: { parent_id: string; parent: string };
  UNLINKED: { parent_id: string; parent: string };
  STATUS_CHANGED: {
    from: Status;
    to: Status;
    reason?: WaitReason;
    since?: string;
    cause?: WaitCause;
    message?: Sentence;
    until?: string;
    /** The change belongs to landing the task's work, not to making it. */
    landing?: true;
    /** That landing takes the work off the target again. */
    reverting?: true;
    /** The task had completed before, and has only been landing since. */
    again?: true;
    /** The task is a candidate in a race, whose own card says what matters. */
    candidate?: true;
  };
  BLOCKED: { by: 'person' | 'agent'; reason: Sentence };
  UNBLOCKED: Nothing;
  ARCHIVED: Nothing;
  RESTORED: Nothing;
  /** `from` is the agent's name, if no person has commented. */
  /** `shown` is `text` in the reader's language, for a comment whose lines Muster has named. */
  COMMENTED: { text: string; shown?: Sentence; from?: string; attachments?: Attachment[] };
  /** The model was not shown these attachments. */
  PICTURES_UNSEEN: { model: string; names: string[]; message: Sentence };
  RESULT_ATTACHED: { attachment: Attachment };
  EDITED_BY_HAND: { files: string[] };
  SEEN_CHANGED: Nothing;
  /** `session_id` is the conversation that was left, and `ref` gets the files that were. */
  REWOUND: { session_id: string; seq: number; ref: string };
  QUESTION_ASKED: { question_id: string; text: string; line?: AskedLine };
  /** With `error` there is no answer, and `text` is empty. */
  QUESTION_ANSWERED: { question_id: string; text: string; error?: ErrorInfo };
  UNSENT_COMMENTS_CHANGED: Nothing;

  /** `agents` are those that it is for. */
  MESSAGE_RECEIVED: { text: string; from: string | null; origin: Origin | null; agents?: string[] };
  /** The message of `to` waits, because the agent's answer to someone else does. */
  MESSAGE_HELD: { to: Origin };
  /** `name` is the agent's channel identity. `to` is null for an answer to the web app or the API. */
  REPLIED: { agent_id: string; name: string; text: string; to: Origin | null };
  /** The agent waits for the next message of `to`, which answers its question. */
  ASKED: { approval_id: string; agent_id: string; text: string; options: string[]; to: Origin | null };
  ANSWER_STOPPED: { to: Origin };
  CHAT_DELETED: Nothing;
  PROPOSED: { proposal_id: string; to: Origin | null };
  PROPOSAL_STARTED: { proposal_id: string; plan_id: string; by: 'person' | 'agent'; to: Origin | null };
  PROPOSAL_EDITED: { proposal_id: string; is_first: boolean };
  PROPOSAL_DISMISSED: { proposal_id: string };
  APPROVAL_REQUESTED: { approval_id: string; kind: 'tool' | 'question' | 'checkpoint'; tool: string; text: Sentence };
  APPROVAL_DECIDED: { approval_id: string; tool: string; text: Sentence; approved: boolean; note: string | null };
  APPROVAL_WITHDRAWN: { approval_id: string };
  MESSAGE_SENT: { approval_id: string; agent_id: string; name: string; text: string };
  MESSAGE_DISMISSED: { approval_id: string };
  MAIL_DELIVERED: { count: number };

  RUN_QUEUED: { not_before: string | null };
  RUN_CLAIMED: { resumed: boolean; host: string };
  RUN_PARKED: { reason: string; message: Sentence; until: string | null };
  RUN_WOKEN: Nothing;
  RUN_RELEASED: Nothing;
  /** The run goes on at another host, without the changes of the calls in `lost`. */
  MOVED: { host: string; lost: string[] };
  RUN_RECLAIMED: { reclaims: number };
  RUN_ENDED: { outcome: 'completed' | 'failed' | 'cancelled' | 'superseded'; error?: ErrorInfo };
  PHASE_STARTED: { phase: Phase };
  WORKSPACE_READY: { branch: string | null; start_commit: string; base_commits: string[] };
  /** `ref` has its files, unless they were in the board's own folder. */
  WORKSPACE_REMOVED: { ref: string | null; agent_git: string | null };
  CONFLICT: { files: string[]; message: Sentence };
  COMMAND_STARTED: { purpose: CommandPurpose; command: string };
  COMMAND_FINISHED: { purpose: CommandPurpose; command: string; exit_code: number | null; output: string };
  MODEL_CALL_STARTED: { model: string };
  MODEL_CALL_ENDED: {
    model: string;
    input_tokens: number;
    output_tokens: number;
    cost_usd: number | null;
    estimated: boolean;
    error?: Sentence;
  };
  TOOL_STARTED: { tool: string; detail: string };
  TOOL_FINISHED: { tool: string; detail: string; is_error: boolean };
  /** `by` is Muster when it hands a person's mention over. */
  DELEGATED: { mode: DelegationMode; keys: string[]; by: 'agent' | 'muster' };
  STOP_REQUESTED: { strategy: 'graceful' | 'checkpoint' };
  /** Four fifths of a cap are spent. `model` is the one that the run has moved to. */
  BUDGET_LOW: Exhaustion & { model: string | null };
  FELL_BACK: { model: string; instead_of: string };
  COMPACTED: { messages: number };
  VERIFIED: Verification;
  ACCEPTED: { commit: string };
  /** The passed checks have been tried without the work. */
  PROOF_FOUND: { commit: string; proven: boolean };
  CANDIDATES_ENTERED: { candidates: { id: string; number: number; name: string }[] };
  /** A candidate's status has changed, or their tests have been run on each other's work. */
  RACE_CHANGED: Nothing;
  CANDIDATE_PICKED: { id: string; name: string; by: 'person' | 'muster'; reason: Sentence };
  EVAL_CHANGED: { id: string };
  LESSON_PROPOSED: { id: string; number: number; text: string };
  /** A person has written, changed or filed some of the board's. */
  LESSONS_CHANGED: Nothing;
  SCHEDULE_CREATED: { id: string; name: string };
  SCHEDULE_EDITED: EventData['SCHEDULE_CREATED'];
  SCHEDULE_RESUMED: EventData['SCHEDULE_CREATED'];
  SCHEDULE_DELETED: EventData['SCHEDULE_CREATED'];
  /** With no `reason`, a person has paused it. */
  SCHEDULE_PAUSED: { id: string; name: string; owner_id: string; reason: Sentence | null };
  SCHEDULE_FIRED: EventData['SCHEDULE_PAUSED'] & { outcome: 'started' | 'skipped' | 'refused' };
  GOAL_CHANGED: { state: 'set' | 'cleared' | 'met' };
  BROUGHT_UP_TO_DATE: Nothing;
  LANDING_REQUESTED: Nothing;
  LANDING_CANCELLED: Nothing;
  /** `along` are the numbers of the tasks that are reverted with it. */
  REVERT_REQUESTED: { reason: string | null; along: number[] };
  /** The landing waits a little for these tasks, by number, which are nearly ready. */
  TRAIN_WAITING: { tasks: number[] };
  /** The merges of these tasks, by number, are checked and land together. */
  TRAIN_FORMED: { tasks: number[] };
  /** The work went back to its agent or its command. */
  LANDING_REFUSED: { message: Sentence; files: string[] };
  LANDED: { target: string; commit: string | null; own_commit?: string | null };
  /** The target no longer has its work. */
  LANDING_UNDONE: { target: string; how: 'removed' | 'reverted' };
  /** The work differs from the commit that a person approved, and waits for another look. */
  APPROVAL_OUTDATED: { approved: string };
  /** The task is checked again, with a person's edits or with checks that were added. */
  RECHECKED: { edited: boolean };
  /** The work went back to its agent for these, at the cost of no round. */
  WORK_QUESTIONED: { concerns: Concern[]; caveats: Caveat[] };
  /** A person stopped the changes that they had asked for, and the task is as it was. */
  REVISION_DROPPED: Nothing;
  PULL_REQUEST_CHANGED: Omit<PullRequest, 'activity'>;
  /** Its CI, reviews or conflicts have changed. With `message`, there is something new that waits for a person. */
  PULL_REQUEST_ACTIVITY: { number: number; message?: Sentence };
  /** The failed jobs, comments and conflicts of the pull request went to the agent. `text` is what it read. */
  FEEDBACK_SENT: {
    number: number;
    round: number;
    by: 'person' | 'muster';
    jobs: string[];
    comments: number;
    conflicts: string[];
    text: string;
  };
  /** The branch is made again, and then checked: with a colleague's commits, or on what its base now is. */
  BRANCH_REBUILT: { why: 'commits_taken_in' | 'new_base'; authors: string[] };
  /** The task by that number holds its work. Null, once that one is archived. */
  GATHERED: { by: number | null };
  /** What is known of the task's ticket has changed. With `message`, that is news for a person. */
  TICKET_CHANGED: { message?: Sentence };
  /** The labels that the board follows, or what the last look at one has found. */
  TICKET_LABELS_CHANGED: Nothing;

  PROVIDER_PAUSED: ProviderPause;
  PROVIDER_RESUMED: { provider: string };
}
export type EventKind = keyof EventData;

const envelope = {
  id: z.int(),
  at: Time,
  board_id: z.string().nullable(),
  task_id: z.string().nullable(),
  session_id: z.string().nullable(),
  run_id: z.string().nullable(),
  chat_id: z.string().nullable().describe('The chat that the run serves.'),
  actor: z.string().nullable().describe("Set when the run is not the task's or the chat's own, such as a verifier's."),
  user: UserRef.nullable().describe('The person who caused it.'),
};

export type MusterEvent = {
  [Kind in EventKind]: z.infer<z.ZodObject<typeof envelope>> & { kind: Kind; data: EventData[Kind] };
}[EventKind];

export const MusterEvent = z
  .object({ ...envelope, kind: z.string(), data: z.record(z.string(), z.unknown()) })
  .meta({ id: 'Event' }) as unknown as z.ZodType<MusterEvent>;

/** Text that is still being written: a model's reply or reasoning, or the end of a command's output. It is not stored. */
export interface Draft {
  session_id: string;
  kind: 'reply' | 'reasoning' | 'output';
  text: string;
}

/** A session's draft is now its first `keep` characters, followed by `text`. */
export interface DraftChange extends Draft {
  keep: number;
}
