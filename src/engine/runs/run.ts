import type { BoardHealth } from '../../contract/board.ts';
import type { Budget } from '../../contract/budget.ts';
import type { ErrorInfo } from '../../contract/errors.ts';
import type { Check, ShellCheck, Verification } from '../../contract/receipt.ts';
import type { DelegationMode } from '../../contract/sub-agent.ts';
import type { Activity, Metadata, Phase, WaitCause, WaitReason } from '../../contract/task.ts';
import type { Streak } from './backoff.ts';

export interface ParentWork {
  name: string;
  workspaceId: string;
  commit: string;
  branch: string | null;
  /** It worked in the board's folder. */
  inPlace: boolean;
  /** The target has its changes, in other commits. */
  isInTarget?: true;
  /** Its work, or work that it is built on, was taken off the target in a way that a merge does not bring back. */
  isUndone?: true;
}

export interface WorkspaceSpec {
  id: string;
  /** Where `gitDir` and `folder` are. */
  host?: string;
  /** What the work needs is only there. */
  staysAtHost?: boolean;
  /** They are this chat's, on whichever host has the run. */
  chat?: { id: string; agentId: string };
  gitDir: string;
  /** Muster's own repository, for a folder that has none. */
  isPrivate: boolean;
  /** The board's folder: the source of copied files, and where an in-place task works. */
  folder: string;
  inPlace: boolean;
  /** A throw-away copy, which the repository is never told about. */
  isScratch?: boolean;
  /** A sub-agent's: the workspaces above it, the nearest first. */
  clonedFrom?: Pick<WorkspaceSpec, 'id' | 'inPlace'>[];
  target: string;
  /** The branch to make, if the name is free. */
  branch: string;
  parents: ParentWork[];
  setup: string | null;
  /** The variables that the set-up alone gets. */
  setupEnv?: string[];
  copy: string[];
  /** The part of the repository that the work is about. */
  subfolder?: string;
}

interface ByAgent {
  agentId: string;
  /** Instead of the agent's own. */
  model: string | null;
  fallbackModels?: string[];
  /** Tools that wait for a person, besides those that the agent names. */
  approve: string[];
}

export interface AgentWork extends ByAgent {
  kind: 'agent';
  /** What to do, in Markdown. */
  brief: string;
  skills: string[];
}

/** Answering what is in the inbox. It ends with a plain reply, and makes no commit. */
export interface ChatWork extends ByAgent {
  kind: 'chat';
}

/** Judging one criterion, on a copy of the work. It ends with a verdict. */
export interface VerifierWork extends ByAgent {
  kind: 'verifier';
  criterion: string;
  /** What the work was meant to do, and what its author says of it. */
  asked: string;
  summary: string;
  /** The work is the difference between these. */
  base: string;
  commit: string;
  passedChecks: string[];
  /** The agent was chosen to verify, so its instructions are meant for that. */
  usesInstructions: boolean;
}

/** A part of another agent's work, on a clone of that one's files. It ends with a plain reply. */
export interface SubAgentWork extends ByAgent {
  kind: 'sub_agent';
  mode: DelegationMode;
}

/** Reading a project to propose work on it. It ends with a proposal, and changes nothing. */
export interface PlannerWork extends ByAgent {
  kind: 'planner';
  proposes: 'task' | 'plan';
  brief: string;
}

export type ModelWork = AgentWork | ChatWork | VerifierWork | SubAgentWork | PlannerWork;

export interface CommandWork {
  kind: 'command';
  command: string;
  timeoutSeconds: number;
}

/** Each kind of work has its own phases. A feature that adds one adds it here. */
export interface WorkKinds {
  agent: AgentWork;
  chat: ChatWork;
  verifier: VerifierWork;
  sub_agent: SubAgentWork;
  planner: PlannerWork;
  command: CommandWork;
  /** Nothing is done: the parents' work is merged and checked. */
  goal: { kind: 'goal' };
}

/** What work must pass. */
export interface Gate {
  checks: Check[];
  /** They judge the work later, as it lands. A change to what they run is as much a concern. */
  laterChecks?: ShellCheck[];
  /** Those that the target must pass before the work begins. Absent when the work is to go on whatever the target does. */
  targetChecks?: ShellCheck[];
  maxRounds: number;
  /** It must cite credentials, and a verifier judges it even if no check is semantic. */
  isVerified: boolean;
  /** Absent when there is nothing for one to judge. */
  verifier?: Pick<VerifierWork, 'asked' | 'agentId' | 'model' | 'fallbackModels' | 'usesInstructions' | 'approve'>;
}

