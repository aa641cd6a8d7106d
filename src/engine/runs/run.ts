import type { BoardHealth } from '../../contract/board.ts';
import type { ErrorInfo } from '../../contract/errors.ts';
import { priorities } from '../../contract/plan.ts';
import type { Verification } from '../../contract/receipt.ts';
import type { Activity, Phase, WaitCause, Waiting, WaitReason } from '../../contract/task.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import type { Streak } from '../../platform/backoff.ts';
import type { Submission } from '../sessions/submission.ts';
import type { RunSpec, Work } from './spec.ts';

export interface Snapshot {
  commit: string;
  /** The tree of the folder as it stood, with what `setup` left in it. */
  files: string;
}

/** All that is found without a model. */
export interface Findings
  extends Pick<
    Unrendered<Verification>,
    'concerns' | 'caveats' | 'checks' | 'credentials' | 'sandbox' | 'base' | 'has_changes'
  > {
  /** Files that hold conflict markers. */
  unresolved: string[];
  /** Files that no commit of this repository can hold. */
  submoduleEdits?: string[];
  /** How the set-up fails on a clean copy of the work. */
  brokenSetup?: { message: Text; output: string };
}

/** One verification, as far as it has come. */
export interface Round {
  snapshot: Snapshot;
  findings?: Findings;
  /** The run that judges each criterion. Null is one that is yet to start. */
  verifiers?: (string | null)[];
  /** Times in a row that a verifier gave no verdict. */
  outages?: number;
}

/** What one phase hands to the next. */
export interface Progress {
  failedRounds: number;
  claim?: Submission;
  round?: Round;
  verification?: Unrendered<Verification>;
  /** What the work has gone back for, at the cost of no round. */
  questioned?: string[];
  /** A check has timed out in an earlier round. */
  hasTimedOut?: boolean;
  /** Of the machine or the network. */
  outage?: Streak;
  /** Of Muster's own. */
  defects?: Streak;
  /** The request that is getting no answer: how often, how often while others got theirs, and when last. */
  unanswered?: { model: string; times: number; alone: number; at: number };
  /** While calls repeat themselves: how the files have been, and the last entry after which they were new. */
  repeating?: { trees: string[]; movedAt: number };
}

export interface Wait {
  /** `retry` is the back-off before an attempt, `children` are other runs of the same work, and `held` is budget that other calls hold. */
  reason: WaitReason | 'retry' | 'children' | 'held';
  cause?: WaitCause;
  mendIn?: Waiting['mend_in'];
  message: Text;
  /** When the provider, the network or the machine began to fail. */
  since?: number;
  /** When the run wakes by itself. */
  until?: number | null;
  /** Later than that, for one that another run's probe should wake first. */
  wakeAt?: number;
  /** Names the condition, so that whatever ends it can wake all who wait for it. */
  key?: string;
  error?: Unrendered<ErrorInfo>;
  /** The agent itself asked to stop. */
  byAgent?: boolean;
  /** The check that fails on the target. */
  red?: BoardHealth['red'][number];
}

export interface Delivery {
  commit: string | null;
  branch: string | null;
  /** False when the commit holds nothing but what the work started from. */
  hasChanges?: boolean;
}

export type Outcome =
  | ({ status: 'completed'; claim: Submission } & Delivery)
  | { status: 'failed'; error: Unrendered<ErrorInfo> }
  | {
      status: 'cancelled';
      /** The run's parent has ended, or a run that it comes after did not complete. */
      cause?: 'parent' | 'skipped';
      /** What there was when it wound down. */
      partial?: { summary: string; commit: string | null };
    }
  | { status: 'superseded' };

/** A request to stop that the run itself carries out. A checkpoint lasts until its approval is answered. */
export type Stop = { strategy: 'graceful' } | { strategy: 'checkpoint'; approvalId: string };

export interface Run<Of extends Work = Work> {
  id: string;
  sessionId: string;
  boardId: string | null;
  /** Whom it serves: a task or a chat. */
  taskId: string | null;
  chatId: string | null;
  /** Who pays: the task, across all its attempts, or the chat's turn. */
  accountId: string;
  /** The person who set it going, and whose daily cap it is under. */
  userId: string;
  /** The run that started it, and the name that it goes by in that one's events. */
  parentId: string | null;
  actor: string | null;
  lane: string;
  status: 'queued' | 'running' | 'parked' | 'ended';
  /** The run stops at its next step, and is not claimed. */
  suspended: boolean;
  phase: Phase;
  spec: RunSpec<Of>;
  progress: Progress;
  wait: Wait | null;
  /** A wait that begins at the run's next step. */
  hold: Wait | null;
  stop: Stop | null;
  outcome: Outcome | null;
  activity: Activity | null;
  /** The host that has the run, or had it last. */
  host: string | null;
  /** Rises whenever the run is claimed, so an earlier holder's writes can be told apart. */
  fence: number;
  /** Reclaims since the last step. */
  reclaims: number;
  heartbeatAt: number | null;
  createdAt: number;
  /** When it was first claimed. */
  startedAt: number | null;
  endedAt: number | null;
}

/** Chats and proposals have slots of their own, so that a busy board does not keep a person waiting for an answer. */
export const CHAT_LANE = 'chat';

/** Below every task's. Such a run takes only a slot that nothing else wants. */
export const SPARE_PRIORITY = priorities.length;

/** What a run does until its first step says otherwise. */
export const PREPARING: Activity = { action: 'preparing', detail: '' };
