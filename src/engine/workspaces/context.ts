import { MusterError } from '../../contract/errors.ts';
import { type Install, partsOfInstall } from '../../contract/plan.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { Shell } from '../../platform/shell/shell.ts';
import { type Lease, Park } from '../runs/lease.ts';
import type { Run } from '../runs/run.ts';
import type { Work } from '../runs/spec.ts';
import type { Session } from '../sessions/session.ts';
import type { Submission } from '../sessions/submission.ts';
import { chatFolderMounts } from './chat-folder.ts';
import { outageOf } from './command-outage.ts';
import type { AskForSlot, WorkspaceEngine, WorkspaceRules } from './engine.ts';
import { forkFilling } from './fork.ts';
import { failedInstalls, sharedInstall } from './install.ts';
import type { InstallResult } from './install-result.ts';
import { type CommandRunner, type OwnCommand, type OwnResult, runOwnCommand } from './own-command.ts';
import { worktreeFilling } from './prepare.ts';
import { Project } from './project.ts';
import type { ProjectFiles } from './project-files.ts';
import { filesInCommit, filesInFolder } from './project-files.ts';
import { Readiness } from './readiness.ts';
import { saveWorkspace, type WorkspaceRecord } from './records.ts';
import { Sandbox } from './sandbox.ts';
import { copyFilling } from './scratch.ts';
import type { Start } from './tables.ts';
import { Workspace } from './workspace.ts';

const MOST_UNSAVED = 50;

/** Processes that work beside the sandbox's own, on the same files. */
export interface Companion {
  shells: Shell[];
  /** The processes may start again afterwards. */
  close(): Promise<void>;
}

/** A run with its session and its files, for as long as one lease lasts. */
export class WorkspaceContext<Of extends Work = Work> implements CommandRunner {
  readonly run: Run<Of>;
  readonly project: Project;
  readonly workspace: Workspace;
  readonly sandbox: Sandbox;
  readonly companions = new Set<Companion>();
  readonly readiness: Readiness;
  #narrowed?: AbortSignal;

  constructor(
    readonly engine: WorkspaceEngine,
    readonly rules: WorkspaceRules,
    readonly lease: Lease<Of>,
    readonly session: Session,
    public record: WorkspaceRecord | undefined,
  ) {
    this.run = lease.run;
    this.project = new Project(engine, this.run.spec.workspace, lease);
    const spec = this.project.local;
    this.workspace = new Workspace(engine.home.workspace(spec.id), spec, engine.env);
    this.readiness = new Readiness(
      this,
      spec.clonedFrom ? forkFilling : spec.isScratch ? copyFilling : worktreeFilling,
    );
    this.sandbox = new Sandbox(engine, this.workspace, this.run, {
      isSealed: rules.isSealed,
      hasOwnPorts: rules.isOffline,
      isReadOnly: rules.isReadOnly,
      mounts: rules.opensAgentsFolder
        ? chatFolderMounts(engine.profileOf(this.run.spec.work.agentId ?? ''), this.run.userId)
        : [],
      beside: () => this.otherShells(),
      needs: { files: () => this.readiness.needFiles(), setUp: () => this.readiness.needSetUp() },
    });
  }

  protected otherShells(): Shell[] {
    return [...this.companions].flatMap(({ shells }) => shells);
  }

  /** For the project's rules, before a tool has needed the files. A commit holds no copied file, and no clear text of an encrypted one. */
  async projectFiles(commit: string): Promise<ProjectFiles> {
    const { workspace, engine } = this;
    const { repository, spec } = workspace;
    if (!spec.inPlace && spec.copy.length === 0 && !(await repository.mayEncrypt()))
      return filesInCommit(repository, commit);
    await this.readiness.needFiles();
    return filesInFolder(workspace.files, engine.home.root, await workspace.layers.view());
  }

  /** The work says that it is done. If it made no files there is nothing to check or to commit, and its result is its start. */
  handIn(tx: Tx, claim: Submission): Promise<void> {
    const start = this.record?.start;
    if (!start?.isDeferred) return this.lease.handIn(tx, claim);
    // What it was asked to do at its next step comes first.
    if (this.lease.isAskedToStop || this.run.stop) throw new Park();
    return this.lease.complete(tx, claim, { commit: start.commit, hasChanges: false });
  }

