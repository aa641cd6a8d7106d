// The three ways to stop a run, with all that works for it. What the run does about a request is in worker/stopping.ts.
import type { CancelStrategy } from '../../contract/sub-agent.ts';
import type { Tx } from '../../platform/db/database.ts';
import type { Engine } from '../engine.ts';
import { descendantsOf, getRun } from './queries.ts';
import type { Run, Stop } from './run.ts';

/** It belongs to no call in the transcript. */
const NO_CALL = { seq: -1, position: 0 };

export async function cancelRun(
  engine: Engine,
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
    const text = `${run.actor ? `The sub-agent "${run.actor}"` : 'It'} is stopped at a checkpoint, with its files and its conversation.`;
    const ask = {
      agent_id: 'agentId' in work ? work.agentId : '',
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
