// A chat's turn. It works in its agent's folder as that is, so there is nothing to merge, and nothing to check but a goal.
import { mkdir } from 'node:fs/promises';
import { runAgent } from '../agent/agent-loop.ts';
import { agentLayers, systemPromptOf } from '../agent/layers.ts';
import { settingsOf } from '../agent/settings.ts';
import { dropUnfinishedCalls } from '../agent/tool-calls.ts';
import type { Phases, RunContext } from '../runs/context.ts';
import type { ChatWork } from '../runs/run.ts';
import { waitingMail } from '../sessions/inbox.ts';
import { verify } from '../verify/verify.ts';
import { noteFolderAsItIs } from '../workspaces/prepare.ts';

const workOf = ({ run }: RunContext) => run.spec.work as ChatWork;

async function prepare(context: RunContext): Promise<void> {
  const { lease, session, workspace } = context;
  const { profile } = settingsOf(context, workOf(context));
  await mkdir(workspace.files, { recursive: true });
  if (context.run.spec.gate) await noteFolderAsItIs(context, JSON.stringify(context.run.spec.gate.checks));
  const prompt =
    session.systemPrompt === undefined && systemPromptOf(await agentLayers(context.engine, 'chat', profile.id));
  await lease.step(async (tx) => {
    if (prompt) await session.begin(tx, prompt);
    await dropUnfinishedCalls(tx, session);
    await lease.advance(tx, 'work');
  });
}

async function deliver(context: RunContext): Promise<void> {
  const { lease, run, sandbox } = context;
  await sandbox.close();
  await lease.write(async (tx) => {
    const { claim } = run.progress;
    if (!claim || (await waitingMail(tx, run.sessionId)).length > 0) return lease.advance(tx, 'work');
    await lease.complete(tx, claim);
  });
}

export const chatPhases: Phases = {
  prepare,
  work: (context) => runAgent(context, workOf(context)),
  verify: (context) =>
    context.run.spec.gate ? verify(context) : context.lease.write((tx) => context.lease.advance(tx, 'deliver')),
  deliver,
};
