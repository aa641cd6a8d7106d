// A restored database is older than the folders and branches. This keeps it from overwriting them, or doing their work again unasked.

import { existsSync } from 'node:fs';
import { readdir, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { wordsOf } from '../../contract/errors.ts';
import type { Text } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { findRuns, LIVE } from '../../engine/runs/queries.ts';
import type { Run } from '../../engine/runs/run.ts';
import { postMail } from '../../engine/sessions/inbox.ts';
import { findWorkspace } from '../../engine/workspaces/records.ts';
import { folderWorkspace } from '../../engine/workspaces/scratch.ts';
import { lastPointOf } from '../../engine/workspaces/start.ts';
import { Workspace } from '../../engine/workspaces/workspace.ts';
import { Repository } from '../../platform/git/repository.ts';
import { tasksFeature } from '../tasks/feature.ts';
import { say } from './phrases.ts';

export interface NewerWork {
  paused_boards: { id: string; name: string }[];
  /** The folders of work that began after the copy was made, where they are now. */
  moved_folders: string[];
  /** The branches under muster/ that the copy does not know, and its tasks' that have moved since. */
  newer_branches: { board: string; branch: string }[];
}

const NOTICE = `# Your conversation was restored from a copy

You may have gone on working after the last step that it shows, so the files can be ahead of it. Look at them before you change or repeat anything.`;

/** A task that the copy has yet to start would begin by resetting its folder, and clean-up would remove a sub-agent's. */
async function moveUnknownFolders({ db, home, env }: Engine, keptIn: string): Promise<string[]> {
  const moved: string[] = [];
  for (const id of await readdir(dirname(home.workspace('any'))).catch(() => [])) {
    if (!/^(task|session)_[0-9a-f]{12}$/.test(id) || !existsSync(join(home.workspace(id), 'work'))) continue;
    const { start } = (await findWorkspace(db, id)) ?? {};
    if (start && !start.pending) continue;
    const root = join(keptIn, id);
    await rename(home.workspace(id), root);
    const workspace = new Workspace(root, { ...folderWorkspace(id, root, root), inPlace: false }, env);
    moved.push(workspace.files);
    const entry = workspace.exists && (await workspace.worktreeEntry());
    if (!entry || !existsSync(join(entry, 'gitdir'))) continue;
    // As `git worktree move` does, so that git still works there.
    await workspace.linkGit('gitlink');
    await writeFile(join(entry, 'gitdir'), `${join(workspace.files, '.git')}\n`);
  }
  return moved;
}

/** The run will go on from an earlier step, which may write over what later ones did. */
async function saveFilesOf({ db, home, env }: Engine, { spec: { workspace: spec } }: Run): Promise<void> {
  const { start, result = null } = (await findWorkspace(db, spec.id)) ?? {};
  const workspace = new Workspace(home.workspace(spec.id), spec, env);
  if (!start || spec.inPlace || !workspace.exists) return;
  await workspace.clearLocks();
  const { commit } = await workspace.snapshots.take(
    lastPointOf(start, result),
    'The files when the database was restored',
  );
  await workspace.repository.setRef(`refs/muster/${spec.id}/before-restore`, commit);
}

async function newerBranchesIn({ db, env }: Engine, gitDir: string): Promise<string[]> {
  const rows = await db.rows('workspaces', { git_dir: gitDir }).all();
  const tips = await new Repository(gitDir, env).branchTips([
    'muster/**',
    'muster-*',
    ...new Set(rows.flatMap(({ branch }) => (branch && !branch.startsWith('muster/') ? branch : []))),
  ]);
  for (const { id } of rows) {
    const { branch, branchBase, result } = (await findWorkspace(db, id)) ?? {};
    if (branch && tips.get(branch) === (result?.commit ?? branchBase)) tips.delete(branch);
  }
  return [...tips.keys()];
}

export async function settleNewerWork(engine: Engine, keptIn: string, notes: Text[]): Promise<NewerWork> {
  const { db } = engine;
  const { boards, boardEditing } = engine.features.use(tasksFeature);
  const work: NewerWork = { paused_boards: [], moved_folders: [], newer_branches: [] };
  work.moved_folders = await moveUnknownFolders(engine, keptIn);

  const live = await findRuns(db, { status: LIVE });
  for (const run of live.filter(({ phase }) => phase !== 'prepare')) {
    await saveFilesOf(engine, run).catch((error) =>
      notes.push(say.onlyInFolder({ title: run.spec.title, cause: wordsOf(error) })),
    );
    if (run.phase === 'work' && engine.kindOf(run).loop?.ownTools?.(run.spec.work).includes('finish'))
      await db.transact((tx) => postMail(tx, run.sessionId, { kind: 'notice', text: NOTICE }));
  }

  for (const { id, name, gitDir } of await boards.list(db)) {
    // The board's tasks may since have been finished, landed or cancelled, and its money spent.
    if (live.some(({ boardId }) => boardId === id)) {
      await boardEditing.change(id, { paused: true });
      work.paused_boards.push({ id, name });
    }
    const branches = existsSync(gitDir) ? await newerBranchesIn(engine, gitDir) : [];
    work.newer_branches.push(...branches.map((branch) => ({ board: name, branch })));
  }
  return work;
}
