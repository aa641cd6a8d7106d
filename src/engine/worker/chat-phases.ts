// A chat's turn. It works in its agent's folder as that is, so there is nothing to merge and nothing to commit.
import { mkdir } from 'node:fs/promises';
import type { Phase } from '../../contract/task.ts';
import { runAgent } from '../loop/agent-loop.ts';
import { agentLayers, systemPromptOf } from '../loop/layers.ts';
import { setupOf } from '../loop/setup.ts';
import { dropUnfinishedCalls } from '../loop/tool-calls.ts';
import type { RunContext } from '../runs/context.ts';
import type { ChatWork } from '../runs/run.ts';
import { waitingMail } from '../sessions/inbox.ts';

const workOf = ({ run }: RunContext) => run.job.work as ChatWork;

async function prepare(context: RunContext): Promise<void> {
  const { lease, session, workspace } = context;
  const { profile } = setupOf(context, workOf(context));
  await mkdir(workspace.files, { recursive: true });
  const prompt = session.systemPrompt === undefined && systemPromptOf(await agentLayers('chat', profile));
  await lease.step(async (tx) => {
    if (prompt) await session.begin(tx, prompt);
    await dropUnfinishedCalls(tx, session);
    await lease.advance(tx, 'work');
  });
}

async function deliver(context: RunContext): Promise<void> {
  const { lease, run, engine, sandbox } = context;
  await sandbox.close();
  await lease.write(async (tx) => {
    const { claim } = run.progress;
    if (!claim || (await waitingMail(tx, run.sessionId)).length > 0) return lease.advance(tx, 'work');
    await engine.runs.end(tx, run, { status: 'completed', claim, commit: null, branch: null });
    tx.afterCommit(() => Object.assign(run, { status: 'ended' }));
  });
}

export const chatPhases: Record<Phase, (context: RunContext) => Promise<void>> = {
  prepare,
  work: (context) => runAgent(context, workOf(context)),
  verify: ({ lease }) => lease.write((tx) => lease.advance(tx, 'deliver')),
  deliver,
};
