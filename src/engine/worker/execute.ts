import { isDeepStrictEqual } from 'node:util';
import { errorInfo, MusterError } from '../../contract/errors.ts';
import type { Tx } from '../../platform/db/database.ts';
import { endLeftoverProcesses } from '../../platform/shell/supervisor.ts';
import type { Engine } from '../engine.ts';
import { RunContext } from '../runs/context.ts';
import { type Lease, LeaseLost, Park } from '../runs/lease.ts';
import { Session } from '../sessions/session.ts';
import { workspacesById } from '../workspaces/records.ts';
import { obey } from './stopping.ts';

/** Takes a claimed run as far as it can go: to its end, or to a wait. */
export async function executeRun(engine: Engine, lease: Lease): Promise<void> {
  try {
    await runPhases(engine, lease);
  } catch (thrown) {
    // What broke because the run was being stopped is not the run's failure.
    const cause: unknown = lease.signal.aborted ? lease.signal.reason : thrown;
    if (cause instanceof LeaseLost) return;
    await lease
      .write((tx) => leave(engine, lease, tx, cause))
      .catch((error) => {
        if (!(error instanceof LeaseLost)) throw error;
      });
  }
}

async function runPhases(engine: Engine, lease: Lease): Promise<void> {
  const { run } = lease;
  const workspaceId = run.job.workspace.id;
  const record = (await workspacesById(engine.db, [workspaceId])).get(workspaceId);
  const context = new RunContext(engine, lease, await Session.load(engine.db, run.sessionId), record);
  lease.signal.throwIfAborted();
  context.outside = await engine.lingering.take(run);
  if ((record || run.fence > 1) && !context.outside) await endLeftoverProcesses(workspaceId, engine.env);
  if (record && !context.outside) {
    await context.workspace.clearLocks();
    await context.workspace.linkGit('gitlink');
    const commandWasCutOff = run.phase === 'work' && run.job.work.kind === 'command';
    if (commandWasCutOff || !(context.workspace.exists || record.start?.pending))
      await lease.write((tx) => lease.advance(tx, 'prepare'));
  }
  let isWaiting = false;
  try {
    while (run.status !== 'ended') {
      const phase = engine.phases[run.job.work.kind][run.phase];
      if (!phase) throw new Error(`Work of the kind "${run.job.work.kind}" has no phase "${run.phase}".`);
      await (run.stop ? obey(context, run.stop) : phase(context));
    }
  } catch (error) {
    isWaiting = error instanceof Park;
    throw error;
  } finally {
    const { outside } = context;
    const isStopped = lease.signal.aborted || run.hold || run.stop || run.suspended;
    if (outside && isWaiting && !isStopped && outside.isWorthKeeping) engine.lingering.keep(run, outside);
    else await outside?.close();
    await Promise.all([context.sandbox.close(), context.mcp.close()]);
    // A sub-agent's clone may hold the only copy of its work.
    const { isScratch, clonedFrom } = run.job.workspace;
    if (isScratch && !clonedFrom && !isWaiting) await context.workspace.discard();
  }
}

async function leave({ runs }: Engine, { run, obeyed }: Lease, tx: Tx, cause: unknown): Promise<void> {
  if (run.stop && !isDeepStrictEqual(run.stop, obeyed)) return runs.release(tx, run);
  if (cause instanceof Park) {
    const wait = run.hold ?? (await cause.waitFor(tx));
    return wait ? runs.park(tx, run, wait) : runs.release(tx, run);
  }
  if (cause instanceof MusterError && cause.code === 'needs_setup') {
    return runs.park(tx, run, run.hold ?? { reason: 'setup', message: cause.message });
  }
  return runs.end(tx, run, { status: 'failed', error: errorInfo(cause) });
}
