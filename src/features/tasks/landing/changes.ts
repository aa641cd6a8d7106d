// What a person is shown of a task's files: what landing it would change, and otherwise what the task itself has changed.

import { existsSync } from 'node:fs';
import type { QueryOf } from '../../../contract/api.ts';
import { MusterError } from '../../../contract/errors.ts';
import type { Engine } from '../../../engine/engine.ts';
import type { Project } from '../../../engine/workspaces/project.ts';
import { findWorkspace, startOfResult, type WorkspaceRecord } from '../../../engine/workspaces/records.ts';
import type { Start } from '../../../engine/workspaces/tables.ts';
import { Workspace } from '../../../engine/workspaces/workspace.ts';
import { Comparison } from '../../../platform/git/comparison.ts';
import { applyChanges } from '../../../platform/git/rewrites.ts';
import { isDone, isRacing, workedInPlace } from '../facts.ts';
import type { TaskRecord } from '../tasks.ts';
import { say } from './phrases.ts';
import type { Piece } from './pieces.ts';
import { afterLanding, bundleOf, othersIn } from './preview.ts';

export interface Changes {
  comparison: Comparison;
  /** The remaining fields are set only for work that waits to land. */
  commit?: string;
  edited?: boolean;
  includes?: TaskRecord[];
  conflicts?: string[];
}

export type Wanted = Pick<QueryOf<'listChanges'>, 'tree' | 'base' | 'view'>;

function lastReviewed({ spec, state }: TaskRecord) {
  if (!state.reviewed) throw new MusterError('invalid_input', say.nothingReviewed({ title: spec.title }));
  return state.reviewed;
}

async function changesToLand(
  engine: Engine,
  project: Project,
  task: TaskRecord,
  { view, tree }: Wanted,
): Promise<Changes> {
  const { repository, spec } = project;
  const bundle = await bundleOf(engine, project, task);
  const pieces = [...bundle.pieces.values()];
  const own = pieces.at(-1) as Piece;
  const edited = [...bundle.pieces].some(([{ state }, { commit }]) => commit !== state.commit);
  const facts = { commit: bundle.commit, edited, includes: await othersIn(engine, bundle, task, spec.target) };
  // With its target deleted, what it did can still be shown.
  const tip = view === 'own' ? undefined : await project.tip().catch(() => undefined);
  if (!tip) return { ...facts, comparison: new Comparison(repository, own.upstream, tree ?? own.commit) };
  const after = await afterLanding(repository, tip, pieces);
  const approved =
    view === 'since_approved'
      ? task.state.approved?.work
      : view === 'since_review' && { foreign: own.foreign, ...lastReviewed(task) };
  if (view === 'since_approved' && !approved)
    throw new MusterError('invalid_input', say.nothingApproved({ title: task.spec.title }));
  if (approved) await project.need([approved.commit, ...approved.foreign]);
  const base = approved ? (await afterLanding(repository, tip, [...pieces.slice(0, -1), approved])).commit : tip;
  const comparison = new Comparison(repository, base, tree ?? (await repository.treeOf(after.commit)));
  return { ...facts, comparison, conflicts: after.conflicts.files };
}

async function ownChanges(
  { home, env, hosts }: Engine,
  project: Project,
  task: TaskRecord,
  record: WorkspaceRecord,
  { tree, base: given, view }: Wanted,
) {
  const spec = project.local;
  const result = isDone(task) ? task.state.commit : null;
  const start = (result ? startOfResult(record) : record.start) as Start;
  let base = given;
  if (!base && view === 'since_review') {
    // What the target has brought since then is nothing to review.
    const { commit, upstream } = lastReviewed(task);
    await project.need([commit, upstream, start.upstream]);
    base = (await applyChanges(project.repository, start.upstream, [upstream, commit], 'The work as it was reviewed'))
      .commit;
  }
  if (record.host !== hosts.ownId) {
    const commit = tree ?? result ?? record.saved?.commit ?? start.pending ?? start.commit;
    await project.need(given ? [] : [start.upstream, commit]);
    return new Comparison(project.repository, base ?? start.upstream, commit);
  }
  const workspace = new Workspace(home.workspace(spec.id), spec, env);
  const repository = existsSync(workspace.root) ? await workspace.snapshots.previews() : workspace.repository;
  // Once a task has stopped, what changes in the user's own folder is not its doing.
  const isLive = workspace.exists && !start.pending && (!spec.inPlace || task.state.attemptIsOpen);
  const work =
    tree ??
    result ??
    (isLive
      ? await workspace.snapshots.preview(start)
      : ((await repository.resolve(workspace.ref('snapshot'))) ?? start.commit));
  return new Comparison(repository, base ?? start.upstream, work);
}

/** `tree` and `base` are those of an earlier answer. Nothing is returned for a task that has no files yet. */
export async function changesOf(
  engine: Engine,
  project: Project,
  task: TaskRecord,
  wanted: Wanted,
): Promise<Changes | undefined> {
  const record = await findWorkspace(engine.db, project.spec.id);
  if (!record?.start || isRacing(task)) return undefined;
  const waitsToLand = isDone(task) && !task.state.landed && !task.state.candidateOf && !workedInPlace(task);
  if (waitsToLand && !(wanted.base && wanted.tree)) return changesToLand(engine, project, task, wanted);
  return { comparison: await ownChanges(engine, project, task, record, wanted) };
}
