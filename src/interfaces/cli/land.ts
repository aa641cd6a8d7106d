import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { z } from 'zod';
import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { line } from '../../contract/plan.ts';
import type { Task } from '../../contract/task.ts';
import { readDocument } from '../../platform/config/document.ts';
import type { Env } from '../../platform/config/home.ts';
import { inBatches } from '../../platform/db/schema.ts';
import type { Followed } from './follow.ts';
import { Foreground } from './foreground.ts';
import { printable, printJson, Terminal } from './format.ts';
import { findBoard, findTask } from './lookup.ts';
import { planNameOf } from './run.ts';
import { printSummary } from './summary.ts';

// `muster land`.

export interface LandOptions {
  board?: string;
  repo?: string;
  slots?: number;
  json?: boolean;
}

const IDS_A_REQUEST = 200;

/** A name is a plan's file, or else a task, or else a plan. */
async function resolveNames(client: Client, names: string[], { board: boardName, repo }: LandOptions) {
  const [tasks, plans]: [Task[], string[]] = [[], []];
  let boardId = boardName;
  if (repo) boardId = (await findBoard(client, boardName, await realpath(repo).catch(() => repo))).id;
  for (const name of names) {
    if (/\.(ya?ml|json)$/i.test(name) && existsSync(name))
      plans.push(planNameOf(name, readDocument(name, z.object({ name: line(200).optional() }))));
    else {
      const task = await findTask(client, name, boardId).catch((error) =>
        error.code === 'not_found' && !/^(#?\d+|task_.*)$/.test(name) ? undefined : Promise.reject(error),
      );
      if (task) tasks.push(task);
      else plans.push(name);
    }
  }
  const board = await (tasks[0] ? client.call('getBoard', { id: tasks[0].board_id }) : findBoard(client, boardId));
  return { board, body: { tasks: tasks.map(({ id }) => id), plans } };
}

export async function land(names: string[], options: LandOptions, env: Env): Promise<number> {
  const terminal = new Terminal(options.json);
  const foreground = await Foreground.open(env, terminal, options.slots);
  try {
    const status = await foreground.client.call('status', {});
    const { board, body } = await resolveNames(foreground.client, names, options);
    if (board.paused)
      throw new MusterError(
        'illegal_move',
        `The board "${board.name}" is paused, so nothing lands. Resume it in the web app.`,
      );
    foreground.explainSlots(status.slots, options.slots);

    const request = (client: Client) => client.call('landTasks', { id: board.id, body });
    const { queued, refused } = await request(foreground.client).catch((error) => {
      throw error.code === 'not_found'
        ? new MusterError('not_found', error.message.replace('has no plan', 'has no task or plan'))
        : error;
    });
    const refusals = refused.map(({ error }) => error.message).join('\n');
    if (queued.length === 0)
      throw new MusterError(
        'illegal_move',
        refusals || "There is nothing to land: the work was done in the board's own folder.",
      );

    const followed: Followed = {
      taskIds: queued,
      lastEventId: status.last_event_id,
      async read(client) {
        const tasks: Task[] = [];
        for (const ids of inBatches(queued, IDS_A_REQUEST))
          tasks.push(...(await client.all('listTasks', { id: board.id, query: { ids } })));
        return {
          tasks,
          active: tasks.some(({ status, waiting }) => status === 'ready' || status === 'running' || waiting?.until),
        };
      },
      resume: request,
    };
    await foreground.follow(followed, (await followed.read(foreground.client)).tasks);

    const { tasks } = await followed.read(foreground.client);
    printSummary(terminal, {
      tasks,
      board,
      target: tasks[0]?.landing.target ?? board.target,
      wasInterrupted: foreground.stop.aborted,
    });
    if (refusals) console.error(printable(refusals));
    if (options.json) printJson({ tasks, refused });
    await foreground.handOver();
    const isThrough = ({ status, landing }: Task) =>
      status === 'completed' && ['landed', 'proposed', 'none'].includes(landing.state);
    return !refusals && tasks.every(isThrough) ? 0 : 1;
  } finally {
    await foreground.connection.close();
  }
}
