// A run that waits is parked and holds nothing. But an outside agent in the middle of a turn would have to begin that
// turn again, so its process is kept for a while, in case the same worker takes the run up. Nothing depends on that.

import type { Clock } from '../../../platform/clock.ts';
import type { Run } from '../../runs/run.ts';
import type { OutsideAgent } from './outside-agent.ts';

const PATIENCE_MS = 30 * 60_000;
const MOST_KEPT = 8;

export class IdleAgentPool {
  readonly #kept = new Map<string, { agent: OutsideAgent; fence: number; cancelTimer(): void }>();

  constructor(private readonly clock: Clock) {}

  keep({ id, fence }: Run, agent: OutsideAgent): void {
    this.#kept.set(id, { agent, fence, cancelTimer: this.clock.after(PATIENCE_MS, () => this.close(id)) });
    for (const oldest of [...this.#kept.keys()].slice(0, -MOST_KEPT)) void this.close(oldest);
  }

  /** An idle agent is of no use if another worker has had the run since, or if the files are about to be set anew. */
  async take({ id, fence, phase }: Run): Promise<OutsideAgent | undefined> {
    const kept = this.#kept.get(id);
    if (kept?.fence !== fence - 1 || phase === 'prepare' || !kept.agent.isAlive) return void (await this.close(id));
    kept.cancelTimer();
    this.#kept.delete(id);
    return kept.agent;
  }

  async close(runId: string): Promise<void> {
    const kept = this.#kept.get(runId);
    this.#kept.delete(runId);
    kept?.cancelTimer();
    await kept?.agent.close();
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#kept.keys()].map((id) => this.close(id)));
  }
}