/** Everything the engine needs to know. It never changes: different work is a different run. */
export interface RunSpec {
  title: string;
  workspace: WorkspaceSpec;
  work: WorkKinds[keyof WorkKinds];
  /** Absent when there is nothing to pass. */
  gate?: Gate;
  /** The work is done. This commit of it is checked, and the work goes on only if that fails. */
  recheck?: { commit: string; claim: Submission; credentials: Verification['credentials'] };
  /** The sub-agents that it is, works for or verifies, the outermost first. Each one's budget narrows the task's. */
  lineage?: { id: string; budget: Budget }[];
}

export type Credential =
  { type: 'command'; command: string; exit_code: number } | { type: 'file'; path: string; sha256?: string };

/** What the worker says it did. It is not evidence. */
export interface Submission {
  summary: string;
  metadata: Metadata;
  credentials?: Credential[];
  /** A verifier's. The summary is its reason. */
  verdict?: { passed: boolean; errorLogs: string };
}

export interface Snapshot {
  commit: string;
  /** The tree of the folder as it stood, with what `setup` left in it. */
  files: string;
}

/** All that is found without a model. */
export interface Findings extends Pick<Verification, 'concerns' | 'caveats' | 'checks' | 'credentials' | 'sandbox'> {
  /** Files that hold conflict markers. */
  unresolved: string[];
  /** Files that no commit of this repository can hold. */
  submoduleEdits?: string[];
  /** How the set-up fails on a clean copy of the work. */
  brokenSetup?: { message: string; output: string };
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
  verification?: Verification;
  /** What the work has gone back for, at the cost of no round. */
  questioned?: string[];
  /** A check has timed out in an earlier round. */
  hasTimedOut?: boolean;
  /** Of the machine or the network. */
  outage?: Streak;
  /** The request that is getting no answer: how often, how often while others got theirs, and when last. */
  unanswered?: { model: string; times: number; alone: number; at: number };
  /** While calls repeat themselves: how the files have been, and the last entry after which they were new. */
  repeating?: { trees: string[]; movedAt: number };
}

export interface Wait {
  /** `retry` is the back-off before an attempt, `children` are other runs of the same work, and `held` is budget that other calls hold. */
  reason: WaitReason | 'retry' | 'children' | 'held';
  cause?: WaitCause;
  message: string;
  /** When the provider, the network or the machine began to fail. */
  since?: number;
  /** When the run wakes by itself. */
  until?: number | null;
  /** Later than that, for one that another run's probe should wake first. */
  wakeAt?: number;
  /** Names the condition, so that whatever ends it can wake all who wait for it. */
  key?: string;
  error?: ErrorInfo;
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
  | { status: 'failed'; error: ErrorInfo }
  | {
      status: 'cancelled';
      /** Whoever it worked for has ended, or what it came after did not complete. */
      cause?: 'parent' | 'skipped';
      /** What there was when it wound down. */
      partial?: { summary: string; commit: string | null };
    }
  | { status: 'superseded' };

/** A request to stop that the run itself carries out. A checkpoint lasts until its approval is answered. */
export type Stop = { strategy: 'graceful' } | { strategy: 'checkpoint'; approvalId: string };

export interface Run {
  id: string;
  sessionId: string;
  boardId: string | null;
  /** Whom it serves: a task or a chat. */
  taskId: string | null;
  chatId: string | null;
  /** Who pays: the task, across all its attempts, or the chat's turn. */
  accountId: string;
  /** The run that started it, and the name that it goes by in that one's events. */
  parentId: string | null;
  actor: string | null;
  lane: string;
  status: 'queued' | 'running' | 'parked' | 'ended';
  /** It stops at its next step, and is not claimed. */
  suspended: boolean;
  phase: Phase;
  spec: RunSpec;
  progress: Progress;
  wait: Wait | null;
  /** A wait that begins at the run's next step. */
  hold: Wait | null;
  stop: Stop | null;
  outcome: Outcome | null;
  activity: Activity | null;
  /** The one that has it, or had it last. */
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