  /** After this nothing changes the files. */
  async endProcesses(): Promise<void> {
    await this.readiness.rest();
    await Promise.all([this.sandbox, ...this.companions].map((each) => each.close()));
  }

  /** Commits the work as it stands. Nothing is returned if it has not begun. */
  async saveWork(message: string): Promise<string | undefined> {
    const start = this.record?.start;
    if (!start || start.pending || !this.workspace.exists) return start?.pending;
    const { commit } = await this.sandbox.whileFrozen(() => this.workspace.snapshots.take(start, message));
    await this.project.share([commit]);
    return commit;
  }

  /** Lets other hosts go on from the files as they stand. If that fails the work goes on, and `change` is noted as unsaved. */
  async shareWork(change?: string): Promise<void> {
    const { workspace, project, record, run } = this;
    const start = record?.start;
    if (!project.sharesWork || !start || start.pending || workspace.spec.inPlace || !workspace.exists) return;
    const before = record.saved ?? { commit: start.commit, lacks: [] };
    let saved = { ...before, lacks: [...before.lacks, ...(change ? [change] : [])].slice(-MOST_UNSAVED) };
    try {
      const { commit } = await this.sandbox.whileFrozen(() => workspace.snapshots.take(start, 'Work in progress'));
      const isSame = !(await workspace.repository.differ(commit, before.commit));
      if (isSame && before.lacks.length === 0) return;
      await project.shareProgress(commit, run);
      saved = { commit, lacks: [] };
    } catch (error) {
      if (!(error instanceof MusterError)) throw error;
    }
    await this.lease.write((tx) => this.updateRecord(tx, { saved }));
  }

  /** Known in every phase after prepare. */
  get start(): Start {
    if (!this.record?.start) throw new Error('The workspace has not been prepared.');
    return this.record.start;
  }

  async updateRecord(tx: Tx, changes: Partial<WorkspaceRecord>): Promise<void> {
    const { id, gitDir } = this.project.spec;
    this.record = {
      id,
      gitDir,
      path: null,
      branch: null,
      branchBase: null,
      result: null,
      start: null,
      saved: null,
      ...this.record,
      host: this.engine.hosts.ownId,
      ...changes,
    };
    await saveWorkspace(tx, this.record);
  }

  readonly askForSlot: AskForSlot = (grant) => this.engine.askForSlot(this.run, grant);

  get signal(): AbortSignal {
    return this.#narrowed ?? this.readiness.signal;
  }

  /** The commands that `work` runs are broken off by this signal too. */
  async until<Result>(signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
    this.#narrowed = AbortSignal.any([this.signal, signal]);
    return work().finally(() => {
      this.#narrowed = undefined;
    });
  }

  /** `isQuiet`: nothing waits for it yet, so the card goes on saying what the model does. */
  async install(commit: string, { isQuiet = false } = {}): Promise<InstallResult> {
    const { engine, lease, workspace } = this;
    const detail = partsOfInstall(workspace.spec.install as Install).run;
    if (!isQuiet) await this.readiness.begin({ action: 'install', detail });
    // The command may outlast the lease, so these writes are not the run's.
    return sharedInstall(this, commit, lease.signal, {
      onStart: ({ purpose, command }) =>
        engine.db.transact((tx) => lease.record(tx, 'COMMAND_STARTED', { purpose, command })),
      onEnd: (own, result) => engine.db.transact((tx) => this.#recordEnd(tx, own, result)),
    }).catch(async (error) => {
      const ending = failedInstalls.get(error);
      throw (ending && (await outageOf(this, ...ending))) ?? error;
    });
  }

  #recordEnd(tx: Tx, { purpose, command }: OwnCommand, { exitCode, output }: OwnResult): Promise<void> {
    return this.lease.record(tx, 'COMMAND_FINISHED', { purpose, command, exit_code: exitCode, output });
  }

  async runCommand(own: OwnCommand): Promise<OwnResult> {
    const { lease } = this;
    const { purpose, command, sandbox, onEnd } = own;
    await this.readiness.begin({ action: purpose, detail: command }, (tx) =>
      lease.record(tx, 'COMMAND_STARTED', { purpose, command }),
    );
    const result = await runOwnCommand(this, own, sandbox);
    const outage = await outageOf(this, own, result);
    await lease.write(async (tx) => {
      await this.#recordEnd(tx, own, result);
      if (!outage) await onEnd?.(tx, result);
    });
    if (outage) throw outage;
    return result;
  }
}
