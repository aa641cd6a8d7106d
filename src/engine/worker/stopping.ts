// What a run does about a request to stop, between two of its steps.

import { sections } from '../../platform/models/prompt-text.ts';
import type { RunContext } from '../agent/context.ts';
import { dropUnfinishedCalls } from '../agent/tool-calls.ts';
import { waitFor } from '../approvals/approvals.ts';
import { Park } from '../runs/lease.ts';
import type { Stop } from '../runs/run.ts';
import { waitForChildren } from '../runs/runs.ts';
import { isReply, textOf } from '../sessions/entry.ts';
import { waitingMail } from '../sessions/inbox.ts';

export async function obey(context: RunContext, stop: Stop): Promise<void> {
  context.lease.obeyed = stop;
  await context.endProcesses();
  await (stop.strategy === 'graceful' ? windDown(context) : restAtCheckpoint(context, stop.approvalId));
}

/** Ends a run gracefully. Its sub-agents end too, and their work becomes part of its own. */
async function windDown(context: RunContext): Promise<void> {
  const { engine, lease, run, session } = context;
  await engine.delegation().takeResults(context);
  if (await engine.delegation().outstanding(engine.db, session.id))
    throw new Park(async (tx) =>
      (await engine.delegation().outstanding(tx, session.id)) === 'running' ? waitForChildren(session.id) : undefined,
    );

  const commit = (await context.saveWork('Work in progress')) ?? null;
  const said = session.entries
    .filter(isReply)
    .map(({ message, calls }) => calls.at(-1)?.result?.claim?.summary ?? textOf(message));
  const unread = run.parentId ? (await waitingMail(engine.db, session.id)).filter(({ kind }) => kind === 'report') : [];
  const summary = sections(said.findLast(Boolean) ?? run.progress.claim?.summary, ...unread.map(({ text }) => text));
  await lease.write(async (tx) => {
    await dropUnfinishedCalls(tx, session);
    await lease.end(tx, { status: 'cancelled', partial: { summary, commit } });
  });
}

async function restAtCheckpoint(context: RunContext, approvalId: string): Promise<void> {
  const { engine, lease, run } = context;
  const isOver = await lease.write(async (tx) => {
    if (run.stop?.strategy !== 'checkpoint' || run.stop.approvalId !== approvalId) return true;
    const { status } = await engine.approvals.get(tx, approvalId);
    if (status === 'pending') return false;
    if (status === 'rejected') await lease.end(tx, { status: 'cancelled' });
    else await engine.runs.setStop(tx, run, null);
    run.stop = null;
    return true;
  });
  if (isOver) return;
  if (run.phase === 'work') await context.saveWork('Checkpoint');
  throw new Park(async (tx) => {
    const approval = await engine.approvals.get(tx, approvalId);
    return approval.status === 'pending' ? waitFor(approval) : undefined;
  });
}
