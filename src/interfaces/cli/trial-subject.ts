// What `muster doctor --project` tries: a board or the proposal for one, with the person's edits.

import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Board, type BoardSuggestion, NewBoard } from '../../contract/board.ts';
import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { parseInput } from '../../contract/input.ts';
import { lines, verbatim } from '../../contract/text.ts';
import { changedSettings, type Given, isBare, type Settings } from './board-settings.ts';
import { t } from './language.ts';
import { pickBoard } from './lookup.ts';
import { movedHint } from './moved-boards.ts';

export interface Subject {
  board: Board | undefined;
  /** What Muster proposes for the folder, whether or not that is tried. */
  suggestion: BoardSuggestion | null;
  /** The proposal stands in for a board that is missing or has nothing to run. */
  isProposed: boolean;
  settings: Settings;
  /** Says that a board may have been moved here. */
  hint: string;
}

export interface Place {
  board?: string;
  repo?: string;
}

export async function findSubject(client: Client, place: Place, given: Given): Promise<Subject> {
  const asked = resolve(place.repo ?? '.');
  const here = await realpath(asked).catch(() => asked);
  const { items } = await client.call('listBoards', {});
  const suggestFor = async (folder: string) =>
    (await client.call('suggestBoard', { query: { folder, split: true } })).suggestion;
  const own = place.board ? null : await suggestFor(here);
  // The board of a folder around this repository is another project's.
  const fitting = own ? items.filter(({ repo }) => repo === own.repo) : items;
  const board = pickBoard(fitting, place.board, here);
  const isElsewhere = board?.repo && (place.board || board.subfolder);
  const suggestion = isElsewhere
    ? await suggestFor(resolve(board.repo ?? '', board.subfolder ?? '.')).catch(() => null)
    : own;
  const hint = board ? '' : await movedHint(client, items);
  const refuse = (message: string) => new MusterError('invalid_input', lines(verbatim(message), verbatim(hint)));
  if (!board && !suggestion)
    throw refuse(
      t(
        `${here} is in no git repository, so there is no commit to try. Run this in your project, or add --repo with its folder. For a new project, run "git init" and commit first.`,
        `${here} 不在 git 仓库中，没有可试运行的提交。请在你的项目中运行，或用 --repo 指定其文件夹。新项目请先运行 "git init" 并提交。`,
      ),
    );

  const isProposed = !!suggestion && (!board || isBare(board));
  const proposal = isProposed ? parseInput(NewBoard, suggestion) : undefined;
  const stored = board ?? { install: null, setup: null, setup_env: [], copy: [], checks: [] };
  // A set-up that is given by itself may well install, as every set-up did before there were installs.
  const install = 'setup' in given && !given.install_inputs ? null : (proposal?.install ?? null);
  // And an install that is given takes the place of the proposed set-up's lines that it holds.
  const ownInstall = typeof given.install === 'string' ? given.install : '';
  const setup =
    proposal?.setup
      ?.split('\n')
      .filter((line) => !ownInstall.includes(line))
      .join('\n') || null;
  const proposed = { install, setup, checks: [...(proposal?.checks ?? []), ...stored.checks] };
  const settings = changedSettings({ ...stored, ...(proposal && proposed) }, given);
  if (isBare(settings)) {
    const why =
      'install' in given || 'setup' in given || given.checks
        ? t(
            'With no install, set-up or check there is nothing to try.',
            '没有安装命令、初始化命令或检查，没有可试运行的内容。',
          )
        : t(
            `There is nothing to try: ${board ? `the board "${board.name}" has no set-up or check, and ` : ''}Muster found no way to install or test ${board?.repo ?? here} in its committed files.`,
            `没有可试运行的内容：${board ? `看板“${board.name}”没有初始化命令或检查，而且 ` : ''}Muster 在 ${board?.repo ?? here} 已提交的文件中没有找到安装或测试的办法。`,
          );
    throw refuse(
      t(
        `${why} Name the commands yourself, such as: muster doctor --project --setup make --check 'make test'`,
        `${why}请自己给出命令，例如：muster doctor --project --setup make --check 'make test'`,
      ),
    );
  }
  return { board, suggestion, isProposed, settings, hint };
}
