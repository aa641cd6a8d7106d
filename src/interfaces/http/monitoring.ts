// For a supervisor and for Prometheus. The figures come from the database, so every server gives the same ones.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Context } from 'hono';
import type { App } from '../../app.ts';
import { spendBy } from '../../engine/budgets/spend.ts';
import { viewHosts } from '../../engine/hosts/views.ts';
import { countQueued } from '../../engine/runs/queries.ts';
import { countTasks } from '../../features/tasks/tasks.ts';

const HEALTH_TIMEOUT_MS = 3000;

export async function health(context: Context, { engine: { db, events, worker } }: App): Promise<Response> {
  const answer = events.lastId(db).then(
    () => (worker?.facts.isDraining ? 'draining' : 'ok'),
    () => 'no_database',
  );
  const status = await Promise.race([answer, sleep(HEALTH_TIMEOUT_MS, 'no_database', { ref: false })]);
  return context.json({ status }, status === 'ok' ? 200 : 503);
}

type Sample = [labels: Record<string, string>, value: number];

function metric(name: string, type: 'gauge' | 'counter', help: string, samples: Sample[]): string {
  const quoted = (value: string) => `"${value.replaceAll(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  const lines = samples.map(([labels, value]) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}=${quoted(text)}`);
    return `muster_${name}${pairs.length > 0 ? `{${pairs.join()}}` : ''} ${value}\n`;
  });
  return `# HELP muster_${name} ${help}\n# TYPE muster_${name} ${type}\n${lines.join('')}`;
}

export async function metrics(context: Context, { engine }: App): Promise<Response> {
  const { db, clock, pauses, events, worker } = engine;
  const [hosts, spend] = [await viewHosts(engine, worker?.facts), await spendBy(db, 'model', '')];
  const byHost = (value: (host: (typeof hosts)[number]) => number) =>
    hosts.map((host): Sample => [{ host: host.host, id: host.id, role: host.role }, value(host)]);
  const byModel = (figure: 'calls' | 'tokens' | 'cost_usd') =>
    spend.map((row): Sample => [{ model: row.id }, row[figure]]);
  const tasks = (await countTasks(db)).map(
    ({ board_id, status, count }): Sample => [{ board: board_id, status }, count],
  );
  const paused = (await pauses.list(db, clock.now())).map(({ provider, reason }): Sample => [{ provider, reason }, 1]);
  const text = [
    metric('tasks', 'gauge', 'Tasks that are not archived.', tasks),
    metric('runs_queued', 'gauge', 'Runs that wait for a slot.', [[{}, await countQueued(db)]]),
    metric(
      'slots',
      'gauge',
      'Slots for tasks.',
      byHost(({ slots }) => slots),
    ),
    metric(
      'busy_slots',
      'gauge',
      'Slots in use.',
      byHost(({ busy_slots }) => busy_slots),
    ),
    metric(
      'heartbeat_age_seconds',
      'gauge',
      'Since the last heartbeat.',
      byHost(({ heartbeat_at }) => Math.max(0, clock.now() - Date.parse(heartbeat_at)) / 1000),
    ),
    metric('provider_paused', 'gauge', 'Providers that are paused.', paused),
    metric('model_calls_total', 'counter', 'Model calls.', byModel('calls')),
    metric('tokens_total', 'counter', 'Input and output tokens.', byModel('tokens')),
    metric('cost_usd_total', 'counter', 'Cost of the calls whose price is known.', byModel('cost_usd')),
    metric('events_total', 'counter', 'The id of the latest event.', [[{}, await events.lastId(db)]]),
  ];
  return context.text(text.join(''), 200, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' });
}
