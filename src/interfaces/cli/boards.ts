// The `muster board` commands.

import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { type Board, BoardChanges } from '../../contract/board.ts';
import type { Client } from '../../contract/client.ts';
import { MusterError } from '../../contract/errors.ts';
import { fields, parseInput } from '../../contract/input.ts';
import type { Env } from '../../platform/config/home.ts';
import {
  changedSettings,
  type HostFlags,
  readHosts,
  readSettings,
  type SettingFlags,
  withCheckTimeout,
} from './board-settings.ts';
import { boardInFull } from './board-text.ts';
import { withClient } from './connection.ts';
import { printJson, Terminal } from './format.ts';
import { t } from './language.ts';
import { findBoard, pickBoard, pickUser } from './lookup.ts';
import { claimMovedBoard, lostBoards } from './moved-boards.ts';
import { dollarsFrom } from './options.ts';
import { RemoteClient } from './remote.ts';

interface Options {
  board?: string;
  json?: boolean;
}

export interface SetOptions extends Options, SettingFlags, HostFlags {
  repo?: string;
  target?: string;
  subfolder?: string | false;
  land?: string;
  merge?: string;
  checkTimeout?: number;
  trainLength?: number;
  branchTemplate?: string | false;
  draftPullRequests?: boolean;
  followUp?: string;
  followUpRounds?: number;
  hooks?: boolean;
  proof?: boolean;
  preview?: string | false;
  paused?: boolean;
  people?: string[] | false;
  secondPerson?: boolean;
  selfStartUsd?: string | false;
}

const { shape } = BoardChanges;
const Flags = fields({
  '--repo': shape.repo,
  '--target': shape.target,
  '--subfolder': shape.subfolder,
  '--land': shape.land,
  '--merge': shape.merge,
  '--train-length': shape.train_length,
  '--branch-template': shape.branch_template,
  '--draft-pull-requests': shape.draft_pull_requests,
  '--follow-up': shape.follow_up,
  '--follow-up-rounds': shape.follow_up_rounds,
  '--hooks': shape.hooks,
  '--proof': shape.proof,
  '--preview': shape.preview,
  '--paused': shape.paused,
  '--second-person': shape.second_person,
  '--self-start-usd': shape.self_start_usd,
});

async function report(client: Client, board: Board, { json }: Options): Promise<number> {
  const { note: remote } = await client.call('boardRemote', { id: board.id });
  const health = { ...(await client.call('boardHealth', { id: board.id })), remote };
  const isAdmin = (await client.call('getMe', {})).user.role === 'admin';
  const { offer = null } = isAdmin ? await client.call('offerInstall', { id: board.id }) : {};
  const terminal = new Terminal();
  if (json) printJson({ ...board, health, install_offer: offer });
  else terminal.say(boardInFull(terminal, board, health, offer, (await client.call('listUsers', {})).items));
  return 0;
}

export function showBoard(options: Options, env: Env): Promise<number> {
  return withClient(env, async (client) => report(client, await findBoard(client, options.board), options));
}

/** The top of the repository around a folder. */
const topOf = async (client: Client, folder: string) =>
  (await client.call('suggestBoard', { query: { folder } })).suggestion?.repo;

async function moveBoard(client: Client, named: string | undefined, folder: string): Promise<Board> {
  const { items } = await client.call('listBoards', {});
  const repo = (await topOf(client, folder)) ?? (await realpath(folder));
  const there = items.filter((board) => !board.archived && board.repo === repo);
  // A folder that was moved into another project's is not that project.
  const isFromOutside = ((await topOf(client, process.cwd())) ?? process.cwd()) !== repo;
  const board = named
    ? pickBoard(items, named)
    : (pickBoard(there, undefined, repo) ?? (isFromOutside ? pickBoard(items, undefined) : undefined));
  if (!board) return claimMovedBoard(client, await lostBoards(client, items), repo);
  const moved = await client.call('changeBoard', { id: board.id, body: { repo } });
  for (const { name, id } of there.filter(({ id }) => id !== board.id))
    new Terminal().warn(
      t(
        `"${name}" (${id}) is a board of that folder too. Archive one of them in the web app.`,
        `“${name}”（${id}）也是该文件夹的看板。请在网页中归档其中一个。`,
      ),
    );
  return moved;
}

/** Inside a repository, the only board is not taken for granted: it may be another project's. */
export async function boardToChange(client: Client, named: string | undefined): Promise<Board> {
  return findBoard(
    client,
    named,
    !named && !(client instanceof RemoteClient) && (await topOf(client, process.cwd())) ? process.cwd() : undefined,
  );
}

export function setBoard(options: SetOptions, env: Env): Promise<number> {
  const given = readSettings(options);
  const { checkTimeout } = options;
  const allowed_hosts = readHosts(options);
  const flags = parseInput(Flags, {
    '--repo': options.repo,
    '--target': options.target,
    '--subfolder': options.subfolder === undefined ? undefined : subfolderFrom(options.subfolder || '.'),
    '--land': options.land,
    '--merge': options.merge,
    '--train-length': options.trainLength,
    '--branch-template': options.branchTemplate === false ? null : options.branchTemplate,
    '--draft-pull-requests': options.draftPullRequests,
    '--follow-up': options.followUp,
    '--follow-up-rounds': options.followUpRounds,
    '--hooks': options.hooks,
    '--proof': options.proof,
    '--preview': options.preview === false ? null : options.preview,
    '--paused': options.paused,
    '--second-person': options.secondPerson,
    '--self-start-usd': options.selfStartUsd === undefined ? undefined : dollarsFrom(options.selfStartUsd || ''),
  });
  if (
    Object.values({ ...given, ...flags, allowed_hosts, people: options.people, checkTimeout }).every(
      (value) => value === undefined,
    )
  )
    throw new MusterError(
      'invalid_input',
      t(
        'Say what to change, such as --check "npm test". "muster board set --help" lists the settings.',
        '请说明要改什么，例如 --check "npm test"。"muster board set --help" 会列出各项设置。',
      ),
    );
  const { '--repo': repo, '--target': target, '--subfolder': subfolder, '--land': land } = flags;
  const { '--paused': paused, '--self-start-usd': self_start_usd } = flags;
  const history = {
    merge: flags['--merge'],
    train_length: flags['--train-length'],
    branch_template: flags['--branch-template'],
    draft_pull_requests: flags['--draft-pull-requests'],
    follow_up: flags['--follow-up'],
    follow_up_rounds: flags['--follow-up-rounds'],
    hooks: flags['--hooks'],
    proof: flags['--proof'],
    preview: flags['--preview'],
    second_person: flags['--second-person'],
  };
  return withClient(env, async (client) => {
    const board = await (repo ? moveBoard(client, options.board, resolve(repo)) : boardToChange(client, options.board));
    const body = {
      ...withCheckTimeout(changedSettings(board, given), checkTimeout),
      ...history,
      target,
      subfolder,
      land,
      paused,
      self_start_usd,
      allowed_hosts,
    };
    const { items } = await client.call('listUsers', {});
    const users = options.people === false ? null : options.people?.map((name) => pickUser(items, name).id);
    return report(client, await client.call('changeBoard', { id: board.id, body: { ...body, users } }), options);
  });
}

/** A shell completes it as ./apps/web/. */
function subfolderFrom(path: string): string | null {
  const bare = path.replace(/^(\.\/)+/, '').replace(/(?<=.)\/$/, '');
  return bare === '.' || bare === '' ? null : bare;
}
