// Says that this process lives, and takes the runs of those that no longer say so.

import type { Tx } from '../../platform/db/database.ts';
import { releaseLostCalls } from '../budgets/ledger.ts';
import { type Host, hostKey } from '../hosts/hosts.ts';
import type { HostFacts } from '../hosts/tables.ts';
import { runningRuns } from '../runs/queries.ts';
import type { Run } from '../runs/run.ts';
import type { WorkerEngine } from './execute.ts';

const MENDED_A_BEAT = 200;
/** Of a lease's time. The rest is for its commands to end in. */
const USABLE_SHARE = 0.8;

export interface Beating {
  facts(): HostFacts;
  held(): Run[];
  /** Gets those of the held runs that are no longer its own. */
  onBeat(lost: Run[]): void;
  /** This host's leases are about to lapse. */
  onCutOff(): void;
}

export class Heartbeat {
  #beating?: Promise<void>;
  #cancel = () => {};
  #cancelCutOff = () => {};
  #wasHeldUp = false;
  #isStopped = false;

  constructor(
    private readonly engine: WorkerEngine,
    private readonly worker: Beating,
  ) {}

  async start(tx: Tx): Promise<void> {
    const { hosts, runs, dispatch } = this.engine;
    // A folder has one owner, so whoever held these runs is dead and there is no heartbeat to wait for.
    for (const host of await hosts.list(tx)) if (hosts.isHere(host.id)) await this.#giveUpOn(tx, host);
    await hosts.remove(tx, hosts.ownId);
    for (const run of await runningRuns(tx)) if (hosts.isHere(run.host)) await runs.reclaim(tx, run);
    await this.announce(tx);
    await dispatch.mend(tx, 1e9);
    tx.afterCommit(() => {
      this.#renewed(this.engine.clock.now());
      this.#schedule();
    });
  }

  async announce(tx: Tx): Promise<void> {
    const { hosts, runs } = this.engine;
    if (!(await hosts.beat(tx, this.worker.facts()))) return;
    await runs.wakeWaitingFor(tx, hostKey(hosts.ownId));
    await this.#noteChange(tx);
  }

  async #noteChange(tx: Tx): Promise<void> {
    if (this.engine.hosts.areMany) await this.engine.events.append(tx, {}, 'HOSTS_CHANGED', {});
  }

  async stop(): Promise<void> {
    const { db, hosts, dispatch } = this.engine;
    this.#isStopped = true;
    this.#cancel();
    await this.#beating;
    this.#cancelCutOff();
    await db
      .transact(async (tx) => {
        await hosts.remove(tx, hosts.ownId);
        await this.#noteChange(tx);
        await dispatch.mend(tx, 1e9);
      })
      .catch(this.engine.onFault);
  }

  async #giveUpOn(tx: Tx, host: Host): Promise<void> {
    await this.engine.dispatch.release(tx, host);
    await this.engine.hosts.markLost(tx, host.id);
    await this.#noteChange(tx);
  }

  /** Another host may take its runs once the leases lapse, and by then their commands must have ended here. */
  #renewed(at: number): void {
    const { clock, config, hosts } = this.engine;
    if (!hosts.areMany) return;
    const usableMs = config.lastValid.heartbeat_timeout_seconds * 1000 * USABLE_SHARE;
    this.#cancelCutOff();
    this.#cancelCutOff = clock.after(at + usableMs - clock.now(), () => {
      this.#renewed(clock.now());
      this.worker.onCutOff();
    });
  }

  #schedule(): void {
    if (this.#isStopped) return;
    const timeoutMs = this.engine.config.lastValid.heartbeat_timeout_seconds * 1000;
    this.#cancel = this.engine.clock.after(timeoutMs / 3, () => {
      this.#beating = this.#beat(timeoutMs)
        .catch(this.engine.onFault)
        .finally(() => this.#schedule());
    });
  }

  /** This host's own runs beat first, so a machine that wakes from sleep does not reclaim them. */
  async #beat(timeoutMs: number): Promise<void> {
    const { db, runs, clock } = this.engine;
    const askedAt = clock.now();
    let renewedAt = askedAt;
    const lost = await db.transact(async (tx) => {
      renewedAt = clock.now();
      await this.announce(tx);
      const lost = await runs.heartbeat(tx, this.worker.held());
      // An outage that held this beat up has held up the others' too, so they get one more round.
      this.#wasHeldUp = !this.#wasHeldUp && tx.now - askedAt > timeoutMs / 3;
      if (!this.#wasHeldUp) await this.#clearAwayTheDead(tx, Math.floor(tx.now - timeoutMs));
      return lost;
    });
    this.#renewed(renewedAt);
    this.worker.onBeat(lost);
  }

  async #clearAwayTheDead(tx: Tx, silentSince: number): Promise<void> {
    const { runs, hosts, dispatch, hostCalls } = this.engine;
    for (const host of await hosts.list(tx)) if (host.heartbeatAt < silentSince) await this.#giveUpOn(tx, host);
    for (const run of await runningRuns(tx, silentSince)) await runs.reclaim(tx, run);
    await releaseLostCalls(this.engine, tx);
    await dispatch.mend(tx, MENDED_A_BEAT);
    await hostCalls.forgetOld(tx);
    await hosts.forgetLongLost(tx);
  }
}
