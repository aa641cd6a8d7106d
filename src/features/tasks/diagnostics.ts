// Why a card needs attention. Nothing is stored: each rule is worked out when the card is read.
import type { Config } from '../../contract/config.ts';
import type { Diagnostic, DiagnosticAction } from '../../contract/diagnostic.ts';
import type { TaskRecord } from './tasks.ts';

const HOUR_MS = 3_600_000;
const LATEST_TIME = Date.UTC(9999, 0);

/** How many times the threshold each severity starts at, gravest first. */
const severities = [
  ['critical', 7],
  ['error', 2],
  ['warning', 1],
] as const;

export interface Diagnosis {
  diagnostics: Diagnostic[];
  /** When a rule next fires or grows graver, if nothing else happens. */
  changesAt: number | null;
}

interface Gauge {
  rule: Diagnostic['rule'];
  threshold: number;
  explain(amount: string): string;
  actions: DiagnosticAction[];
}

const isDead = ({ status, archived }: TaskRecord) =>
  status === 'failed' || status === 'cancelled' || (archived && status !== 'completed');

const lastMove = ({ state }: TaskRecord) => Math.max(state.statusSince, state.archivedOrRestoredAt ?? 0);
const deathOf = (task: TaskRecord) =>
  task.status === 'failed' || task.status === 'cancelled' ? task.state.statusSince : lastMove(task);

const request = (method: string, task: TaskRecord, rest: string) => ({ method, path: `/api/tasks/${task.id}/${rest}` });
const archive = (task: TaskRecord): DiagnosticAction => ({
  action: 'archive',
  label: 'Archive',
  request: request('POST', task, 'archive'),
});

function hoursText(hours: number): string {
  if (hours * 60 < 1) return 'less than a minute';
  const [amount, unit] = hours >= 72 ? [hours / 24, 'day'] : hours >= 1 ? [hours, 'hour'] : [hours * 60, 'minute'];
  return new Intl.NumberFormat('en', { style: 'unit', unit, unitDisplay: 'long' }).format(Math.floor(amount));
}

function deadDependency(task: TaskRecord, parent: TaskRecord): Diagnostic {
  const { id, spec, archived, status } = parent;
  const fate = archived ? 'archived' : status === 'failed' ? 'failed' : 'cancelled';
  const happened = { archived: 'was archived unfinished', failed: 'failed', cancelled: 'was cancelled' }[fate];
  return {
    rule: 'dead_dependency',
    severity: 'error',
    message: `It cannot start, because its parent "${spec.title}" ${happened}.`,
    measured: null,
    threshold: null,
    parent: { id, title: spec.title, fate },
    actions: [
      { action: 'retry_parent', label: 'Retry the parent', parent_id: id, request: request('POST', parent, 'retry') },
      { action: 'drop_link', label: 'Drop the link', parent_id: id, request: request('DELETE', task, `after/${id}`) },
      archive(task),
    ],
  };
}

/** The rule by which time counts against the task, and since when. */
function timeGauge(task: TaskRecord, dead: TaskRecord[], limits: Config['diagnostics']): [Gauge, number] | undefined {
  const { wait } = task.state;
  if (task.status === 'triage') {
    const gauge: Gauge = {
      rule: 'stranded_in_triage',
      threshold: limits.stranded_triage_hours,
      explain: (time) => `This idea has been in triage for ${time}, and nothing works on it until it is specified.`,
      actions: [{ action: 'specify', label: 'Specify', request: request('POST', task, 'specify') }, archive(task)],
    };
    return [gauge, lastMove(task)];
  }
  if (task.status === 'ready') {
    const status = { method: 'GET', path: '/api/status' };
    const gauge: Gauge = {
      rule: 'stranded_in_ready',
      threshold: limits.stranded_ready_hours,
      explain: (time) => `It has been ready for ${time}, and no worker has claimed it.`,
      actions: [{ action: 'show_dispatcher', label: "See the dispatcher's state", request: status }, archive(task)],
    };
    return [gauge, Math.max(lastMove(task), wait?.until ?? 0)];
  }
  const waitsForParents = wait?.reason === 'dependency';
  if (task.status !== 'blocked' || (waitsForParents && dead.length === 0)) return undefined;
  const unblock = { action: 'unblock', label: 'Unblock', request: request('POST', task, 'unblock') } as const;
  const gauge: Gauge = {
    rule: 'stuck_in_blocked',
    threshold: limits.stuck_blocked_hours,
    explain: (time) => `It has been blocked for ${time}.`,
    actions: [{ action: 'comment', label: 'Comment' }, ...(waitsForParents ? [] : [unblock]), archive(task)],
  };
  return [gauge, Math.max(lastMove(task), waitsForParents ? Math.min(...dead.map(deathOf)) : 0)];
}

function countGauges(task: TaskRecord, limits: Config['diagnostics']): [Gauge, number][] {
  const failures: Gauge = {
    rule: 'repeated_failures',
    threshold: limits.repeated_failures,
    explain: (count) => `Its last ${count === '1' ? 'attempt has' : `${count} attempts have all`} failed.`,
    actions: [{ action: 'edit_and_retry', label: 'Edit the description and retry' }, archive(task)],
  };
  const reasons = request('GET', task, 'events?kinds=BLOCKED');
  const cycles: Gauge = {
    rule: 'block_unblock_cycling',
    threshold: limits.block_cycles,
    explain: (count) => `It has been blocked and unblocked ${count === '1' ? 'once' : `${count} times`}.`,
    actions: [{ action: 'review_blocks', label: 'Review the reasons', request: reasons }],
  };
  return [
    [failures, task.state.failuresInARow],
    [cycles, task.state.blockCycles],
  ];
}

function reading({ explain, ...gauge }: Gauge, measured: number, amount: (value: number) => string): Diagnostic[] {
  const severity = severities.find(([, times]) => measured >= gauge.threshold * times)?.[0];
  return severity ? [{ ...gauge, severity, message: explain(amount(measured)), measured, parent: null }] : [];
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
    ...countGauges(task, limits).flatMap(([gauge, count]) => reading(gauge, count, String)),
  ];
  const [gauge, since = 0] = timeGauge(task, dead, limits) ?? [];
  if (gauge) diagnostics.push(...reading(gauge, (now - since) / HOUR_MS, hoursText));
  const steps = gauge ? severities.map(([, times]) => Math.ceil(since + gauge.threshold * times * HOUR_MS)) : [];
  // A dead parent is the cause of whatever else is wrong.
  const rank = ({ parent, severity }: Diagnostic) =>
    parent ? -1 : severities.findIndex(([name]) => name === severity);
  return {
    diagnostics: diagnostics.sort((a, b) => rank(a) - rank(b)),
    changesAt: steps.findLast((time) => time > now && time < LATEST_TIME) ?? null,
  };
}
