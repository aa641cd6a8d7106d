// Work on a throw-away copy of a commit, whose only result is an answer: a verifier's, or a planner's.

import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { MusterError } from '../../contract/errors.ts';
import { Comparison } from '../../platform/git/comparison.ts';
import { runAgent } from '../agent/agent-loop.ts';
import { inputLimit } from '../agent/compaction.ts';
import { assertModelAvailable } from '../agent/provider-failures.ts';
import type { AgentSettings } from '../agent/settings.ts';
import { settingsOf } from '../agent/settings.ts';
import type { Phases, RunContext } from '../runs/context.ts';
import type { ModelWork, Submission, VerifierWork } from '../runs/run.ts';
import { verifierBrief, verifierPrompt } from '../verify/verifier-prompt.ts';
import { fillScratch } from '../workspaces/scratch.ts';

export interface Opening {
  commit(context: RunContext): Promise<string>;
  /** The system prompt and the first message. The copy is there by then. */
  words(
    context: RunContext,
    settings: AgentSettings,
    setupFailure: MusterError | undefined,
  ): Promise<[prompt: string, brief: string]>;
}

export function phasesOnACopy(opening: Opening): Phases {
  const workOf = ({ run }: RunContext) => run.spec.work as ModelWork;
  return {
    async prepare(context) {
      const { lease, session, workspace } = context;
      const settings = settingsOf(context, workOf(context));
      await lease.begin({ action: 'preparing', detail: '' }, (tx) => assertModelAvailable(context, tx, settings.model));
      const setupFailure = await fillScratch(context, workspace, await opening.commit(context));
      const words = session.systemPrompt === undefined && (await opening.words(context, settings, setupFailure));
      await writeFile(workspace.at('ready'), '');
      await lease.step(async (tx) => {
        if (words) {
          await session.begin(tx, words[0]);
          await session.append(tx, { role: 'user', kind: 'brief', text: words[1] });
        }
        await lease.advance(tx, 'work');
      });
    },
    work(context) {
      const { lease, workspace } = context;
      return existsSync(workspace.at('ready'))
        ? runAgent(context, workOf(context))
        : lease.write((tx) => lease.advance(tx, 'prepare'));
    },
    verify: ({ lease, run }) => lease.write((tx) => lease.complete(tx, run.progress.claim as Submission)),
  };
}

export const verifierPhases = phasesOnACopy({
  async commit({ run, project }) {
    const { base, commit } = run.spec.work as VerifierWork;
    await project.need([base, commit]);
    return commit;
  },
  async words({ run, workspace, sandbox }, { model, profile }, setupFailure) {
    const work = run.spec.work as VerifierWork;
    const circumstances = {
      roomTokens: inputLimit(model) / 3,
      hasSetup: !!workspace.spec.setup,
      hasSandbox: (await sandbox.kind()) !== 'none',
      setupFailure,
    };
    return [
      verifierPrompt(work.usesInstructions ? profile.systemPrompt : ''),
      await verifierBrief(work, new Comparison(workspace.repository, work.base, work.commit), circumstances),
    ];
  },
});
