import type { ErrorInfo } from '../../contract/errors.ts';
import type { Check } from '../../contract/plan.ts';
import type { Activity, Metadata, Phase, Verification, WaitReason } from '../../contract/task.ts';

export interface ParentWork {
  name: string;
  commit: string;
  /** Null when the parent worked in the board's folder. */
  branch: string | null;
}

export interface WorkspaceSpec {
  id: string;
  gitDir: string;
  /** Muster's own repository, for a folder that has none. */
  isPrivate: boolean;
  /** The board's folder: the source of copied files, and where an in-place task works. */
  folder: string;
  inPlace: boolean;
  target: string;
  /** The branch to make, if the name is free. */
  branch: string;
  parents: ParentWork[];
  setup: string | null;
  copy: string[];
}

interface ByAgent {
  agentId: string;
  /** Instead of the agent's own. */
  model: string | null;
  maxIterations: number;
  /** Tools that wait for a person, besides those that the agent names. */
  approve: string[];
}

export interface AgentWork extends ByAgent {
  kind: 'agent';
  /** What to do, in Markdown. */
  brief: string;
}

/** Answering what is in the inbox. It ends with a plain reply, and makes no commit. */
export interface ChatWork extends ByAgent {
  kind: 'chat';
}

export type ModelWork = AgentWork | ChatWork;

export interface CommandWork {
  kind: 'command';
  command: string;
  timeoutSeconds: number;
}

/** Everything the engine needs to know. It never changes: different work is a different run. */
export interface Job {
  title: string;
  workspace: WorkspaceSpec;
  work: ModelWork | CommandWork;
  checks: Check[];
  maxRounds: number;
}

/** What the worker says it did. It is not evidence. */
export interface Claim {
  summary: string;
  metadata: Metadata;
}

export interface Snapshot {
  commit: string;
  /** The tree of the folder as it stood, with what `setup` left in it. */
  files: string;
}

/** What one phase hands to the next. */
export interface Progress {
  failedRounds: number;
  claim?: Claim;
  snapshot?: Snapshot;
  verification?: Verification;
}

export interface Wait {
  /** `retry` is the back-off before an attempt. */
  reason: WaitReason | 'retry';
  message: string;
  /** When the run wakes by itself. */
  until?: number | null;
  /** Names the condition, so that whatever ends it can wake all who wait for it. */
  key?: string;
  error?: ErrorInfo;
  /** The agent itself asked to stop. */
  byAgent?: boolean;
}

export type Outcome =
  | { status: 'completed'; claim: Claim; commit: string | null; branch: string | null }
  | { status: 'failed'; error: ErrorInfo }
  | { status: 'cancelled' | 'superseded' };

export interface Run {
  id: string;
  sessionId: string;
  boardId: string | null;
  /** The task that the run works on and that pays for it. A chat's turn has none, and pays for itself. */
  taskId: string | null;
  lane: string;
  status: 'queued' | 'running' | 'parked' | 'ended';
  /** It stops at its next step, and is not claimed. */
  suspended: boolean;
  phase: Phase;
  job: Job;
  progress: Progress;
  wait: Wait | null;
  /** A wait that begins at the run's next step. */
  hold: Wait | null;
  outcome: Outcome | null;
  activity: Activity | null;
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

/** Chats have slots of their own, so that a busy board does not keep a person waiting for an answer. */
export const CHAT_LANE = 'chat';
