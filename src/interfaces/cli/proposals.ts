// `muster plan`, and `muster task specify --propose`.

import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { refusalOf } from '../../contract/moves.ts';
import type { NewProposal, Proposal } from '../../contract/pipeline.ts';
import type { Plan } from '../../contract/plan.ts';
import { concise } from '../../contract/plan.ts';
import type { Task } from '../../contract/task.ts';
import { hasSpent, passesByItself } from '../../contract/task.ts';
import { yamlOf } from '../../platform/config/document.ts';
import type { Env } from '../../platform/config/home.ts';
import { describeEvent } from './event-lines.ts';
import { Foreground } from './foreground.ts';
import { oneLine, printable, printJson, shellWord, spentText, Terminal } from './format.ts';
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
        'The Muster that serves this home has no slots, so no agent can work. Give it one.',
      );
    const { id } = await client.call('propose', { id: boardId, body: wanted });
    await followProposal(foreground, id, last_event_id, terminal);
    const proposal = await client.call('getProposal', { id });
    const error = proposal.error ?? {
      code: proposal.waiting ? 'needs_setup' : 'stopped',
      message: proposal.waiting?.message ?? 'Stopped.',
    };
    if (proposal.notes) terminal.say(`\n${printable(proposal.notes)}\n`);
    if (proposal.state === 'ready') await use(proposal, client, terminal);
    else terminal.say(printable(`No proposal was made. ${error.message}`));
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
      'Say what you want, as in: muster plan "Add a CSV export". Or name a task with --task.',
    );
  if (output && (existsSync(output) || !existsSync(dirname(output))))
    throw new MusterError(
      'invalid_input',
      `${output} is already there, or its folder is not. Give --output a new file in a folder that exists.`,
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
          ? `Wrote ${output}. Review it, then: ${run}`
          : `Nothing is started. Save this as plan.yaml, review it, then: ${run}`,
      );
    },
    json,
  );
}

export async function proposeSpecifications(names: string[], options: Options, env: Env): Promise<number> {
  if (names.length > 1) throw new MusterError('invalid_input', '--propose takes one task at a time.');
  let card: Task;
  return withProposal(
    async (client) => {
      card = await findTask(client, names[0] ?? '', options.board);
      if (refusalOf(card, 'specify'))
        throw new MusterError('illegal_move', `"${card.title}" is not in triage, so there is nothing to specify.`);
      return [card.board_id, { kind: 'task', task: card.id }];
    },
    env,
    async ({ task: proposed }, client, terminal) => {
      await client.call('changeTask', { id: card.id, body: { ...proposed, version: card.version } });
      const task = await client.call('specify', { id: card.id });
      if (options.json) printJson(task);
      else process.stdout.write(yamlOf(proposed ?? {}));
      terminal.say(
        `#${task.number} is in the backlog, where you can edit it. To start it: muster task start ${task.number}`,
      );
    },
    options.json,
  );
}
