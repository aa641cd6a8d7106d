// "Landed" is a fact about the target. When someone else moves that, the cards follow: a reset or a revert takes the mark
// off, and a merge by hand puts it on.

import { ignoreRefusal } from '../../../contract/errors.ts';
import type { Engine } from '../../../engine/engine.ts';
import { findRuns, LIVE } from '../../../engine/runs/queries.ts';
import { startOfResult, workspacesById } from '../../../engine/workspaces/records.ts';
import type { Tx } from '../../../platform/db/database.ts';
import { existing, filesChangedBy, hasMessageLine, isRebasedInto, notIn } from '../../../platform/git/history.ts';
import { Repository } from '../../../platform/git/repository.ts';
import { hasChanges } from '../../../platform/git/rewrites.ts';
import { Locks } from '../../../platform/locks.ts';
import { actingAs } from '../../../platform/users/acting.ts';
import type { BoardRecord, Boards } from '../../boards/boards.ts';
import { taskTrailer } from '../commit-message.ts';
import { destinationOf } from '../destination.ts';
import { landedOnForge } from '../facts.ts';
import { workspaceIdOf } from '../run-spec.ts';
import type { Undone } from '../tables.ts';
import { getTask, listTasks, type TaskRecord, updateTask } from '../tasks.ts';
import type { LandingQueue } from './queue.ts';
import { noteSeenTip, type Target, targetsOf } from './targets.ts';

/** A completed task, as far as its target is concerned. */
interface Work {
  task: TaskRecord;
  /** The commit whose presence in the target's history means that the work got there. */
  anchor: string;
  changes: [string, string];
}

/** `landedAs` is given if the target has the work in other commits. */
type Fate = { undone: Undone['how'] } | { landedAs?: string };

export class Targets {
  readonly #turns = new Locks();

  constructor(
    private readonly engine: Engine,
    private readonly boards: Boards,
    private readonly queue: LandingQueue,
  ) {}

  /** Brings the cards into line with their targets. This is cheap while none has moved, and an unreadable repository changes no card. */
  follow(boardId: string): Promise<void> {
    return this.#turns.with(boardId, async () => {
      const targets = await targetsOf(this.engine.db, boardId);
      const board = targets.length > 0 && (await this.boards.get(this.engine.db, boardId));
      if (!board || !this.engine.hosts.isHere(board.host) || this.boards.whyMissing(board)) return;
      for (const target of targets) await actingAs(null, () => this.#follow(board, target)).catch(ignoreRefusal);
    });
  }

  async followAll(): Promise<void> {
    for (const { id, settings } of await this.boards.list(this.engine.db))
      if (!settings.archived) await this.follow(id);
  }

  async #follow(board: BoardRecord, target: Target): Promise<void> {
    const { db, env } = this.engine;
    const repository = new Repository(board.gitDir, env);
    const tip = await repository.tipIfAny(target.branch);
    if (!tip || tip === target.seen) return;
    const runs = await findRuns(db, { status: LIVE, mutex: board.gitDir });
    // Muster has just moved it, and is about to record that.
    if (runs.some(({ progress }) => progress.candidate?.commit === tip)) return;

    const works = await this.#worksFor(repository, board, target.branch);
    const fates = await fatesOf(
      repository,
      works,
      target.seen ? await repository.resolve(target.seen) : undefined,
      tip,
    );
    await db.transact(async (tx) => {
      if (!(await noteSeenTip(tx, target, tip))) return;
      for (const [work, fate] of fates) {
        const task = await getTask(tx, work.task.id);
        const isAsRead =
          task.status === 'completed' &&
          task.state.commit === work.task.state.commit &&
          task.state.landed?.at === work.task.state.landed?.at;
        if (isAsRead)
          await ('undone' in fate
            ? this.queue.noteUndone(tx, task, { how: fate.undone, changes: work.changes })
            : this.#markLanded(tx, task, target.branch, fate.landedAs));
      }
    });
  }

  async #worksFor(repository: Repository, board: BoardRecord, branch: string): Promise<Work[]> {
    const { db } = this.engine;
    const destinations = new Map<string | null, string>();
    const tasks: TaskRecord[] = [];
    for (const task of await listTasks(db, { boardId: board.id, status: ['completed'] })) {
      const { hasChanges, branch: own, landed, undone } = task.state;
      if (!hasChanges || !own) continue;
      if (!destinations.has(task.planId)) destinations.set(task.planId, (await destinationOf(db, task)).target);
      if (((landed ?? undone?.landed)?.target ?? destinations.get(task.planId)) === branch) tasks.push(task);
    }
    const records = await workspacesById(db, tasks.map(workspaceIdOf));
    const candidates = tasks.map((task) => {
      const { commit, landed, landedChanges, undone } = task.state;
      const [record, moved] = [records.get(workspaceIdOf(task)), landed?.commit];
      return [
        undone?.changes,
        moved && (landedChanges ?? [`${moved}^1`, moved]),
        [record && startOfResult(record)?.upstream, commit],
      ].filter((pair) => !!pair) as [string, string][];
    });
    // git may have collected a commit that a reset left behind.
    const ids = await existing(repository, candidates.flat(2));
    return tasks.flatMap((task, index) => {
      const changes = candidates[index]
        ?.map((pair) => pair.map((name) => ids.get(name)))
        .find((pair) => pair.every(Boolean)) as [string, string] | undefined;
      return changes ? { task, changes, anchor: task.state.landedAs ?? changes[1] } : [];
    });
  }

  async #markLanded(tx: Tx, task: TaskRecord, target: string, landedAs: string | undefined): Promise<void> {
    const { landed, undone } = task.state;
    // The checks ran on a commit that the target no longer has.
    if (landed) return updateTask(tx, task, { state: { landed: { ...landed, commit: null, checks: [] }, landedAs } });
    const back = undone && !landedAs ? undone.landed : { commit: null, checks: [], target };
    await this.queue.noteLanded(tx, task, back, landedAs);
    await updateTask(tx, task, { state: { wantsLanding: false, error: null } });
    await this.queue.offerDescendants(tx, task);
  }
}

