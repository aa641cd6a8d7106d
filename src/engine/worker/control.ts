// What can be asked of a live run, with all that works for it: to stop in one of three ways, or to try again.

import type { CancelStrategy } from '../../contract/sub-agent.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { AgentEngine } from '../agent/engine.ts';
import { descendantsOf, getRun, helpersOf } from '../runs/queries.ts';
import type { Run, Stop } from '../runs/run.ts';
import { say } from './phrases.ts';

/** A checkpoint's approval belongs to no call in the transcript. */
const NO_CALL = { seq: -1, position: 0 };

export async function cancelRun(
  engine: AgentEngine,
  tx: Tx,
  run: Run,
  strategy: CancelStrategy,
  by: 'person' | 'agent' = 'person',
): Promise<void> {
  const { runs, approvals } = engine;
  if (strategy === 'immediate') return runs.end(tx, run, { status: 'cancelled' });
  const isStoppingAlready = async ({ stop }: Run) =>
    stop?.strategy === 'checkpoint'
      ? strategy === 'checkpoint' && (await approvals.get(tx, stop.approvalId)).status === 'pending'
      : !!stop;
  if (await isStoppingAlready(run)) return;
  await runs.record(tx, run, 'STOP_REQUESTED', { strategy });

  let stop: Stop = { strategy: 'graceful' };
  if (strategy === 'checkpoint') {
    const { work, title } = run.spec;
    const text = run.actor ? say.subAgentAtCheckpoint({ actor: run.actor }) : say.atCheckpoint;
    const ask = {
      agent_id: work.agentId ?? '',
      title,
      tool: 'checkpoint',
      input: { by },
      text,
      diff: null,
      options: [],
    };
    stop = { strategy, approvalId: (await approvals.put(tx, run, NO_CALL, { kind: 'checkpoint', ...ask })).id };
  }
  for (const { id } of [run, ...(await descendantsOf(tx, run))]) {
    const each = await getRun(tx, id);
    if (await isStoppingAlready(each)) continue;
    await runs.setStop(tx, each, stop);
    await runs.wake(tx, each);
  }
}

/** Lets a run and all that serve it try again. Each parks again if what it waited for still stands. */
export async function tryAgain({ runs, pauses }: AgentEngine, tx: Tx, run: Run, phase = run.phase): Promise<void> {
  const helpers = await helpersOf(tx, run);
  await runs.wake(tx, run, phase);
  for (const helper of helpers) await runs.wake(tx, helper);
  for (const { wait } of [run, ...helpers]) if (wait) await pauses.resumeBehind(tx, wait);
}
