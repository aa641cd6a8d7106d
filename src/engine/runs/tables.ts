import { sql } from 'kysely';
import type { Activity, Phase } from '../../contract/task.ts';
import { columns, type Flag, fromJson, type Json, type Migration } from '../../platform/db/schema.ts';
import type { Outcome, Progress, Run, Stop, Wait } from './run.ts';
import type { RunSpec } from './spec.ts';

export interface RunRow {
  id: string;
  session_id: string;
  board_id: string | null;
  task_id: string | null;
  chat_id: string | null;
  account_id: string;
  parent_id: string | null;
  actor: string | null;
  /** Runs that share one never work at the same time. */
  mutex: string | null;
  /** Lets a worker serve some runs only, as `muster run` does for its plan. */
  lane: string;
  status: Run['status'];
  /** The run's board is paused. */
  suspended: Flag;
  /** How many of its board's runs may work at once. */
  board_slots: number | null;
  /** The host that has the run, or had it last. */
  host: string | null;
  phase: Phase;
  /** Dispatch order: runs that have worked before, then by priority, then by age. */
  is_new: Flag;
  priority: number;
  age: number;
  ordinal: number;
  job: Json<RunSpec>;
  progress: Json<Progress>;
  wait: Json<Wait | null>;
  wait_key: string | null;
  wake_at: number | null;
  hold: Json<Wait | null>;
  stop: Json<Stop | null>;
  outcome: Json<Outcome | null>;
  activity: Json<Activity | null>;
  fence: number;
  reclaims: number;
  heartbeat_at: number | null;
  created_at: number;
  started_at: number | null;
  ended_at: number | null;
}

declare module '../../platform/db/schema.ts' {
  interface Tables {
    runs: RunRow;
  }
}

export function runFromRow(row: RunRow): Run {
  return {
    id: row.id,
    sessionId: row.session_id,
    boardId: row.board_id,
    taskId: row.task_id,
    chatId: row.chat_id,
    accountId: row.account_id,
    parentId: row.parent_id,
    actor: row.actor,
    lane: row.lane,
    status: row.status,
    suspended: row.suspended === 1,
    phase: row.phase,
    spec: fromJson(row.job),
    progress: fromJson(row.progress),
    wait: fromJson(row.wait),
    hold: fromJson(row.hold),
    stop: fromJson(row.stop),
    outcome: fromJson(row.outcome),
    activity: fromJson(row.activity),
    host: row.host,
    fence: row.fence,
    reclaims: row.reclaims,
    heartbeatAt: row.heartbeat_at,
    createdAt: row.created_at,
    startedAt: row.started_at,
    endedAt: row.ended_at,
  };
}

export const runMigrations: Migration[] = [
  {
    name: '0001-runs',
    async up({ schema }) {
      await schema
        .createTable('runs')
        .$call(columns({ id: 'text', session_id: 'text', board_id: 'text?', task_id: 'text?', lane: 'text' }))
        .$call(columns({ chat_id: 'text?', account_id: 'text', parent_id: 'text?', actor: 'text?', mutex: 'text?' }))
        .$call(columns({ status: 'text', phase: 'text', job: 'text', progress: 'text', outcome: 'text' }))
        .$call(columns({ is_new: 'integer', priority: 'integer', age: 'bigint', ordinal: 'integer' }))
        .$call(
          columns({
            wait: 'text',
            wait_key: 'text?',
            wake_at: 'bigint?',
            hold: 'text',
            stop: 'text',
            activity: 'text',
          }),
        )
        .$call(
          columns({
            fence: 'integer',
            reclaims: 'integer',
            heartbeat_at: 'bigint?',
            host: 'text?',
            board_slots: 'integer?',
          }),
        )
        .$call(columns({ suspended: 'integer', created_at: 'bigint', started_at: 'bigint?', ended_at: 'bigint?' }))
        .addPrimaryKeyConstraint('runs_key', ['id'])
        .execute();
      const index = (name: string, ...on: string[]) => schema.createIndex(name).on('runs').columns(on);
      await index('runs_in_dispatch_order', 'status', 'suspended', 'is_new', 'priority', 'age', 'ordinal').execute();
      await index('runs_by_lane', 'lane', 'status', 'suspended', 'is_new', 'priority', 'age', 'ordinal').execute();
      // Most runs have none of these, and so cost these indexes nothing.
      for (const column of ['wake_at', 'wait_key', 'chat_id', 'parent_id'])
        await index(`runs_by_${column}`, column).where(sql.ref(column), 'is not', null).execute();
      await index('runs_by_task', 'task_id', 'created_at').execute();
      await index('runs_by_session', 'session_id').execute();
      await index('one_live_run_a_session', 'session_id').unique().where(sql.ref('status'), '<>', 'ended').execute();
    },
  },
];
