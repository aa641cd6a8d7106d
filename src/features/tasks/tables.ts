import type { Generated } from 'kysely';
import type { Attachment } from '../../contract/attachment.ts';
import type { Budget } from '../../contract/budget.ts';
import type { ErrorInfo } from '../../contract/errors.ts';
import type { Landed, LandMode, MergeStyle, PullRequest } from '../../contract/landing.ts';
import type { CandidateInput, Priority } from '../../contract/plan.ts';
import type { CrossTest, RaceSummary } from '../../contract/race.ts';
import type { Check, Concern, Verification } from '../../contract/receipt.ts';
import type { AnchoredComment, Metadata, Spent, Status } from '../../contract/task.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import { FIRST_ADMIN } from '../../contract/user.ts';
import type { Wait } from '../../engine/runs/run.ts';
import type { RunSpec } from '../../engine/runs/spec.ts';
import type { RewindPoint } from '../../engine/workspaces/rewind-points.ts';
import { type Flag, fromJson, type Json, type Migration, toJson } from '../../platform/db/schema.ts';
import { userColumn } from '../../platform/users/tables.ts';
import type { Environment } from '../boards/tables.ts';

/** What a person asked for. */
export interface TaskSpec {
  title: string;
  description: string;
  attachments?: Attachment[];
  priority: Priority;
  run: string | null;
  timeout_seconds: number | null;
  /** Null for a command. */
  agent: string | null;
  model: string | null;
  fallback_models?: string[];
  approve: string[];
  skills: string[];
  checks: Check[];
  verified: boolean;
  prove?: boolean;
  candidates?: CandidateInput[];
  escalate?: boolean;
  verifier: { agent: string | null; model: string | null };
  is_goal: boolean;
  worktree: boolean;
  max_attempts: number;
  max_verification_rounds: number;
  budget: Budget;
}

/** What has come of it. */
export interface TaskState {
  /** Read these three through people.ts, which has their defaults. */
  authorId?: string;
  ownerId?: string;
  /** Who last set it going. */
  starterId?: string;
  /** Who asked for the landing that it waits for, or has had. */
  landerId?: string | null;
  /** Who has taken it over or opened a terminal in it, the latest last. */
  handsOn?: string[];
  statusSince: number;
  startedAt: number | null;
  /** The run that is live, and the conversation that the next one continues. */
  runId: string | null;
  sessionId: string | null;
  /** What the live run was given no longer holds, so another is about to take its place. */
  runIsOutdated?: boolean;
  wait: Wait | null;
  /** An explicit block. `interrupt` is Ctrl-C in a `muster run` whose work another process does. */
  block: { by: 'person' | 'agent' | 'interrupt'; reason: Text; isTakeOver?: true } | null;
  attempts: number;
  /** The current attempt has been counted; a run that replaces another after an edit is the same attempt. */
  attemptIsOpen: boolean;
  /** Since the task was last started or retried by a person. */
  failures: number;
  failuresInARow: number;
  /** Explicit blocks that have been lifted. */
  blockCycles: number;
  /** When it was last archived or restored. */
  archivedOrRestoredAt: number | null;
  /** The task was taken out of its plan's file. */
  dropped: boolean;
  result: string | null;
  metadata: Metadata;
  error: Unrendered<ErrorInfo> | null;
  commit: string | null;
  branch: string | null;
  verification: Unrendered<Verification> | null;
  /** The parents' commits that the result holds, and whether it adds anything to them. */
  builtOn: string[];
  hasChanges: boolean;
  concerns: Unrendered<Concern>[];

  /** The task lands as soon as it and its parents allow. This outlasts a trip back to the agent. */
  wantsLanding: boolean;
  /** Set while the task's run is a landing. One that began after completion does not hold up the children again. */
  landing: 'before_completing' | 'after_completing' | null;
  landed: Landed | null;
  pullRequest: Unrendered<PullRequest> | null;
  /** A person has asked for a pull request, however its board lands. */
  byPullRequest?: { draft?: boolean } | null;
  /** The landing that it wants began as a pull request. */
  wantedPullRequest?: boolean;
  /** What it was last proposed on, and the last commit of another's on the forge that it was queued again for. */
  proposedOn?: string;
  seenHead?: string;
  /** The last commit of another's that was taken into its branch. That branch's history is never rewritten. */
  takenIn?: string;
  followUp?: FollowUp;
  /** It holds the work of its plan's other tasks, for one pull request. They name it in turn. */
  gathers?: true;
  gatheredBy?: { id: string; number: number } | null;

