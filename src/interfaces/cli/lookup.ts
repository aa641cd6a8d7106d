// Which board and which task a person means.
import type { Board } from '../../contract/board.ts';
import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { suggest } from '../../contract/input.ts';
import type { Task } from '../../contract/task.ts';
import { isWithin } from '../../platform/paths.ts';
import { movedHint } from './moved-boards.ts';

const TASK_ID = /^task_[0-9a-f]{12}$/;

const choices = (boards: Board[]) => boards.map(({ name, id }) => `"${name}" (${id})`).join(', ');

/** The one that is named, or else the current folder's. */
export function pickBoard(boards: Board[], named: string | undefined, folder = process.cwd()): Board | undefined {
  const live = boards.filter(({ archived }) => !archived);
  const found = named
    ? [
        ...boards.filter(({ id }) => id === named),
        ...live.filter(({ name }) => name.toLowerCase() === named.toLowerCase()),
      ]
    : live
        .filter(({ repo }) => repo && isWithin(folder, repo))
        .filter(({ repo }, _, around) => around.every((other) => isWithin(repo ?? '', other.repo ?? '')));
  if (found.length > 1)
    throw new MusterError('invalid_input', `Several boards fit. Add --board with one of: ${choices(found)}.`);
  if (named && found.length === 0) {
    const names = live.map(({ name }) => name);
    throw new MusterError('not_found', `There is no board "${named}". ${suggest(named, names)}`.trim());
  }
  return found[0];
}

export async function findBoard(client: Client, named: string | undefined, folder?: string): Promise<Board> {
  const { items } = await client.call('listBoards', {});
  const live = items.filter(({ archived }) => !archived);
  const board = pickBoard(items, named, folder) ?? (live.length === 1 && !folder ? live[0] : undefined);
  if (board) return board;
  const problem =
    live.length === 0
      ? 'There is no board yet. "muster task add" makes one, and so do "muster doctor --project --save" and the web app ("muster serve").'
      : `${folder ?? 'This folder'} has no board. Add --board with one of: ${choices(live)}.`;
  throw new MusterError('invalid_input', `${problem}\n${await movedHint(client, live)}`.trim());
}

/** By its number, its key or its id. */
export async function findTask(client: Client, name: string, boardName: string | undefined): Promise<Task> {
  if (TASK_ID.test(name)) return client.call('getTask', { id: name });
  const board = await findBoard(client, boardName);
  const number = Number(/^#?(\d{1,9})$/.exec(name)?.[1]);
  const found = await client.all('listTasks', { id: board.id, query: number ? { number } : { key: name } });
  const live = found.filter(({ archived }) => !archived);
  const [task, ...others] = live.length > 0 ? live : found;
  if (!task)
    throw new MusterError(
      'not_found',
      `"${board.name}" has no task "${name}". "muster task list" shows their numbers.`,
    );
  if (others.length === 0) return task;
  const numbers = [task, ...others].map(({ number }) => number).join(', ');
  throw new MusterError('invalid_input', `Several tasks have the key "${name}". Give one's number: ${numbers}.`);
}
