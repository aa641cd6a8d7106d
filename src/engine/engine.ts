// The engine executes runs. A run is a row that one worker at a time holds a lease on, and that goes through
// prepare → work → verify → deliver. Whatever a run has done is in the database or in git, so any phase can be
// entered again by another process. Start at worker/execute.ts.

import { eventMigrations } from '../platform/events/tables.ts';
import { Locks } from '../platform/locks.ts';
import type { Platform } from '../platform/platform.ts';
import { type ProcessRole, WORKING } from '../platform/services.ts';
import { userMigrations } from '../platform/users/tables.ts';
import { IdleAgentPool } from './agent/acp/idle-pool.ts';
import type { RunKind } from './agent/context.ts';
import type { Provided } from './agent/engine.ts';
import { Approvals } from './approvals/approvals.ts';
import { approvalMigrations } from './approvals/tables.ts';
import { attachmentMigrations } from './attachments/tables.ts';
import { budgetMigrations } from './budgets/tables.ts';
import { JobQueue } from './dispatch/job-queue.ts';
import { localDispatch } from './dispatch/local.ts';
import { defineFeature, Features } from './feature.ts';
import { HostCalls } from './hosts/host-calls.ts';
import { Hosts } from './hosts/hosts.ts';
import { hostMigrations } from './hosts/tables.ts';
import { Addresses } from './providers/addresses.ts';
import { ProviderPauses } from './providers/pauses.ts';
import { providerMigrations } from './providers/tables.ts';
import type { Run } from './runs/run.ts';
import { Runs } from './runs/runs.ts';
import { runMigrations } from './runs/tables.ts';
import { sessionMigrations } from './sessions/tables.ts';
import { builtInTools } from './tools/built-in.ts';
import { forgetCheckHistory } from './verify/check-history.ts';
import { verifyMigrations } from './verify/tables.ts';
import { verdict } from './verify/verdict-tool.ts';
import { verifierKind } from './verify/verifier-kind.ts';
import type { WorkerEngine } from './worker/execute.ts';
import { Worker, type WorkerOptions } from './worker/worker.ts';
import { projectCalls } from './workspaces/project-calls.ts';
import { SharedFolders } from './workspaces/shared-folders.ts';
import { workspaceMigrations } from './workspaces/tables.ts';

export interface Engine extends WorkerEngine {
  role: ProcessRole;
  features: Features;
  /** Absent in a reader. */
  worker?: Worker;
}

/** The engine's own tables, tools and services. It comes before every other feature. */
export const engineFeature = defineFeature({
  migrations: [
    userMigrations,
    eventMigrations,
    sessionMigrations,
    runMigrations,
    hostMigrations,
    budgetMigrations,
    providerMigrations,
    workspaceMigrations,
    approvalMigrations,
    verifyMigrations,
    attachmentMigrations,
  ].flat(),
  open: (engine) => ({
    runKinds: { verifier: verifierKind },
    tools: [...builtInTools(engine, engine.approvals), verdict],
    hostCalls: projectCalls(engine),
    services: [
      { stop: () => engine.workspaceLocks.idle() },
      { stop: () => engine.sharedFolders.close() },
      { stop: () => engine.idleAgents.closeAll() },
      { roles: WORKING, run: (signal) => engine.hostCalls.serve(signal) },
      { roles: engine.hosts.areMany ? WORKING : [], run: (signal) => engine.drafts.share(engine.db, signal) },
    ],
    sweep: async ({ before, isDry }) =>
      void (isDry || (await engine.db.transact((tx) => forgetCheckHistory(tx, before)))),
  }),
});

/** For a database that has been migrated. Without `work` the engine only reads and writes the board. */
export async function createEngine(platform: Platform, work: WorkerOptions | undefined): Promise<Engine> {
  const { home, env, db, events, clock, onFault } = platform;
  const [features, hosts, idleAgents] = [new Features(), new Hosts(home, db), new IdleAgentPool(clock)];
  const dispatch = hosts.areMany ? await JobQueue.open(db, hosts, env.MUSTER_DATABASE_URL ?? '') : localDispatch;
  const provided = () => features.merged('provides') as Provided;

  function kindOf({ spec: { work } }: Run): RunKind {
    const kind = features.merged('runKinds')[work.kind];
    if (!kind) throw new Error(`No feature has registered the kind of run "${work.kind}".`);
    return kind;
  }

  const runs: Runs = new Runs(platform, {
    hostId: hosts.ownId,
    queue: dispatch,
    hooksOf: kindOf,
    async onEnded(tx, run) {
      await approvals.withdraw(tx, run);
      tx.afterCommit(() => void idleAgents.close(run.id));
    },
  });
  const approvals = new Approvals(events, runs);
  const workspaceLocks = new Locks();
  const engine: WorkerEngine = {
    ...platform,
    runs,
    approvals,
    hosts,
    dispatch,
    idleAgents,
    kindOf,
    hostCalls: new HostCalls(db, hosts, onFault, () => features.merged('hostCalls')),
    workspaceLocks,
    sharedFolders: new SharedFolders(platform, workspaceLocks),
    slots: () => worker?.slots ?? 0,
    askForSlot: (run, grant) => worker?.loans.ask(run, grant),
    addresses: new Addresses(),
    pauses: new ProviderPauses(events, runs),
    tools: () => features.all('tools').flat(),
    projectPaths: () => features.all('projectPaths').flat(),
    profileOf: (id) => provided().profileOf(id),
    skillsIn: (folder) => provided().skillsIn(folder),
    hostsAllowedOn: (boardId) => provided().hostsAllowedOn(boardId),
    outsideTools: (context, profile) => provided().outsideTools(context, profile),
    lessonLayers: (boardId, rules) => provided().lessonLayers(boardId, rules),
    catchUp: () => provided().catchUp(),
    delegation: () => provided().delegation(),
  };
  const worker = work && new Worker(engine, work);
  return {
    ...engine,
    features,
    role: work ? (work.role ?? 'server') : 'reader',
    worker,
  };
}
