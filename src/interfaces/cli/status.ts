import { needsPerson } from '../../contract/card.ts';
import { columnOf, columns } from '../../contract/moves.ts';
import type { HostView } from '../../contract/settings.ts';
import type { Env } from '../../platform/config/home.ts';
import { signInLink, withClient } from './connection.ts';
import { duration, indent, oneLine, pad, pausedText, printable, printJson, Terminal } from './format.ts';
import { pickBoard } from './lookup.ts';
import { taskLines } from './task-text.ts';

const SHOWN_TASKS = 15;

function hostText(
  { host, pid, role, slots, busy_slots, heartbeat_at, is_draining, is_lost, problem, runs }: HostView,
  now: string,
): string {
  const age = duration(Date.parse(now) - Date.parse(heartbeat_at));
  return [
    `${pad(role, 6)}  ${oneLine(host)}, pid ${pid}: ${is_lost ? 'lost' : `${busy_slots} of ${slots} slots busy`}, heartbeat ${age} ago${is_draining ? ', draining' : ''}`,
    ...(problem && slots > 0 ? [`! ${problem}`] : []),
    ...runs.map(
      ({ title, actor, activity }) => `● ${title}${actor ? ` [${actor}]` : ''}: ${activity?.action ?? 'preparing'}`,
    ),
  ]
    .map((line, index) => (index > 0 ? indent(oneLine(line), 8) : line))
    .join('\n');
}

export function status(options: { board?: string; json?: boolean }, env: Env): Promise<number> {
  return withClient(env, async (client, { owner }) => {
    const state = await client.call('status', {});
    const { items } = await client.call('listBoards', {});
    const named = options.board ? pickBoard(items, options.board) : undefined;
    const boards = [];
    for (const board of named ? [named] : items.filter(({ archived }) => !archived)) {
      const cards = await client.all('listCards', { id: board.id });
      const count = (column: string) => cards.filter((card) => columnOf(card) === column).length;
      const counts = Object.fromEntries(columns.map((column) => [column, count(column)]));
      const running = cards.filter((card) => card.status === 'running' && !needsPerson(card)).map(({ id }) => id);
      boards.push({ ...board, counts, running, needs_you: cards.filter(needsPerson).map(({ id }) => id) });
    }
    if (options.json) {
      printJson({ ...state, pid: owner?.pid ?? null, url: owner?.url ?? null, boards });
      return 0;
    }

    const terminal = new Terminal();
    terminal.say(
      owner
        ? `Running as pid ${owner.pid}, with ${state.busy_slots} of ${state.slots} slots busy and ${state.queued} waiting.\n${signInLink(owner)}`
        : `${state.hosts.length > 0 ? 'No server runs in this home' : 'Muster is not running'}. Start it with: muster serve`,
    );
    if (state.database === 'postgres') for (const host of state.hosts) terminal.say(hostText(host, state.now));
    else if (state.workers.some(({ only_plans }) => only_plans))
      terminal.say('It is a "muster run", and works only its own plans.');
    for (const pause of state.pauses) terminal.warn(pausedText(pause));
    if (state.config_problem) terminal.warn(state.config_problem);
    for (const { id, name, repo, paused, counts, running, needs_you } of boards) {
      terminal.say(
        `\n${terminal.paint('bold', oneLine(name))}${paused ? ' (paused)' : ''}  ${terminal.paint('dim', printable(repo ?? ''))}`,
      );
      if ((await client.call('boardHealth', { id })).folder_missing)
        terminal.say('Its folder is missing. If you moved it, run this in the new folder: muster board set --repo .');
      const filled = Object.entries(counts).flatMap(([column, count]) => (count > 0 ? `${count} ${column}` : []));
      terminal.say(
        [...filled, ...(needs_you.length > 0 ? [`${needs_you.length} waiting for you`] : [])].join(' · ') ||
          'No tasks.',
      );
      const notable = [...needs_you, ...running];
      const tasks = await client.all('listTasks', { id, query: { ids: notable.slice(0, SHOWN_TASKS) } });
      for (const line of taskLines(terminal, tasks)) terminal.say(line);
      if (notable.length > SHOWN_TASKS) terminal.say(`…and ${notable.length - SHOWN_TASKS} more: muster task list`);
    }
    return 0;
  });
}
