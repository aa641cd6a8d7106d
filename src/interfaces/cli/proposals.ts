// `muster plan`, and `muster task specify --propose`.

import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { refusalOf } from '../../contract/moves.ts';
import type { NewProposal, Proposal } from '../../contract/pipeline.ts';
import { concise, type Plan } from '../../contract/plan.ts';
import { hasSpent, passesByItself, type Task } from '../../contract/task.ts';
import { yamlOf } from '../../platform/config/document.ts';
import type { Env } from '../../platform/config/home.ts';
import { describeEvent } from './event-lines.ts';
import { Foreground } from './foreground.ts';
import { oneLine, printable, printJson, shellWord, spentText, Terminal } from './format.ts';
import { t } from './language.ts';
import { findTask } from './lookup.ts';
import { printPlan } from './pipelines.ts';
import { boardToAddTo } from './tasks.ts';

interface Options {
  board?: string;
  agent?: string;
  model?: string;
  json?: boolean;
}

/** Resolves once the proposal has ended or waits for a person, or when the signal aborts. */
async function followProposal(
  { client, stop }: Foreground,
  id: string,
  after: number,
  terminal: Terminal,
): Promise<void> {
  const done = new AbortController();
  await client.follow(after, AbortSignal.any([stop, done.signal]), {
    onEvent(event) {
      if (event.session_id !== id) return;
      if (
        event.kind === 'RUN_ENDED' ||
        (event.kind === 'RUN_PARKED' && event.data.reason !== 'held' && !passesByItself(event.data.reason))
      )
        return done.abort();
      const line = event.kind === 'RUN_PARKED' ? event.data.message : describeEvent({ ...event, actor: null });
      if (line) terminal.say(terminal.paint('dim', oneLine(line)));
    },
  });
}

/** All but the proposal itself goes to standard error. Returns the exit status. */
async function withProposal(
  body: (client: Client, terminal: Terminal) => Promise<[boardId: string, NewProposal]>,
  env: Env,
  use: (proposal: Proposal, client: Client, terminal: Terminal) => Promise<void>,
  json: boolean | undefined,
): Promise<number> {
  const terminal = new Terminal(true);
  const foreground = await Foreground.open(env, terminal, 1);
  const { client } = foreground;
  try {
    const [boardId, wanted] = await body(client, terminal);
    const { last_event_id, slots } = await client.call('status', {});
    if (slots === 0)
      throw new MusterError(
        'illegal_move',
        t(
          'The Muster that serves this home has no slots, so no agent can work. Give it one.',
          '服务于这个主目录的 Muster 没有槽位，智能体无法工作。请给它一个槽位。',
        ),
      );
    const { id } = await client.call('propose', { id: boardId, body: wanted });
    await followProposal(foreground, id, last_event_id, terminal);
    const proposal = await client.call('getProposal', { id });
    const error = proposal.error ?? {
      code: proposal.waiting ? 'needs_setup' : 'stopped',
      message: proposal.waiting?.message ?? t('Stopped.', '已停止。'),
    };
    if (proposal.notes) terminal.say(`\n${printable(proposal.notes)}\n`);
    if (proposal.state === 'ready') await use(proposal, client, terminal);
    else terminal.say(printable(t(`No proposal was made. ${error.message}`, `没有给出提议。${error.message}`)));
    if (json && proposal.state !== 'ready') printJson({ error });
    if (hasSpent(proposal.spent)) terminal.say(terminal.paint('dim', spentText(proposal.spent)));
    await client.call('dismissProposal', { id });
    await foreground.handOver();
    return proposal.state === 'ready' ? 0 : 1;
  } finally {
    await foreground.connection.close();
  }
}

export function proposePlan(
  words: string[],
  options: Options & { task?: string; output?: string },
  env: Env,
): Promise<number> {
  const { output, json, agent, model } = options;
  const text = words.join(' ').trim() || undefined;
  if (!text && !options.task)
    throw new MusterError(
      'invalid_input',
      t(
        'Say what you want, as in: muster plan "Add a CSV export". Or name a task with --task.',
        '请说明你想要什么，例如：muster plan "添加 CSV 导出"。或用 --task 指定一个任务。',
      ),
    );
  if (output && (existsSync(output) || !existsSync(dirname(output))))
    throw new MusterError(
      'invalid_input',
      t(
        `${output} is already there, or its folder is not. Give --output a new file in a folder that exists.`,
        `${output} 已存在，或它所在的文件夹不存在。请给 --output 指定现有文件夹中的一个新文件。`,
      ),
    );
  let card: Task | undefined;
  return withProposal(
    async (client, terminal) => {
      card = options.task ? await findTask(client, options.task, options.board) : undefined;
      return [
        card?.board_id ?? (await boardToAddTo(client, options.board, terminal)).id,
        { kind: 'plan', text, task: card?.id, agent, model },
      ];
    },
    env,
    async ({ plan, notes }, _, terminal) => {
      const comment = notes ? `${printable(notes).replaceAll(/^/gm, '# ')}\n` : '';
      if (output)
        await writeFile(
          output,
          /\.json$/i.test(output) ? `${JSON.stringify(concise(plan), null, 2)}\n` : comment + yamlOf(plan as Plan),
        );
      if (json || !output) printPlan(plan as Plan, json);
      const run = `muster run ${shellWord(output ?? 'plan.yaml')}${card ? ` --for ${card.number}` : ''}`;
      terminal.say(
        output
          ? t(`Wrote ${output}. Review it, then: ${run}`, `已写入 ${output}。审阅后运行：${run}`)
          : t(
              `Nothing is started. Save this as plan.yaml, review it, then: ${run}`,
              `没有启动任何任务。把它保存为 plan.yaml，审阅后运行：${run}`,
            ),
      );
    },
    json,
  );
}

export async function proposeSpecifications(names: string[], options: Options, env: Env): Promise<number> {
  if (names.length > 1)
    throw new MusterError(
      'invalid_input',
      t('--propose takes one task at a time.', '--propose 一次只能处理一个任务。'),
    );
  let card: Task;
  return withProposal(
    async (client) => {
      card = await findTask(client, names[0] ?? '', options.board);
      if (refusalOf(card, 'specify'))
        throw new MusterError(
          'illegal_move',
          t(
            `"${card.title}" is not in triage, so there is nothing to specify.`,
            `“${card.title}”不在待梳理中，无需细化。`,
          ),
        );
      return [card.board_id, { kind: 'task', task: card.id }];
    },
    env,
    async ({ task: proposed }, client, terminal) => {
      await client.call('changeTask', { id: card.id, body: { ...proposed, version: card.version } });
      const task = await client.call('specify', { id: card.id });
      if (options.json) printJson(task);
      else process.stdout.write(yamlOf(proposed ?? {}));
      terminal.say(
        t(
          `#${task.number} is in the backlog, where you can edit it. To start it: muster task start ${task.number}`,
          `#${task.number} 已在待办中，可以在那里编辑。启动它：muster task start ${task.number}`,
        ),
      );
    },
    options.json,
  );
}
