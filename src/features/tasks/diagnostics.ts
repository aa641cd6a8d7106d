// Why a card needs attention. Nothing is stored: each rule is worked out when the card is read.

import type { Config } from '../../contract/config.ts';
import type { Diagnostic, DiagnosticAction } from '../../contract/diagnostic.ts';
import { helps, waitsForAnswer } from '../../contract/moves.ts';
import type { Text, Unrendered } from '../../contract/text.ts';
import { placed } from './facts.ts';
import { say } from './phrases.ts';
import type { TaskRecord } from './tasks.ts';

export const HOUR_MS = 3_600_000;
const LATEST_TIME = Date.UTC(9999, 0);

/** How many times the threshold each severity starts at, gravest first. */
const severities = [
  ['critical', 7],
  ['error', 2],
  ['warning', 1],
] as const;

export interface Diagnosis {
  diagnostics: Unrendered<Diagnostic>[];
  /** When a rule next fires or grows graver, if nothing else happens. */
  changesAt: number | null;
}

interface Gauge {
  rule: Unrendered<Diagnostic>['rule'];
  threshold: number;
  explain(amount: number): Text;
  actions: Unrendered<DiagnosticAction>[];
}

const isDead = ({ status, archived }: TaskRecord) =>
  status === 'failed' || status === 'cancelled' || (archived && status !== 'completed');

const lastMove = ({ state }: TaskRecord) => Math.max(state.statusSince, state.archivedOrRestoredAt ?? 0);
const deathOf = (task: TaskRecord) =>
  task.status === 'failed' || task.status === 'cancelled' ? task.state.statusSince : lastMove(task);

const request = (method: string, task: TaskRecord, rest: string) => ({ method, path: `/api/tasks/${task.id}/${rest}` });
const archive = (task: TaskRecord): Unrendered<DiagnosticAction> => ({
  action: 'archive',
  label: say.archive,
  request: request('POST', task, 'archive'),
});

function hoursText(hours: number): Text {
  if (hours * 60 < 1) return say.underAMinute;
  if (hours >= 72) return say.days({ count: Math.floor(hours / 24) });
  return hours >= 1 ? say.hours({ count: Math.floor(hours) }) : say.minutes({ count: Math.floor(hours * 60) });
}

function deadDependency(task: TaskRecord, parent: TaskRecord): Unrendered<Diagnostic> {
  const { id, spec, archived, status } = parent;
  const fate = archived ? 'archived' : status === 'failed' ? 'failed' : 'cancelled';
  const happened = { archived: say.wasArchived, failed: say.failed, cancelled: say.wasCancelled }[fate];
  const retry = {
    action: 'retry_parent',
    label: say.retryParent,
    parent_id: id,
    request: request('POST', parent, 'retry'),
  } as const;
  return {
    rule: 'dead_dependency',
    severity: 'error',
    message: say.deadParent({ title: spec.title, happened }),
    measured: null,
    threshold: null,
    parent: { id, title: spec.title, fate },
    actions: [
      ...(helps(placed(parent), 'retry') ? [retry] : []),
      { action: 'drop_link', label: say.dropLink, parent_id: id, request: request('DELETE', task, `after/${id}`) },
      archive(task),
    ],
  };
}

function waysToUnblock(task: TaskRecord): Unrendered<DiagnosticAction>[] {
  if (waitsForAnswer(placed(task))) return [{ action: 'answer', label: say.answer }];
  if (task.state.wait?.reason === 'budget') return [{ action: 'raise_limit', label: say.raiseLimit }];
  const unblock = { action: 'unblock', label: say.unblock, request: request('POST', task, 'unblock') } as const;
  return [{ action: 'comment', label: say.comment }, ...(helps(placed(task), 'unblock') ? [unblock] : [])];
}

