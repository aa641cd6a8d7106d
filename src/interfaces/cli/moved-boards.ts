// Boards whose folder is no longer where it was.

import type { Board } from '../../contract/board.ts';
import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { t } from './language.ts';

export async function lostBoards(client: Client, boards: Board[]): Promise<Board[]> {
  const lost: Board[] = [];
  for (const board of boards)
    if (!board.archived && (await client.call('boardHealth', { id: board.id })).folder_missing) lost.push(board);
  return lost;
}

const places = (boards: Board[]) =>
  boards
    .map(({ name, id, repo }) => t(`"${name}" (${id}, was at ${repo})`, `“${name}”（${id}，原在 ${repo}）`))
    .join(', ');

/** For a folder that seems to have no board. Empty when no board has lost its folder. */
export async function movedHint(client: Client, boards: Board[]): Promise<string> {
  const [first, ...others] = await lostBoards(client, boards);
  if (!first) return '';
  const fact =
    others.length === 0
      ? t(
          `The board "${first.name}" has lost its folder, ${first.repo}. If you moved it`,
          `看板“${first.name}”找不到它的文件夹 ${first.repo}。如果你移动了它`,
        )
      : t(
          `These boards have lost their folders: ${places([first, ...others])}. If you moved one`,
          `这些看板找不到各自的文件夹：${places([first, ...others])}。如果你移动了其中一个`,
        );
  return t(
    `${fact}, run this in the new folder: muster board set --repo .`,
    `${fact}，请在新文件夹中运行：muster board set --repo .`,
  );
}

/** Points the board that was moved to `repo` at it. */
export async function claimMovedBoard(client: Client, lost: Board[], repo: string): Promise<Board> {
  const moveHere = ({ id }: Board) => client.call('changeBoard', { id, body: { repo } });
  if (lost.length === 1 && lost[0]) return moveHere(lost[0]);
  // The server refuses a repository that lacks a board's work. A board with no work would take any.
  for (const board of lost.filter(({ private_repo }) => !private_repo)) {
    if (!(await client.all('listTasks', { id: board.id })).some(({ start_commit }) => start_commit)) continue;
    const moved = await moveHere(board).catch((error) =>
      error.code === 'invalid_input' ? undefined : Promise.reject(error),
    );
    if (moved) return moved;
  }
  throw new MusterError(
    'invalid_input',
    lost.length === 0
      ? t(
          `No board has lost its folder. Add --board to say which is now at ${repo}, or make one there with: muster doctor --project --save`,
          `没有看板丢失文件夹。请用 --board 指明现在位于 ${repo} 的是哪一个，或在那里新建：muster doctor --project --save`,
        )
      : t(
          `Several boards have lost their folders. Add --board with one of: ${places(lost)}.`,
          `有多个看板找不到文件夹。请用 --board 指定其中一个：${places(lost)}。`,
        ),
  );
}