  /** The target's commit that stands for the landing, when the result itself is not in the target's history. */
  landedAs?: string | null;
  /** The landing made the changes from one commit to the other. The target may have moved further in that step. */
  landedChanges?: [string, string];
  /** Its last result whose changes a target got in other commits. This outlasts a revert, and a trip back to the agent. */
  landedAsOthers?: { commit: string; target: string } | null;
  /** The commit message that its agent wrote, and a person's in place of that. */
  agentsMessage?: string;
  commit_message?: string | null;
  /** The files in which it last conflicted with the target, until it lands. */
  resolves?: string[] | null;
  /** A person has told it not to wait for another task to resolve its conflict. */
  skipsTurn?: boolean;
  /** A person has said that its next try at landing may keep commits off the target. */
  holdsTarget?: boolean;
  /** Set while its landing run is a revert. */
  reverting?: Reverting | null;
  undone?: Undone | null;
  /** The ancestors whose work it holds, and which were taken off the target. */
  undoneAncestors?: string[];
  approved?: Approved | null;
  recheck?: RunSpec['recheck'] | null;
  /** While a finished task is worked on again: how it stood, for Stop to go back to. */
  before?: Partial<TaskState> | null;
  ignoresRedTarget?: boolean;
  /** Whether its checks passed on the first work that it handed in. */
  passedFirstTry?: boolean;
  /** The files that a person has changed in its work. */
  editedByHand?: string[];
  /** The result on which a person last asked for changes. */
  reviewed?: { commit: string; upstream: string };
  /** Its next run first sets the files to that point, and keeps under `ref` what they were. */
  rewind?: { point: RewindPoint; ref: string } | null;
  race?: RaceState;
  /** For a candidate: the task whose race it is in. */
  candidateOf?: string;
  /** Its files were made under another task's id: a race's are its winner's. */
  workspaceId?: string;
  /** For the candidate that stands for the work which a task had before its race: what that had cost. */
  spentBefore?: Spent;
}

/** The feedback from a task's pull requests that has gone to its agent. */
export interface FollowUp {
  rounds: number;
  /** The keys of the comments, and of the failures and conflicts of the last round. */
  sent: string[];
  /** The last round, until its replies are posted. `comments` are ids, in the order in which `text` numbers them. */
  open: { number: number; text: string; comments: string[]; commit: string } | null;
}

export interface RaceState {
  /** Their ids. */
  candidates: string[];
  /** The target's tip that they all start from. */
  tip?: string;
  /** Candidates were added to a finished task, so its own `candidates` no longer say who takes part. */
  isExtended?: boolean;
  /** The race ended with no winner, and starts its candidates again if it is retried. */
  wasGivenUp?: boolean;
  /** `commits` are the results that these were run on. */
  crossTests?: { commits: string; results: CrossTest[] };
  winner?: Unrendered<RaceSummary>['winner'];
  /** The winner before more candidates were added, for Stop to go back to. */
  earlierWinner?: RaceState['winner'];
}

/** A landing that the target no longer has. */
export interface Undone {
  how: 'removed' | 'reverted';
  landed: Landed;
  /** From one commit to the other is what it had changed. */
  changes: [string, string];
  /** The landing of Muster's own revert. */
  revert?: Landed;
}

export interface Reverting {
  reason?: string;
  reopens: boolean;
  /** The ids of the tasks that are reverted with it. */
  along: string[];
}

/** A person has asked for the work to land. */
export interface Approved {
  /** What they saw. If they named nothing, it is the work as it stands when its landing begins. */
  work?: { commit: string; upstream: string; foreign: string[] };
  /** The work has changed since. */
  isOutdated?: boolean;
}

export interface PlanSettings extends Partial<Environment> {
  file?: string;
  land?: LandMode;
  merge?: MergeStyle;
  checks?: Check[];
  /** The project's own commands that several of its first tasks must each pass. */
  sharedChecks?: string[];
  budget?: Budget;
}

declare module '../../platform/db/schema.ts' {
  interface Tables {
    plans: {
      id: string;
      board_id: string;
      name: string;
      /** Rises each time the plan is started anew. */
      generation: number;
      target: string;
      /** Overrides the board's. */
      settings: Json<PlanSettings>;
      created_at: number;
    };
    tasks: {
      id: string;
      board_id: string;
      plan_id: string | null;
      number: number;
      key: string;
      status: Status;
      archived: Flag;
      /** These columns follow from the rest, and are here to be searched by. */
      agent_id: string | null;
      needs_person: Flag;
      idle_since: number | null;
      has_result: Flag;
      has_pull_request: Flag;
      landed_at: number | null;
      candidate_of: string | null;
      version: number;
      spec: Json<TaskSpec>;
      state: Json<TaskState>;
      created_at: number;
    };
    unsent_comments: {
      task_id: string;
      user_id: string;
      comment_id: string;
      comment: Json<AnchoredComment>;
      created_at: number;
    };
    /** `version` is the id of the file's content when it was ticked. */
    seen_files: { task_id: string; user_id: string; path: string; version: string };
    task_parents: { task_id: string; parent_id: string };
    /** A branch that work is meant for, and its tip when the cards last agreed with it. That is empty if unknown. */
    targets: { board_id: string; branch: string; seen: string };
    /** What is still to be applied of a change to many tasks, one batch a row. */
    bulk_changes: {
      id: Generated<number>;
      board_id: string;
      kind: string;
      user_id: string | null;
      steps: Json<unknown[]>;
    };
  }
}

