import type { BodyOf } from '../../contract/api.ts';
import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import type { Lesson } from '../../contract/lesson.ts';
import type { Env } from '../../platform/config/home.ts';
import { columnsOf } from './columns.ts';
import { withClient } from './connection.ts';
import { oneLine, printJson, Terminal } from './format.ts';
import { t } from './language.ts';
import { findBoard } from './lookup.ts';

interface Options {
  board?: string;
  json?: boolean;
}

const statusNames: Record<Lesson['status'], string> = {
  proposed: t('proposed', '待确认'),
  accepted: t('accepted', '已采纳'),
  dropped: t('dropped', '已丢弃'),
  filed: t('in AGENTS.md', '已写入 AGENTS.md'),
};

const FULL = t(
  'The prompts are full, so some lessons are left out. Drop or shorten some, or run "muster lesson file".',
  '提示词已满，有些经验没有放入。请丢弃或缩短一些，或运行 "muster lesson file"。',
);

const linesOf = (lessons: Lesson[]) =>
  columnsOf(
    lessons.map(({ number, status, is_left_out, source, text }) => [
      String(number),
      is_left_out ? t('left out', '未放入') : statusNames[status],
      source ? `#${source.number}` : t('you', '你'),
      oneLine(text),
    ]),
  ).join('\n');

/** `act` returns what is printed: as JSON, and for a person. */
function onBoard(
  { board, json }: Options,
  env: Env,
  act: (client: Client, id: string) => Promise<{ value: object; text: string; isFull?: boolean }>,
): Promise<number> {
  return withClient(env, async (client) => {
    const { value, text, isFull } = await act(client, (await findBoard(client, board)).id);
    if (json) printJson(value);
    else new Terminal().say(text);
    if (isFull) new Terminal().warn(FULL);
    return 0;
  });
}

const shownAlone = (lesson: Lesson) => ({ value: lesson, text: linesOf([lesson]), isFull: lesson.is_left_out });

export const listLessons = (options: Options, env: Env) =>
  onBoard(options, env, async (client, id) => {
    const { items, used, room } = await client.call('listLessons', { id });
    const text = linesOf(items) || t('This board has no lessons yet.', '这个看板还没有经验。');
    return { value: { lessons: items, used, room }, text, isFull: items.some(({ is_left_out }) => is_left_out) };
  });

export const addLesson = (text: string, options: Options, env: Env) =>
  onBoard(options, env, async (client, id) => shownAlone(await client.call('addLesson', { id, body: { text } })));

export const changeLesson = (number: number, body: BodyOf<'changeLesson'>, options: Options, env: Env) =>
  onBoard(options, env, async (client, id) => {
    const lesson = (await client.call('listLessons', { id })).items.find((each) => each.number === number);
    if (lesson) return shownAlone(await client.call('changeLesson', { id: lesson.id, body }));
    throw new MusterError(
      'not_found',
      t(
        `There is no lesson ${number}. "muster lesson list" shows their numbers.`,
        `没有第 ${number} 条经验。用 "muster lesson list" 查看编号。`,
      ),
    );
  });

export const fileLessons = (options: Options, env: Env) =>
  onBoard(options, env, async (client, id) => {
    const task = await client.call('fileLessons', { id });
    const text = t(
      `#${task.number} ${oneLine(task.title)} is in the backlog. To start it: muster task start ${task.number}`,
      `#${task.number} ${oneLine(task.title)} 已加入待办。启动：muster task start ${task.number}`,
    );
    return { value: task, text };
  });
