import type { InstallOffer } from '../../../contract/board.ts';
import type { Engine } from '../../../engine/engine.ts';
import { isCommitId, Repository } from '../../../platform/git/repository.ts';
import type { Boards } from '../boards.ts';
import { splitSetup } from './split.ts';

/** A copied file is not tracked, so no install would follow a change to it. */
const BEARS_ON_INSTALLS = /npmrc|yarnrc|bunfig|pip\.conf|(uv|poetry|pdm)\.toml|lock\b|node_modules|venv/;

export async function installOffer(
  { db, env, hosts }: Engine,
  boards: Boards,
  id: string,
): Promise<InstallOffer | null> {
  const board = await boards.get(db, id);
  const { install, setup, copy } = board.settings;
  if (install || !setup || copy.some((path) => BEARS_ON_INSTALLS.test(path))) return null;
  if (board.isPrivate || !hosts.isHere(board.host) || boards.whyMissing(board)) return null;
  const repository = new Repository(board.gitDir, env);
  const commit = await repository.resolve(isCommitId(board.target) ? board.target : `refs/heads/${board.target}`);
  const split = commit && (await splitSetup(repository, commit, setup));
  return split ? { ...split, replaces: setup } : null;
}
