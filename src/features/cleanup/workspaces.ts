// The folders of finished tasks. What goes is named by its id, and never by a path from the database.

import { existsSync } from 'node:fs';
import { lstat, mkdir, readdir, realpath, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { CleanupReport } from '../../contract/cleanup.ts';
import { WordedError, wordsOf } from '../../contract/errors.ts';
import { listed } from '../../contract/input.ts';
import { isStarted } from '../../contract/task.ts';
import type { Unrendered } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import type { Sweep } from '../../engine/feature.ts';
import type { WorkspaceSpec } from '../../engine/runs/spec.ts';
import { hasGuests } from '../../engine/workspaces/guests.ts';
import { Project } from '../../engine/workspaces/project.ts';
import { findWorkspace, saveWorkspace, type WorkspaceRecord } from '../../engine/workspaces/records.ts';
import { lastPointOf } from '../../engine/workspaces/start.ts';
import { SET_ASIDE } from '../../engine/workspaces/submodule.ts';
import { discardFolder, TRASH, Workspace } from '../../engine/workspaces/workspace.ts';
import { DatabaseAway } from '../../platform/db/database.ts';
import { glob } from '../../platform/glob.ts';
import { newId } from '../../platform/ids.ts';
import type { Boards } from '../boards/boards.ts';
import { findMembers } from '../delegation/members.ts';
import { accountIdOf } from '../tasks/facts.ts';
import { candidatesOf } from '../tasks/race/candidates.ts';
import { workspaceFor, workspaceIdOf } from '../tasks/run-spec.ts';
import { getTask, type TaskRecord, tasksById } from '../tasks/tasks.ts';
import { BATCH_SIZE } from './batches.ts';
import { say } from './phrases.ts';

const OWN_NAME =
  /^((?:task|session|trial|install|trash)_[0-9a-f]{12})(-in-place|-landing|-race|-project|-install)?(-copy)?$/;

/** `task` has the files now. With a race, that may not be the one under whose id they were made. */
type Due = { task: TaskRecord; hasLanded: boolean; spec: WorkspaceSpec };
type Report = Pick<Unrendered<CleanupReport>, 'workspaces' | 'kept'>;

const isRealFolder = async (path: string) => !!(await lstat(path).catch(() => undefined))?.isDirectory();

/** No snapshot holds an edit inside a submodule, so the folder has its only copy. */
async function refuseIfOnlyCopy(workspace: Workspace): Promise<void> {
  const edits = await workspace.submoduleEdits();
  const names = listed(edits, 5);
  if (edits.length > 0) throw new WordedError(say.onlyCopy({ names, folder: workspace.files }));
  if (existsSync(workspace.at(SET_ASIDE)))
    throw new WordedError(say.onlyEarlierCopy({ folder: workspace.at(SET_ASIDE) }));
}

export class WorkspaceSweep {
  readonly #report: Report = { workspaces: [], kept: [] };

  constructor(
    private readonly engine: Engine,
    private readonly boards: Boards,
    private readonly sweep: Sweep,
  ) {}

  async run(): Promise<Report> {
    const { db, hosts, home } = this.engine;
    const { signal } = this.sweep;
    for (let after = ''; !signal.aborted; ) {
      const own = db.sql
        .selectFrom('workspaces')
        .select('id')
        .where('host', '=', hosts.ownId)
        .where((where) => where('path', 'is not', null).or('branch', 'is not', null));
      const rows = await own
        .where('id', '>', after)
        .where('created_at', '<', this.sweep.before)
        .orderBy('id')
        .limit(BATCH_SIZE)
        .execute();
      for (const { id } of rows) await this.#alone(id, () => this.#retire(id));
      if (rows.length < BATCH_SIZE) break;
      after = rows.at(-1)?.id ?? '';
    }
    for (const id of await readdir(dirname(home.workspace('any'))).catch(() => []))
      if (OWN_NAME.test(id)) await this.#alone(id, () => this.#removeIfStray(id));
    return this.#report;
  }

  /** A run that begins meanwhile waits for this. */
  async #alone(id: string, work: () => Promise<void>): Promise<void> {
    const { workspaceLocks, home } = this.engine;
    if (this.sweep.signal.aborted || workspaceLocks.isHeld(id) || hasGuests(home.workspace(id))) return;
    await workspaceLocks.with(id, work).catch((error) => {
      if (error instanceof DatabaseAway) throw error;
      this.#report.kept.push({ path: home.workspace(id), reason: wordsOf(error) });
    });
  }

  /** The task whose folder it is, if that is due. A chat's go with the chat. */
  async #dueTask(id: string): Promise<Due | undefined> {
    const { db } = this.engine;
    const [member] = await findMembers(db, { id });
    const [named] = await tasksById(db, [member?.task_id ?? OWN_NAME.exec(id)?.[1] ?? '']);
    if (!named) return undefined;
    const owner = await getTask(db, accountIdOf(named));
    const family = [owner, ...(await candidatesOf(db, owner))];
    if (family.some(({ status, state }) => isStarted(status) || state.statusSince >= this.sweep.before))
      return undefined;
    const task = family.find((each) => workspaceIdOf(each) === id) ?? named;
    const own = {
      ...workspaceFor(task, await this.boards.get(this.engine.db, task.boardId)),
      id,
      inPlace: id !== named.id,
    };
    return { task, hasLanded: !!owner.state.landed, spec: member?.run.spec.workspace ?? own };
  }

  async #retire(id: string): Promise<void> {
    const [due, record] = [await this.#dueTask(id), await findWorkspace(this.engine.db, id)];
    if (!due || !record) return;
    if (record.path) await this.#removeFolder(due, record);
    if (!due.spec.inPlace && !due.spec.isScratch && !this.sweep.isDry) await this.#dropBranch(due, record);
  }

  /** A task may land after its folder has gone, so this does not wait for one. */
  async #dropBranch({ task, spec, hasLanded }: Due, { id, branch, branchBase }: WorkspaceRecord): Promise<void> {
    const commit = task.state.commit ?? branchBase;
    if (!hasLanded || !commit || !branch) return;
    if (await new Project(this.engine, spec, this.sweep).ask('dropBranch', { branch, commit }))
      await this.engine.db.transact((tx) => tx.rows('workspaces', { id, branch }).update({ branch: null }));
  }

  async #removeFolder(due: Due, record: WorkspaceRecord): Promise<void> {
    const { db, home, env, events } = this.engine;
    const { id } = record;
    const project = new Project(this.engine, due.spec, this.sweep);
    const workspace = new Workspace(home.workspace(id), project.local, env);
    const hasFolder = await isRealFolder(workspace.root);
    const hasFiles = hasFolder && !due.spec.inPlace && workspace.exists && (await isRealFolder(workspace.files));
    if (hasFiles) await refuseIfOnlyCopy(workspace);
    if (this.sweep.isDry) return hasFolder ? this.#remove(id) : undefined;

    let { saved } = record;
    if (hasFiles && record.start && !record.start.pending) {
      await workspace.clearLocks();
      const { commit } = await workspace.snapshots.take(
        lastPointOf(record.start, record.result),
        'The files when their folder was removed',
      );
      if (saved && (await workspace.repository.differ(commit, saved.commit))) {
        await project.open();
        await project.share([commit]);
        saved = { commit, lacks: [] };
      }
    }
    const entry = hasFiles && !due.spec.isScratch && (await workspace.worktreeEntry());
    if (hasFiles) await workspace.submodules.putGitAway();
    const agent_git = hasFolder ? await this.#keepAgentsGit(id) : null;
    if (hasFolder) await this.#remove(id);
    // Unlike `git worktree prune`, this leaves the user's own worktrees alone.
    if (
      entry &&
      existsSync(entry) &&
      dirname(await realpath(entry)) === join(await realpath(project.local.gitDir), 'worktrees')
    )
      await workspace.repository.exclusively(() => rm(entry, { recursive: true, force: true }));

    await db.transact(async (tx) => {
      const now = await findWorkspace(tx, id);
      if (now?.host !== record.host) return;
      await saveWorkspace(tx, { ...now, saved, path: null });
      if ((due.spec.isScratch && !agent_git) || !hasFolder) return;
      const ref = due.spec.inPlace ? null : workspace.ref('snapshot');
      await events.append(tx, { boardId: due.task.boardId, taskId: due.task.id }, 'WORKSPACE_REMOVED', {
        ref,
        agent_git,
      });
    });
  }

  /** An agent's own commits and stashes are in no snapshot. Its git directories hold only those, so they are small. */
  async #keepAgentsGit(id: string): Promise<string | null> {
    const { home } = this.engine;
    const root = home.workspace(id);
    const objects = await glob(['{git,git_*}/objects/{??,pack}/*'], { cwd: root, followSymbolicLinks: false });
    for (const name of new Set(objects.map((path) => path.split('/')[0] ?? ''))) {
      await mkdir(home.agentGit(id), { recursive: true });
      await rename(join(root, name), join(home.agentGit(id), newId('git')));
    }
    return existsSync(home.agentGit(id)) ? home.agentGit(id) : null;
  }

  /** Throw-away copies that a crash left, and what another host has taken over. */
  async #removeIfStray(id: string): Promise<void> {
    const { db, hosts, home } = this.engine;
    const entry = await lstat(home.workspace(id)).catch(() => undefined);
    if (!entry?.isDirectory() || (entry.mtimeMs >= this.sweep.before && !id.startsWith(TRASH))) return;
    const owner = OWN_NAME.exec(id)?.[1] ?? '';
    const record = await findWorkspace(db, id);
    const isInUse = await db.sql
      .selectFrom('runs')
      .select('id')
      .where((where) => where('session_id', '=', owner).or('task_id', '=', owner))
      .where('status', '<>', 'ended')
      .executeTakeFirst();
    // With no record, a task's own folder is that of some other database.
    const isStray = record ? record.host !== hosts.ownId && record.saved : !/^task_\w+(-in-place)?$/.test(id);
    if (isStray && !isInUse) await this.#remove(id);
  }

  async #remove(id: string): Promise<void> {
    const root = this.engine.home.workspace(id);
    if (!id.startsWith(TRASH)) this.#report.workspaces.push(root);
    if (this.sweep.isDry) return;
    await discardFolder(root);
    if (existsSync(root)) throw new WordedError(say.cannotMove);
  }
}
