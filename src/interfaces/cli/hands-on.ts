// The `muster task` commands for working beside the agent.

import { setTimeout as sleep } from 'node:timers/promises';
import { MusterError } from '../../contract/errors.ts';
import type { EventData } from '../../contract/events.ts';
import { passesByItself } from '../../contract/task.ts';
import type { Env } from '../../platform/config/home.ts';
import { columnsOf } from './columns.ts';
import { withClient } from './connection.ts';
import { Foreground } from './foreground.ts';
import { answerWith, oneLine, outputLines, printable, printJson, Terminal } from './format.ts';
import { t } from './language.ts';
import { findTask } from './lookup.ts';
import { warnOfObstacles } from './tasks.ts';

interface Options {
  board?: string;
  json?: boolean;
  message?: string;
}

const POLL_MS = 250;

export function preview(name: string, options: Options & { stop?: boolean }, env: Env): Promise<number> {
  const terminal = new Terminal(true);
  return withClient(env, async (client) => {
    const { id } = await findTask(client, name, options.board);
    let now = await client.call(options.stop ? 'stopPreview' : 'getPreview', { id });
    if (options.stop) {
      if (options.json) printJson(now);
      else terminal.say(t('No preview of it is running now.', '它现在没有正在运行的预览。'));
      return 0;
    }
    if (now.state === 'stopped' || now.state === 'failed') now = await client.call('startPreview', { id });
    if (now.state !== 'running') terminal.say(printable(t(`Starting: ${now.command}`, `正在启动：${now.command}`)));
    for (let told: string | null = null; now.state === 'preparing' || now.state === 'starting'; ) {
      if (now.problem && now.problem !== told) terminal.warn(now.problem);
      told = now.problem;
      await sleep(POLL_MS);
      now = await client.call('getPreview', { id });
    }
    const link = now.state === 'running' ? await client.call('previewLink', { id }) : undefined;
    if (options.json) printJson({ ...now, ...link });
    else if (link) {
      terminal.say(t('Open this within a minute. It works once.', '请在一分钟内打开，只能使用一次。'));
      console.log(link.url);
    } else
      terminal.say(
        [...outputLines(now.log), printable(now.problem ?? t('The preview is stopped.', '预览已停止。'))].join('\n'),
      );
    return link ? 0 : 1;
  });
}

export function takeOver(name: string, options: Options, env: Env): Promise<number> {
  return withClient(env, async (client, { owner }) => {
    const { id, number } = await findTask(client, name, options.board);
    let task = await client.call('takeOver', { id });
    if (task.taken_over === 'pausing')
      new Terminal(true).say(t('Waiting for its agent to finish the step…', '正在等智能体完成当前步骤…'));
    while (owner && task.taken_over === 'pausing')
      task = await sleep(POLL_MS).then(() => client.call('getTask', { id }));
    const next = `muster task shell ${number}`;
    return answerWith(
      options,
      task,
      t(
        `#${number} is yours. Edit ${task.workspace}, or open a shell there with: ${next}\nWhen you are done: muster task hand-back ${number}`,
        `#${number} 已由你接手。可以修改 ${task.workspace}，或在那里打开 shell：${next}\n完成后运行：muster task hand-back ${number}`,
      ),
    );
  });
}

export function handBack(name: string, options: Options, env: Env): Promise<number> {
  return withClient(env, async (client, connection) => {
    const { id, number } = await findTask(client, name, options.board);
    const task = await client.call('handBack', { id, body: { text: options.message } });
    await warnOfObstacles(connection, [task], new Terminal(options.json));
    return answerWith(
      options,
      task,
      t(`#${number} goes on, and its agent is told what you changed.`, `#${number} 将继续，智能体会得知你的改动。`),
    );
  });
}

export function rewind(name: string, given: string | undefined, options: Options, env: Env): Promise<number> {
  if (given !== undefined && !/^\d{1,9}$/.test(given))
    throw new MusterError(
      'invalid_input',
      t(
        `"${given}" is no number of a message. Leave it out to list them.`,
        `"${given}" 不是消息的编号。不给出编号即可列出它们。`,
      ),
    );
  return withClient(env, async (client, connection) => {
    const { id, number } = await findTask(client, name, options.board);
    if (given !== undefined) {
      const task = await client.call('rewind', { id, body: { seq: Number(given), text: options.message } });
      await warnOfObstacles(connection, [task], new Terminal(options.json));
      return answerWith(
        options,
        task,
        t(`#${number} goes on from before message ${given}.`, `#${number} 将从第 ${given} 条消息之前继续。`),
      );
    }
    const { session_id, seqs } = await client.call('listRewindPoints', { id });
    const entries = session_id
      ? (await client.all('getTranscript', { id: session_id })).filter(({ seq }) => seqs.includes(seq))
      : [];
    const rows = entries.map(({ seq, kind, text, calls }) => [
      String(seq),
      kind === 'person' ? t('you', '你') : t('agent', '智能体'),
      [...oneLine(calls.map(({ name, detail }) => `${name} ${detail}`).join('; ') || text)].slice(0, 100).join(''),
    ]);
    if (options.json) printJson({ session_id, messages: entries });
    else
      new Terminal().say(
        columnsOf(rows).join('\n') || t(`#${number} has no message to go back to.`, `#${number} 没有可回退到的消息。`),
      );
    return 0;
  });
}

export async function ask(name: string, words: string[], options: Options, env: Env): Promise<number> {
  const terminal = new Terminal(true);
  const foreground = await Foreground.open(env, terminal, 1);
  const { client, stop } = foreground;
  try {
    const { id } = await findTask(client, name, options.board);
    const { last_event_id, slots } = await client.call('status', {});
    if (slots === 0)
      terminal.warn(
        t(
          'The Muster that serves this home has no slots, so the answer waits for one.',
          '服务于这个主目录的 Muster 没有槽位，回答要等到有槽位为止。',
        ),
      );
    const { question_id } = await client.call('ask', { id, body: { text: words.join(' ') } });
    const done = new AbortController();
    let answer = undefined as EventData['QUESTION_ANSWERED'] | undefined;
    await client.follow(last_event_id, AbortSignal.any([stop, done.signal]), {
      onEvent(event) {
        if (event.kind === 'RUN_PARKED' && event.session_id === question_id && passesByItself(event.data.reason))
          terminal.warn(event.data.message);
        if (event.kind !== 'QUESTION_ANSWERED' || event.data.question_id !== question_id) return;
        answer = event.data;
        done.abort();
      },
    });
    if (answer && options.json) printJson(answer);
    else if (answer) (answer.error ? terminal : new Terminal()).say(printable(answer.error?.message ?? answer.text));
    await foreground.handOver();
    return answer && !answer.error ? 0 : 1;
  } finally {
    await foreground.connection.close();
  }
}
