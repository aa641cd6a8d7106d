// Work on a throw-away copy of a commit, whose only result is an answer: a verifier's, or a planner's.

import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import type { MusterError } from '../../contract/errors.ts';
import { PREPARING } from '../runs/run.ts';
import type { ModelWork } from '../runs/spec.ts';
import type { Submission } from '../sessions/submission.ts';
import { fillScratch } from '../workspaces/scratch.ts';
import { runAgent } from './agent-loop.ts';
import type { Phases, RunContext } from './context.ts';
import { assertModelAvailable } from './provider-failures.ts';
import { type AgentSettings, settingsOf } from './settings.ts';

export interface Opening<Of extends ModelWork> {
  commit(context: RunContext<Of>): Promise<string>;
  /** The system prompt and the first message. The copy is there by then. */
  words(
    context: RunContext<Of>,
    settings: AgentSettings,
    setupFailure: MusterError | undefined,
  ): Promise<[prompt: string, brief: string]>;
}

export function phasesOnACopy<Of extends ModelWork>(opening: Opening<Of>): Phases<Of> {
  return {
    async prepare(context) {
      const { lease, session, workspace } = context;
      const settings = settingsOf(context);
      await lease.begin(PREPARING, (tx) => assertModelAvailable(context, tx, settings.model));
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
      return existsSync(workspace.at('ready')) ? runAgent(context) : lease.goOn('prepare');
    },
    verify: ({ lease, run }) => lease.write((tx) => lease.complete(tx, run.progress.claim as Submission)),
  };
}
