import { realpathSync } from 'node:fs';
import { basename, extname, resolve } from 'node:path';
import { z } from 'zod';
import { ConnectionLost } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { fields, parseInput } from '../../contract/input.ts';
import { Land, ModelName, Plan } from '../../contract/plan.ts';
import { readDocument } from '../../platform/config/document.ts';
import type { Env } from '../../platform/config/home.ts';
import { askAbout } from './approvals.ts';
import { type Connection, connect } from './connection.ts';
import { type Followed, followPlan, readPlan } from './follow-plan.ts';
import { oneLine, printJson, Terminal } from './format.ts';
import { showProgress } from './progress.ts';
import { canAsk } from './prompt.ts';
import { stopSignal } from './signals.ts';
import { printSummary } from './summary.ts';

/** --land replaces the file's mode, whatever that is. */
const LandOverridden = z.unknown().optional();

export interface RunOptions {
  repo?: string;
  slots?: number;
  land?: string;
  model?: string;
  again?: boolean;
  json?: boolean;
}

/** Returns the exit status. */
export async function runPlan(file: string, options: RunOptions, env: Env): Promise<number> {
  const flags = parseInput(fields({ '--land': Land.optional(), '--model': ModelName.optional() }), {
    '--land': options.land,
    '--model': options.model,
  });
  const written = readDocument(file, flags['--land'] ? Plan.extend({ land: LandOverridden }) : Plan);
  const plan = {
    ...written,
    name: written.name ?? basename(file, extname(file)),
    land: flags['--land'] ?? written.land,
  };
  const folder = resolve(options.repo ?? '.');
  const terminal = new Terminal(options.json);
  const stop = stopSignal();

  const join = () => connect(env, { slots: options.slots, onlyNamedLanes: true });
  let connection = await join();
  try {
    const status = await connection.client.call('status', {});
    explainSlots(terminal, connection, status.slots, options.slots);
    const board = await connection.client.call('createBoard', {
      query: { reuse: true },
      body: { name: basename(folder) || folder, repo: folder },
    });
    const query = { again: options.again, model: flags['--model'], file: realpathSync(file), from_checkout: true };
    const { items, plan_id, resumed, warnings, ...submitted } = await connection.client.call('submitPlan', {
      id: board.id,
      query,
      body: plan,
    });
    const target = submitted.target.replace(/^([0-9a-f]{12})[0-9a-f]{28,}$/, '$1');
    if (board.repo !== realpathSync(folder)) {
      terminal.warn(
        `Commands, checks and "copy" start at the top of the repository, ${board.repo}, and not in ${folder}.`,
      );
    }
    for (const warning of warnings) terminal.warn(warning);
    const left = items.filter(({ status }) => status !== 'completed').length;
    const size = resumed
      ? `${left} of ${items.length} tasks left`
      : `${items.length} task${items.length === 1 ? '' : 's'}`;
    terminal.say(
      `${resumed ? 'Resuming' : 'Running'} ${terminal.paint('bold', oneLine(plan.name))}: ${size}, in ${board.repo}${board.private_repo ? '' : ` from ${target}`}`,
    );
    if (resumed && left === 0) terminal.say('To do it all over, add --again.');

    const followed: Followed = { id: plan_id, taskIds: items.map(({ id }) => id), lastEventId: status.last_event_id };
    const progress = showProgress(terminal, items);
    const asker = canAsk(terminal) ? askAbout.bind(null, terminal) : undefined;
    try {
      // When the process that owned the home ends first, this one takes over.
      while (
        !(await followPlan(connection.client, followed, progress, stop, asker).then(() => true, isLostConnection))
      ) {
        await connection.close();
        connection = await join();
        await connection.client.call('workPlan', { id: plan_id });
      }
    } finally {
      progress.end();
    }

    const { client, app } = connection;
    if (stop.aborted) await (app ? app.worker?.stop('now') : client.call('interruptPlan', { id: plan_id }));
    const { tasks } = await readPlan(client, followed);
    printSummary(terminal, { tasks, board, target, wasInterrupted: stop.aborted });
    if (options.json) printJson({ tasks });
    if (!stop.aborted) await handOver(terminal, connection, stop);
    return tasks.every(({ status }) => status === 'completed') ? 0 : 1;
  } finally {
    await connection.close();
  }
}

function isLostConnection(error: unknown): false {
  if (error instanceof ConnectionLost) return false;
  throw error;
}

function explainSlots(
  terminal: Terminal,
  { app, owner }: Connection,
  slots: number,
  requested: number | undefined,
): void {
  if (app) {
    if (slots === 0)
      throw new MusterError(
        'invalid_input',
        '"slots" is 0 in config.json, so nothing would run. Raise it, or add --slots.',
      );
    return;
  }
  terminal.say(
    `The Muster at ${owner?.url} (pid ${owner?.pid}) owns this home and does the work, with its own keys and its ${slots} slots.`,
  );
  if (requested !== undefined && requested !== slots)
    terminal.warn('--slots applies only if this process takes over from it.');
}

/** Other plans that were sent to this process stop at a step, and their own commands take them over. */
async function handOver(terminal: Terminal, { app }: Connection, stop: AbortSignal): Promise<void> {
  if (!app?.worker) return;
  const { worker } = app;
  const notice = setTimeout(() => terminal.say("Waiting for another plan's step to end before handing it over…"), 1000);
  stop.addEventListener('abort', () => worker.stop('now'));
  await worker.stop('next_step');
  clearTimeout(notice);
}
