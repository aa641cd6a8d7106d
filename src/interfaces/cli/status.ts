import { type Card, needsPerson } from '../../contract/card.ts';
import { columnOf, columns } from '../../contract/moves.ts';
import type { HostView } from '../../contract/settings.ts';
import { answersFor } from '../../contract/user.ts';
import type { Env } from '../../platform/config/home.ts';
import { pad } from './columns.ts';
import { signInLink, withClient } from './connection.ts';
import { duration, indent, oneLine, pausedText, printable, printJson, Terminal } from './format.ts';
import { t } from './language.ts';
import { pickBoard } from './lookup.ts';
import { RemoteClient } from './remote.ts';
import { taskLines } from './task-text.ts';
import { word } from './words.ts';

const SHOWN_TASKS = 15;

function hostText(
  { host, pid, role, slots, busy_slots, heartbeat_at, is_draining, is_lost, problem, runs }: HostView,
  now: string,
): string {
  const age = duration(Date.parse(now) - Date.parse(heartbeat_at));
  return [
    t(
      `${pad(role, 6)}  ${oneLine(host)}, pid ${pid}: ${is_lost ? 'lost' : `${busy_slots} of ${slots} slots busy`}, heartbeat ${age} ago${is_draining ? ', draining' : ''}`,
      `${pad(role, 6)}  ${oneLine(host)}，pid ${pid}：${is_lost ? '失联' : `槽位占用 ${busy_slots}/${slots}`}，上次心跳在 ${age} 前${is_draining ? '，正在退出' : ''}`,
    ),
    ...(problem && slots > 0 ? [`! ${problem}`] : []),
    ...runs.map(
      ({ title, actor, activity }) =>
        `● ${title}${actor ? ` [${actor}]` : ''}: ${word(activity?.action ?? 'preparing')}`,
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
    const [{ user }, users] = [await client.call('getMe', {}), (await client.call('listUsers', {})).items];
    const boards = [];
    for (const board of named ? [named] : items.filter(({ archived }) => !archived)) {
      const cards = await client.all('listCards', { id: board.id });
      const count = (column: string) => cards.filter((card) => columnOf(card) === column).length;
      const counts = Object.fromEntries(columns.map((column) => [column, count(column)]));
      const running = cards.filter((card) => card.status === 'running' && !needsPerson(card)).map(({ id }) => id);
      const isMine = ({ owner_id }: Card) =>
        answersFor(
          user,
          users.find(({ id }) => id === owner_id),
          board,
        );
      boards.push({
        ...board,
        counts,
        cancelled: cards.filter(({ status, archived }) => status === 'cancelled' && !archived).length,
        running,
        unlanded: cards.filter(({ landing, archived }) => landing.state === 'possible' && !archived).length,
        needs_you: cards.filter((card) => needsPerson(card) && isMine(card)).map(({ id }) => id),
      });
    }
    const waiting = (await client.call('needsYou', {})).count;
    if (options.json) {
      printJson({ ...state, needs_you: waiting, pid: owner?.pid ?? null, url: owner?.url ?? null, boards });
      return 0;
    }

    const terminal = new Terminal();
    const link =
      owner &&
      (client instanceof RemoteClient
        ? oneLine(t(`${owner.url}, as ${user.name}`, `${owner.url}，身份是 ${user.name}`))
        : signInLink(owner));
    terminal.say(
      owner
        ? t(
            `Running as pid ${owner.pid}, with ${state.busy_slots} of ${state.slots} slots busy and ${state.queued} waiting.\n${link}`,
            `正在运行，pid ${owner.pid}，槽位占用 ${state.busy_slots}/${state.slots}，${state.queued} 个在等待。\n${link}`,
          )
        : t(
            `${state.hosts.length > 0 ? 'No server runs in this home' : 'Muster is not running'}. Start it with: muster serve`,
            `${state.hosts.length > 0 ? '这个主目录中没有运行服务器' : 'Muster 没有运行'}。启动它：muster serve`,
          ),
    );
    if (state.database === 'postgres') for (const host of state.hosts) terminal.say(hostText(host, state.now));
    else if (state.workers.some(({ only_plans }) => only_plans))
      terminal.say(
        t('It is a "muster run", and works only its own plans.', '它是一个 "muster run"，只处理自己的计划。'),
      );
    for (const pause of state.pauses) terminal.warn(pausedText(pause));
    if (state.config_problem) terminal.warn(state.config_problem);
    if (waiting > 0 && !named)
      terminal.say(t(`Needs you, on all boards and in chats: ${waiting}`, `所有看板和对话中需要你处理的：${waiting}`));
    for (const { id, name, repo, paused, counts, cancelled, running, unlanded, needs_you } of boards) {
      terminal.say(
        `\n${terminal.paint('bold', oneLine(name))}${paused ? t(' (paused)', '（已暂停）') : ''}  ${terminal.paint('dim', printable(repo ?? ''))}`,
      );
      if ((await client.call('boardHealth', { id })).folder_missing)
        terminal.say(
          t(
            'Its folder is missing. If you moved it, run this in the new folder: muster board set --repo .',
            '找不到它的文件夹。如果你移动了它，请在新文件夹中运行：muster board set --repo .',
          ),
        );
      // On the board, cancelled cards share the column of failed ones.
      const apart = { ...counts, failed: (counts.failed ?? 0) - cancelled, cancelled };
      const filled = Object.entries(apart).flatMap(([column, count]) => (count > 0 ? `${count} ${word(column)}` : []));
      terminal.say(
        [
          ...filled,
          ...(unlanded > 0 ? [t(`${unlanded} not landed yet`, `${unlanded} 个尚未合入`)] : []),
          ...(needs_you.length > 0
            ? [t(`${needs_you.length} waiting for you`, `${needs_you.length} 个需要你处理`)]
            : []),
        ].join(' · ') || t('No tasks.', '没有任务。'),
      );
      const notable = [...needs_you, ...running];
      const tasks = await client.all('listTasks', { id, query: { ids: notable.slice(0, SHOWN_TASKS) } });
      for (const line of taskLines(terminal, tasks)) terminal.say(line);
      if (notable.length > SHOWN_TASKS)
        terminal.say(
          t(
            `…and ${notable.length - SHOWN_TASKS} more: muster task list`,
            `…还有 ${notable.length - SHOWN_TASKS} 个：muster task list`,
          ),
        );
    }
    return 0;
  });
}
