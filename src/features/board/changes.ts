// What a task has done to the files: its result when it is completed, and otherwise its work as it stands.
import { existsSync } from 'node:fs';
import type { Engine } from '../../engine/engine.ts';
import { Project } from '../../engine/workspaces/project.ts';
import { findWorkspace } from '../../engine/workspaces/records.ts';
import { Workspace } from '../../engine/workspaces/workspace.ts';
import { Comparison } from '../../platform/git/comparison.ts';
import type { BoardRecord } from './boards.ts';
import { workspaceFor } from './job.ts';
import type { TaskRecord } from './tasks.ts';

/** `tree` is one that an earlier comparison gave. Nothing is returned for a task that has no files yet. */
export async function compareWork(
  engine: Engine,
  board: BoardRecord,
  task: TaskRecord,
  { tree, signal }: { tree: string | undefined; signal: AbortSignal },
): Promise<Comparison | undefined> {
  const { db, home, env, hosts } = engine;
  const project = new Project(engine, workspaceFor(task, board), { signal });
  const spec = project.local;
  const record = await findWorkspace(db, spec.id);
  if (!record?.start) return undefined;
  const { start, saved, host } = record;
  const result = task.status === 'completed' ? task.state.commit : null;
  if (host !== hosts.ownId) {
    const commit = tree ?? result ?? saved?.commit ?? start.pending ?? start.commit;
    await project.open();
    await project.need([start.upstream, commit]);
    return new Comparison(project.repository, start.upstream, commit);
  }
  const workspace = new Workspace(home.workspace(spec.id), spec, env);
  const repository = existsSync(workspace.root) ? await workspace.previews() : workspace.repository;
  // Once a task has stopped, what changes in the user's own folder is not its doing.
  const isLive = workspace.exists && !start.pending && (!spec.inPlace || task.state.attemptIsOpen);
  const work =
    tree ??
    result ??
    (isLive ? await workspace.preview(start) : ((await repository.resolve(workspace.ref('snapshot'))) ?? start.commit));
  return new Comparison(repository, start.upstream, work);
}
