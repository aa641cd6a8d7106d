// What a task has done to the files: its result when it is completed, and otherwise its work as it stands.
import { existsSync } from 'node:fs';
import type { Engine } from '../../engine/engine.ts';
import { workspacesById } from '../../engine/workspaces/records.ts';
import { Workspace } from '../../engine/workspaces/workspace.ts';
import { Comparison } from '../../platform/git/comparison.ts';
import type { BoardRecord } from './boards.ts';
import { workspaceFor } from './job.ts';
import type { TaskRecord } from './tasks.ts';

/** `tree` is one that an earlier comparison gave. Nothing is returned for a task that has no files yet. */
export async function compareWork(
  { db, home, env }: Engine,
  board: BoardRecord,
  task: TaskRecord,
  tree?: string,
): Promise<Comparison | undefined> {
  const spec = workspaceFor(task, board);
  const start = (await workspacesById(db, [spec.id])).get(spec.id)?.start;
  if (!start) return undefined;
  const workspace = new Workspace(home.workspace(spec.id), spec, env);
  const repository = existsSync(workspace.root) ? await workspace.previews() : workspace.repository;
  // Once a task has stopped, what changes in the user's own folder is not its doing.
  const isLive = workspace.exists && !start.pending && (!spec.inPlace || task.state.attemptIsOpen);
  const work =
    tree ??
    (task.status === 'completed' ? task.state.commit : null) ??
    (isLive ? await workspace.preview(start) : await repository.resolve(workspace.ref('snapshot')));
  return work ? new Comparison(repository, start.upstream, work) : undefined;
}
