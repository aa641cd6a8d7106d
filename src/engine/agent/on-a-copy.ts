// Work on a throw-away copy of a commit, whose only result is an answer: a verifier's, a planner's or a chat's.

import type { Tx } from '../../platform/db/database.ts';
import { PREPARING } from '../runs/run.ts';
import type { ModelWork } from '../runs/spec.ts';
import type { Submission } from '../sessions/submission.ts';
import { runAgent } from './agent-loop.ts';
import type { Phases, RunContext } from './context.ts';
import { assertModelAvailable } from './provider-failures.ts';
import { settingsOf } from './settings.ts';

export interface Opening<Of extends ModelWork> {
  commit(context: RunContext<Of>): Promise<string>;
  /** Returns what begins the work in the transcript. The copy itself is made when a tool needs it. */
  begin(context: RunContext<Of>, commit: string): Promise<(tx: Tx) => Promise<void>>;
}

export function phasesOnACopy<Of extends ModelWork>(opening: Opening<Of>): Phases<Of> {
  return {
    async prepare(context) {
      const { lease, session, workspace } = context;
      const settings = settingsOf(context);
      await lease.begin(PREPARING, (tx) => assertModelAvailable(context, tx, settings.model));
      const commit = await opening.commit(context);
      await context.endProcesses();
      await context.outside?.close();
      await workspace.discard();
      await lease.goOn('prepare', { copyOf: commit });
      const begin = await opening.begin(context, commit);
      await lease.step(async (tx) => {
        await begin(tx);
        // An outside agent's own record of the conversation went with the last copy.
        if (session.outside) await session.setOutside(tx, null);
        await lease.advance(tx, 'work');
      });
    },
    work(context) {
      if (!context.run.progress.copyOf) return context.lease.goOn('prepare');
      context.readiness.startInstall();
      return runAgent(context);
    },
    verify: ({ lease, run }) => lease.write((tx) => lease.complete(tx, run.progress.claim as Submission)),
  };
}
