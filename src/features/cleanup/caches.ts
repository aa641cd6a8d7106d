// Clearing the boards' installs and package caches. A cache is moved aside whole, and removed once its board has no run at work:
// bubblewrap's mounts follow the folder, so an install that is under way ends in the old cache and spoils no new one.

import { existsSync, renameSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { ClearedCaches } from '../../contract/cleanup.ts';
import { problemOf } from '../../contract/errors.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { findRuns } from '../../engine/runs/queries.ts';
import { forgetOutcomesOf } from '../../engine/verify/check-history.ts';
import { boardCache } from '../../engine/workspaces/sandbox.ts';
import { sharedFoldersOf } from '../../engine/workspaces/shared-folders.ts';
import { newId } from '../../platform/ids.ts';
import { removeFolder } from '../../platform/paths.ts';
import { prepareCache } from '../../platform/shell/package-cache.ts';
import { say } from './phrases.ts';

const OLD_CACHE = 'old-cache';

interface Clearing {
  boardIds: string[];
  isDry: boolean;
}

interface CacheCalls {
  clearCaches(clearing: Clearing): Promise<Unrendered<ClearedCaches>>;
}

declare module '../../engine/hosts/host-calls.ts' {
  interface HostCallKinds extends CacheCalls {}
}

async function isAtWork({ db, hosts }: Engine, boardId: string): Promise<boolean> {
  return (await findRuns(db, { board_id: boardId, status: 'running' })).some(({ host }) => hosts.isHere(host));
}

/** Returns those that could not go. */
export async function removeOldCaches(engine: Engine, boardIds: string[]): Promise<Unrendered<ClearedCaches>['kept']> {
  const kept: Unrendered<ClearedCaches>['kept'] = [];
  for (const id of boardIds) {
    if (await isAtWork(engine, id)) continue;
    const folder = engine.home.board(id);
    const old = (await readdir(folder).catch(() => [])).filter((name) => name.startsWith(OLD_CACHE));
    const paths = [...old.map((name) => join(folder, name)), ...(await engine.sharedFolders.unused(id))];
    // A run may have begun meanwhile.
    if (paths.length === 0 || (await isAtWork(engine, id))) continue;
    for (const path of paths) await removeFolder(path).catch(() => kept.push({ path, reason: say.removeYourself }));
  }
  return kept;
}

export const cacheCalls = (engine: Engine): CacheCalls => ({
  async clearCaches({ boardIds, isDry }) {
    const report: Unrendered<ClearedCaches> = { caches: [], kept: [] };
    for (const id of boardIds) {
      if (await engine.sharedFolders.retire(id, isDry)) report.caches.push(sharedFoldersOf(engine.home, id));
      const path = boardCache(engine.home, id);
      if (!existsSync(path)) continue;
      const problem = problemOf(() => {
        if (isDry) return;
        renameSync(path, join(engine.home.board(id), newId(OLD_CACHE)));
        // A new cache is made at once, since a sandbox may be about to start.
        prepareCache(path);
      });
      if (problem) report.kept.push({ path, reason: say.checkPermissions({ problem }) });
      else report.caches.push(path);
    }
    if (!isDry) report.kept.push(...(await removeOldCaches(engine, boardIds)));
    return report;
  },
});

/** Each host has caches of its own. Those of others are named with their host. */
export async function clearCaches(
  engine: Engine,
  clearing: Clearing,
  signal: AbortSignal,
): Promise<Unrendered<ClearedCaches>> {
  const { db, hosts, hostCalls } = engine;
  if (!clearing.isDry) await db.transact((tx) => forgetOutcomesOf(tx, clearing.boardIds));
  const others = (await hosts.list(db)).filter(({ id }) => !hosts.isHere(id));
  const reports = await Promise.all([
    hostCalls.ask(undefined, 'clearCaches', clearing, { signal }),
    ...others.map(({ id, name }) =>
      hostCalls.ask(id, 'clearCaches', clearing, { signal }).then(
        ({ caches, kept }): Unrendered<ClearedCaches> => ({
          caches: caches.map((path) => `${name}:${path}`),
          kept: kept.map(({ path, reason }) => ({ path: `${name}:${path}`, reason })),
        }),
        (): Unrendered<ClearedCaches> => ({
          caches: [],
          kept: [{ path: `${name}:boards/*/cache`, reason: say.hostSilent }],
        }),
      ),
    ),
  ]);
  return { caches: reports.flatMap(({ caches }) => caches), kept: reports.flatMap(({ kept }) => kept) };
}
