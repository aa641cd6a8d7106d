// The commands about what enters the target's history: its queue, a task's commit message, and reverts.

import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import type { QueuePlace } from '../../contract/landing.ts';
import type { Env } from '../../platform/config/home.ts';
import { pad, widest } from './columns.ts';
import { withClient } from './connection.ts';
import { Foreground } from './foreground.ts';
import { oneLine, printable, printJson, Terminal } from './format.ts';
import { t } from './language.ts';
import { findBoard, findTask } from './lookup.ts';
import { tail } from './receipt.ts';
import { doing } from './task-text.ts';

interface Options {
  board?: string;
  json?: boolean;
}

function placeText({ state, reverting, message }: QueuePlace): string {
  if (state === 'waiting' || message) return oneLine(message ?? '');
  if (reverting) return state === 'landing' ? t('being reverted', '正在还原') : t('waits to be reverted', '等待还原');
  return state === 'landing' ? t('landing', '合入中') : t('waits to land', '等待合入');
}

export function showQueue(options: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => {
    const { items } = await client.call('listQueue', { id: (await findBoard(client, options.board)).id });
    const names = items.map(({ number, title }) => `#${number} ${oneLine(title).slice(0, 48).toWellFormed()}`);
    const lines = items.map((place, index) => `${pad(names[index] ?? '', widest(names))}  ${placeText(place)}`);
    if (options.json) printJson({ queue: items });
    else new Terminal().say(lines.join('\n') || t('Nothing is waiting to land.', '没有等待合入的任务。'));
    return 0;
  });
}

export function changeMessage(
  name: string,
  paragraphs: string[],
  options: Options & { reset?: boolean },
  env: Env,
): Promise<number> {
  if (options.reset && paragraphs.length > 0)
    throw new MusterError(
      'invalid_input',
      t('Give a message or --reset, not both.', '请给出提交说明或 --reset，二者只能选一。'),
    );
  return withClient(env, async (client) => {
    let task = await findTask(client, name, options.board);
    const body = { version: task.version, commit_message: options.reset ? null : paragraphs.join('\n\n') };
    if (options.reset || paragraphs.length > 0) task = await client.call('changeTask', { id: task.id, body });
    const none = t(
      `#${task.number} has no finished work that has yet to land.`,
      `#${task.number} 没有已完成且尚未合入的成果。`,
    );
    if (options.json) printJson(task);
    else new Terminal().say(task.commit_message === null ? none : printable(task.commit_message));
    return 0;
  });
}

interface RevertOptions extends Options {
  message?: string;
  withDependents?: boolean;
  reopen?: boolean;
}

export async function revert(name: string, options: RevertOptions, env: Env): Promise<number> {
  if (options.reopen && !options.message?.trim())
    throw new MusterError(
      'invalid_input',
      t('With --reopen, say with --message what was wrong.', '使用 --reopen 时，请用 --message 说明哪里有问题。'),
    );
  const terminal = new Terminal(options.json);
  const foreground = await Foreground.open(env, terminal, undefined);
  try {
    const { last_event_id: lastEventId } = await foreground.client.call('status', {});
    const { id, number, board_id, landing } = await findTask(foreground.client, name, options.board);
    const onTop = (await foreground.client.call('listLandedOnTop', { id })).items
      .map((task) => `#${task.number}`)
      .join(', ');
    const body = { reason: options.message, with_dependents: options.withDependents, reopen: options.reopen };
    const queued = await foreground.client.call('revert', { id, body });
    const { paused } = await foreground.client.call('getBoard', { id: board_id });
    async function read(client: Client) {
      const task = await client.call('getTask', { id });
      return {
        tasks: [task],
        active: !paused && (task.status === 'ready' || task.status === 'running' || !!task.waiting?.until),
      };
    }
    await foreground.follow({ taskIds: [id], lastEventId, read, resume: async () => {} }, [queued]);

    const task = await foreground.client.call('getTask', { id });
    const { items } = await foreground.client.call('taskEvents', {
      id,
      query: { kinds: ['LANDING_UNDONE'], cursor: String(lastEventId) },
    });
    const why = task.error ? `${task.error.message}\n${tail(task.error.output)}`.trim() : `#${number}: ${doing(task)}`;
    const isReverted = items.length > 0;
    if (isReverted)
      terminal.say(t(`#${number} is reverted on ${landing.target}.`, `#${number} 已在 ${landing.target} 上还原。`));
    else console.error(printable(why));
    if (onTop && isReverted && options.withDependents)
      terminal.say(t(`So is what was built on it: ${onTop}.`, `基于它的任务也已还原：${onTop}。`));
    else if (onTop && isReverted)
      terminal.warn(
        t(
          `What was built on it stays, unless you revert that too: ${onTop}.`,
          `基于它的任务仍然保留，除非你也还原它们：${onTop}。`,
        ),
      );
    else if (onTop && !options.withDependents)
      terminal.warn(
        t(
          `--with-dependents takes along what was built on it: ${onTop}.`,
          `加上 --with-dependents 可连同基于它的任务一起还原：${onTop}。`,
        ),
      );
    if (options.json) printJson(task);
    await foreground.handOver();
    return isReverted ? 0 : 1;
  } finally {
    await foreground.connection.close();
  }
}