export const taskMigrations: Migration[] = [
  {
    name: '0001-board',
    sql: `
      create table plans (id text not null, board_id text not null, name text not null, generation integer not null,
        target text not null, settings text not null, created_at bigint not null,
        constraint plans_key primary key (id), constraint plans_by_name unique (board_id, name, generation));
      create table tasks (id text not null, board_id text not null, plan_id text, number integer not null,
        key text not null, status text not null, archived integer not null, version integer not null,
        spec text not null, state text not null, created_at bigint not null, agent_id text,
        needs_person integer not null, has_result integer not null, has_pull_request integer not null,
        landed_at bigint, constraint tasks_key primary key (id),
        constraint tasks_by_number unique (board_id, number));
      create index tasks_by_landing on tasks (board_id, landed_at);
      create index tasks_by_plan on tasks (plan_id, number);
      create index tasks_needing_a_person on tasks (needs_person);
      create index tasks_with_a_pull_request on tasks (has_pull_request);
      create table task_parents (task_id text not null, parent_id text not null,
        constraint task_parents_key primary key (task_id, parent_id));
      create index task_children on task_parents (parent_id);`,
  },

  {
    name: '0002-targets',
    sql: `
      create table targets (board_id text not null, branch text not null, seen text not null,
        constraint targets_key primary key (board_id, branch));`,
    async up(db) {
      const tasks = await db
        .selectFrom('tasks')
        .innerJoin('boards', 'boards.id', 'tasks.board_id')
        .leftJoin('plans', 'plans.id', 'tasks.plan_id')
        .select(['tasks.id', 'tasks.board_id', 'state', 'boards.target', 'plans.target as plan_target'])
        .where('has_result', '=', 1)
        .execute();
      const landings = db.selectFrom('events').select(['task_id', 'data']).where('kind', '=', 'LANDED').orderBy('id');
      const landedOn = new Map(
        (await landings.execute()).map(({ task_id, data }) => [task_id, JSON.parse(data).target]),
      );
      for (const { id, board_id, target, plan_target, ...row } of tasks) {
        const state = fromJson(row.state);
        const branch: string = (state.landed && landedOn.get(id)) || (plan_target ?? target);
        await db
          .insertInto('targets')
          .values({ board_id, branch, seen: '' })
          .onConflict((conflict) => conflict.doNothing())
          .execute();
        const named = state.landed && toJson<TaskState>({ ...state, landed: { ...state.landed, target: branch } });
        if (named) await db.updateTable('tasks').set({ state: named }).where('id', '=', id).execute();
      }
    },
  },
  {
    name: '0004-bulk-changes',
    sql: `
      create table bulk_changes (id serial primary key, board_id text not null, kind text not null,
        steps text not null);`,
  },
  {
    name: '0006-unsent-comments',
    sql: `
      create table unsent_comments (task_id text not null, comment_id text not null, comment text not null,
        created_at bigint not null, constraint unsent_comments_key primary key (task_id, comment_id));`,
  },
  {
    name: '0006-idle-tasks',
    sql: `
      alter table tasks add column idle_since bigint;
      create index tasks_by_idleness on tasks (idle_since);`,
    async up(db) {
      const tasks = await db
        .selectFrom('tasks')
        .select(['id', 'state'])
        .where('archived', '=', 0)
        .where('status', 'in', ['triage', 'ready', 'blocked'])
        .execute();
      for (const { id, state } of tasks) {
        const { wait, statusSince } = fromJson(state);
        if (wait?.reason !== 'dependency')
          await db.updateTable('tasks').set({ idle_since: statusSince }).where('id', '=', id).execute();
      }
    },
  },
  { name: '0010-races', sql: 'alter table tasks add column candidate_of text' },
  {
    name: '0011-seen-files',
    sql: `
      create table seen_files (task_id text not null, path text not null, version text not null,
        constraint seen_files_key primary key (task_id, path));`,
  },
  {
    name: '0012-people',
    sql: `
      ${userColumn('unsent_comments')}
      alter table bulk_changes add column user_id text;
      alter table seen_files rename to seen_files_of_all;
      create table seen_files (task_id text not null, user_id text not null, path text not null, version text not null,
        constraint seen_files_by_person primary key (task_id, user_id, path));
      insert into seen_files select task_id, '${FIRST_ADMIN}', path, version from seen_files_of_all;
      drop table seen_files_of_all;`,
  },
];