/** The rule by which time counts against the task, and since when. */
function timeGauge(task: TaskRecord, dead: TaskRecord[], limits: Config['diagnostics']): [Gauge, number] | undefined {
  const { wait } = task.state;
  if (task.status === 'triage') {
    const gauge: Gauge = {
      rule: 'stranded_in_triage',
      threshold: limits.stranded_triage_hours,
      explain: (hours) => say.strandedInTriage({ time: hoursText(hours) }),
      actions: [{ action: 'specify', label: say.specify, request: request('POST', task, 'specify') }, archive(task)],
    };
    return [gauge, lastMove(task)];
  }
  if (task.status === 'ready') {
    const status = { method: 'GET', path: '/api/status' };
    const gauge: Gauge = {
      rule: 'stranded_in_ready',
      threshold: limits.stranded_ready_hours,
      explain: (hours) => say.strandedInReady({ time: hoursText(hours) }),
      actions: [{ action: 'show_dispatcher', label: say.seeDispatcher, request: status }, archive(task)],
    };
    return [gauge, Math.max(lastMove(task), wait?.until ?? 0)];
  }
  const waitsForParents = wait?.reason === 'dependency';
  if (task.status !== 'blocked' || (waitsForParents && dead.length === 0)) return undefined;
  const gauge: Gauge = {
    rule: 'stuck_in_blocked',
    threshold: limits.stuck_blocked_hours,
    explain: (hours) => say.stuckInBlocked({ time: hoursText(hours) }),
    actions: [...waysToUnblock(task), archive(task)],
  };
  return [gauge, Math.max(lastMove(task), waitsForParents ? Math.min(...dead.map(deathOf)) : 0)];
}

function countGauges(task: TaskRecord, limits: Config['diagnostics']): [Gauge, number][] {
  const failures: Gauge = {
    rule: 'repeated_failures',
    threshold: limits.repeated_failures,
    explain: (count) => (count === 1 ? say.lastAttemptFailed : say.attemptsFailed({ count })),
    actions: [{ action: 'edit_and_retry', label: say.editAndRetry }, archive(task)],
  };
  const reasons = request('GET', task, 'events?kinds=BLOCKED');
  const cycles: Gauge = {
    rule: 'block_unblock_cycling',
    threshold: limits.block_cycles,
    explain: (count) => (count === 1 ? say.blockedOnce : say.blockCycles({ count })),
    actions: [{ action: 'review_blocks', label: say.reviewReasons, request: reasons }],
  };
  return [
    [failures, task.state.failuresInARow],
    [cycles, task.state.blockCycles],
  ];
}

function reading({ explain, ...gauge }: Gauge, measured: number): Unrendered<Diagnostic>[] {
  const severity = severities.find(([, times]) => measured >= gauge.threshold * times)?.[0];
  return severity ? [{ ...gauge, severity, message: explain(measured), measured, parent: null }] : [];
}

export function diagnose(
  task: TaskRecord,
  parents: TaskRecord[],
  limits: Config['diagnostics'],
  now: number,
): Diagnosis {
  if (task.archived || task.status === 'completed' || task.status === 'cancelled')
    return { diagnostics: [], changesAt: null };
  const dead = parents.filter(isDead);
  const diagnostics = [
    ...dead.map((parent) => deadDependency(task, parent)),
    ...countGauges(task, limits).flatMap(([gauge, count]) => reading(gauge, count)),
  ];
  const [gauge, since = 0] = timeGauge(task, dead, limits) ?? [];
  if (gauge) diagnostics.push(...reading(gauge, (now - since) / HOUR_MS));
  const steps = gauge ? severities.map(([, times]) => Math.ceil(since + gauge.threshold * times * HOUR_MS)) : [];
  // A dead parent is the cause of whatever else is wrong.
  const rank = ({ parent, severity }: Unrendered<Diagnostic>) =>
    parent ? -1 : severities.findIndex(([name]) => name === severity);
  return {
    diagnostics: diagnostics.sort((a, b) => rank(a) - rank(b)),
    changesAt: steps.findLast((time) => time > now && time < LATEST_TIME) ?? null,
  };
}
