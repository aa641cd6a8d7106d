import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { Comparison } from '../../platform/git/comparison.ts';
import { runAgent } from '../loop/agent-loop.ts';
import { inputLimit } from '../loop/compaction.ts';
import { assertProviderAwake } from '../loop/model-step.ts';
import { setupOf } from '../loop/setup.ts';
import type { Phases, RunContext } from '../runs/context.ts';
import type { Claim, VerifierWork } from '../runs/run.ts';
import { verifierBrief, verifierPrompt } from '../verify/verifier-prompt.ts';
import { fillScratch } from '../workspaces/scratch.ts';

// A verifier works on a copy of the commit that it judges, and nothing that it does there is kept.

const workOf = ({ run }: RunContext) => run.job.work as VerifierWork;

async function prepare(context: RunContext): Promise<void> {
  const { lease, session, workspace, sandbox } = context;
  const work = workOf(context);
  const { model, profile } = setupOf(context, work);
  await lease.begin({ action: 'preparing', detail: '' }, (tx) => assertProviderAwake(context, tx, model));
  const setupFailure = await fillScratch(context, workspace, work.commit);
  const brief =
    session.systemPrompt === undefined &&
    (await verifierBrief(work, new Comparison(workspace.repository, work.base, work.commit), {
      roomTokens: inputLimit(model) / 3,
      hasSandbox: (await sandbox.kind()) !== 'none',
      setupFailure,
    }));
  await writeFile(workspace.at('ready'), '');
  await lease.step(async (tx) => {
    if (brief) {
      await session.begin(tx, verifierPrompt(work.usesInstructions ? profile.systemPrompt : ''));
      await session.append(tx, { role: 'user', kind: 'brief', text: brief });
    }
    await lease.advance(tx, 'work');
  });
}

function work(context: RunContext): Promise<void> {
  const { lease, workspace } = context;
  return existsSync(workspace.at('ready'))
    ? runAgent(context, workOf(context))
    : lease.write((tx) => lease.advance(tx, 'prepare'));
}

export const verifierPhases: Phases = {
  prepare,
  work,
  verify: ({ lease, run }) => lease.write((tx) => lease.complete(tx, run.progress.claim as Claim)),
};