/** Only of those whose card must change. `seen` is the tip that the cards agree with, if that is known. */
async function fatesOf(
  repository: Repository,
  works: Work[],
  seen: string | undefined,
  tip: string,
): Promise<Map<Work, Fate>> {
  const fates = new Map<Work, Fate>();
  if (works.length === 0) return fates;
  const absent = await notIn(
    repository,
    tip,
    works.map(({ anchor }) => anchor),
  );
  const [moved, ...files] = await filesChangedBy(repository, [
    [seen ?? tip, tip],
    ...works.map(({ changes }) => changes),
  ]);
  const movedFiles = new Set(moved);
  const revertMessages = seen
    ? ''
    : (await repository.git(['log', '--format=%b', '--grep=^This reverts commit', tip])).stdout;

  for (const [index, work] of works.entries()) {
    const {
      task: { state },
      anchor,
      changes,
    } = work;
    const [paths, isInHistory] = [files[index] ?? [], !absent.has(anchor)];
    const isThereAt = (commit: string) => hasChanges(repository, commit, changes);
    const isGoneAt = (commit: string) => hasChanges(repository, commit, [changes[1], changes[0]]);
    // Undoing work, or redoing it, changes every one of its files.
    const isTouched =
      paths.length > 0 && (seen ? paths.every((path) => movedFiles.has(path)) : revertMessages.includes(changes[1]));
    // What a pull request merged is on the remote, whether or not the user has pulled it.
    if (state.landed && (isInHistory || landedOnForge(work.task))) {
      if (isTouched && (await isGoneAt(tip)) && !(seen && (await isGoneAt(seen))))
        fates.set(work, { undone: 'reverted' });
    } else if (state.landed) {
      // Amending Muster's merge leaves the task's own commit in the history, and amending that leaves its trailer.
      const isAmended = async () =>
        (await repository.contains(tip, state.commit ?? anchor)) ||
        (await hasMessageLine(repository, tip, changes[0], taskTrailer(work.task.id))) ||
        isRebasedInto(repository, tip, changes, paths);
      const isThere = (await isThereAt(tip)) || (!(await isGoneAt(tip)) && (await isAmended()));
      fates.set(work, isThere ? { landedAs: tip } : { undone: 'removed' });
    } else if (isInHistory && state.undone?.how !== 'reverted') {
      fates.set(work, state.undone && (await isGoneAt(tip)) ? { undone: 'reverted' } : {});
    } else if (isTouched && (await isThereAt(tip))) fates.set(work, isInHistory ? {} : { landedAs: tip });
    else if (state.undone?.how === 'reverted' && !isInHistory) fates.set(work, { undone: 'removed' });
  }
  return fates;
}
