// A chat's turn. It works in its agent's folder as that is, so there is nothing to merge, and nothing to check but a goal.

import { mkdir } from 'node:fs/promises';
import { limitsFrom } from '../../contract/budget.ts';
import { runAgent } from '../../engine/agent/agent-loop.ts';
import type { AgentContext, RunKind } from '../../engine/agent/context.ts';
import { agentLayers, systemPromptOf } from '../../engine/agent/layers.ts';
import { CHAT_CONSTRAINTS } from '../../engine/agent/prompt.ts';
import { settingsOf } from '../../engine/agent/settings.ts';
import { dropUnfinishedCalls } from '../../engine/agent/tool-calls.ts';
import type { Engine } from '../../engine/engine.ts';
import type { ModelWork } from '../../engine/runs/spec.ts';
import { waitingMail } from '../../engine/sessions/inbox.ts';
import type { FeedbackWords } from '../../engine/verify/report.ts';
import { verify } from '../../engine/verify/verify.ts';
import { noteFolderAsItIs } from '../../engine/workspaces/prepare.ts';
import type { Chats } from './chats.ts';

async function prepare(context: AgentContext): Promise<void> {
  const { lease, session, workspace } = context;
  const { profile } = settingsOf(context);
  await mkdir(workspace.files, { recursive: true });
  if (context.run.spec.gate) await noteFolderAsItIs(context, JSON.stringify(context.run.spec.gate.checks));
  const prompt =
    session.systemPrompt === undefined &&
    systemPromptOf(await agentLayers(context.engine, CHAT_CONSTRAINTS, profile.id));
  await lease.step(async (tx) => {
    if (prompt) await session.begin(tx, prompt);
    await dropUnfinishedCalls(tx, session);
    await lease.advance(tx, 'work');
  });
}

async function deliver(context: AgentContext): Promise<void> {
  const { lease, run, sandbox } = context;
  await sandbox.close();
  await lease.write(async (tx) => {
    const { claim } = run.progress;
    if (!claim || (await waitingMail(tx, run.sessionId)).length > 0) return lease.advance(tx, 'work');
    await lease.complete(tx, claim);
  });
}

const feedback: FeedbackWords = { unmet: 'The goal is not met', handIn: 'answer again', giveUp: 'say so' };

export const chatKind = ({ profileOf }: Engine, chats: Chats): RunKind<ModelWork> => ({
  allowance: async (_, { spec }) => ({ limits: limitsFrom(profileOf(spec.work.agentId).budget) }),
  onChanged: (tx, run) => chats.onRunChanged(tx, run),
  onEnded: (tx, run) => chats.onRunChanged(tx, run),
  loop: {
    groups: ['reading', 'commands', 'working', 'person'],
    announcesReplies: true,
    // A goal is judged on the whole work.
    leavesHelpers: ({ spec }) => !spec.gate,
  },
  phases: {
    prepare,
    work: runAgent,
    verify: (context) => (context.run.spec.gate ? verify(context, { feedback }) : context.lease.goOn('deliver')),
    deliver,
  },
});
