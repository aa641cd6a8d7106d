// Every kind of run gets its files in the same two steps, each when it is first needed: the checkout, which is all that
// file tools need, and then the install and `setup`, which commands need. Meanwhile the model is at work.

import { setTimeout as sleep } from 'node:timers/promises';
import { Locks, untilAborted } from '../../platform/locks.ts';
import type { WorkspaceContext } from './context.ts';
import { hasSetUp, type Installing, installFor } from './set-up.ts';

/** How one sort of workspace takes those steps. */
export interface Filling {
  /** The commit that is still to be checked out, or set up. */
  due(context: WorkspaceContext): string | undefined;
  /** Does nothing if the files are there. It sets `bareAt` if they need more. */
  checkOut(context: WorkspaceContext): Promise<void>;
  /** `isUntouched`: no tool has had the files since the checkout. */
  setUp(context: WorkspaceContext, install: Installing, isUntouched: boolean): Promise<void>;
  /** What is installed comes from elsewhere. */
  skipsInstall?(context: WorkspaceContext): boolean;
}

/** Enough for a command that fails as it starts. */
const HEAD_START_MS = 1000;
/** Whether what runs beside the model went well the last time, by what it is. */
const wentWell = new Map<string, boolean>();

export class Readiness {
  readonly #steps = new Locks();
  /** Tools that are at work on the files. */
  readonly #users = new Set<Promise<unknown>>();
  readonly #early = new Set<Promise<unknown>>();
  #failure?: { error: unknown };
  #outcome?: Promise<void>;
  #rest = new AbortController();
  /** Aborts with the lease, and when what was started early is no longer wanted. */
  signal: AbortSignal;

  constructor(
    private readonly context: WorkspaceContext,
    private readonly filling: Filling,
  ) {
    this.signal = AbortSignal.any([context.lease.signal, this.#rest.signal]);
  }

  /** The commit whose install is still to be given, if any. */
  get #awaitsInstall(): string | undefined {
    const { context, filling } = this;
    const commit = context.workspace.spec.install && filling.due(context);
    return commit && hasSetUp(context.workspace.spec) && !filling.skipsInstall?.(context) ? commit : undefined;
  }

  async needFiles(): Promise<void> {
    // A set-up that waits for the users must not be waited for by them.
    if (this.#users.size === 0) await this.#steps.with('', () => this.#checkOut());
  }

  async #checkOut(): Promise<void> {
    this.throwIfFailed();
    await this.filling.checkOut(this.context);
  }

  /** No set-up changes the files while `work` has them. */
  async useFiles<Result>(work: () => Promise<Result>): Promise<Result> {
    const { using } = await this.#steps.with('', async () => {
      await this.#checkOut();
      const using = Promise.resolve()
        .then(work)
        .finally(() => this.#users.delete(using));
      this.#users.add(using);
      return { using };
    });
    return using;
  }

  get isSetUp(): boolean {
    return !this.filling.due(this.context);
  }

  async needSetUp(): Promise<void> {
    const { context, filling, signal } = this;
    const { workspace } = context;
    if (this.isSetUp) return this.#steps.idle();
    const commit = this.#awaitsInstall;
    const install = commit ? await untilAborted(installFor(context, commit), signal) : undefined;
    await this.#steps.with('', async () => {
      await Promise.allSettled(this.#users);
      const isUntouched = !workspace.bareAt;
      await this.#checkOut();
      if (!workspace.bareAt) return;
      await filling.setUp(context, install, isUntouched).catch((error) => {
        // Whoever waits behind would run it a second time.
        this.#failure ??= { error };
        throw error;
      });
      workspace.bareAt = undefined;
    });
  }

  /** For work that may never run a command. The install is shared, so it goes on after the run. */
  startInstall(): void {
    const commit = this.#awaitsInstall;
    if (commit) this.context.install(commit, { isQuiet: true }).catch(() => {});
  }

  /**
   * Runs the works beside the model. If one throws, the run meets that at its next step. So that a broken board costs
   * nothing, the model waits for works that failed the last time, and gives untried ones a moment.
   */
  async meanwhile(key: string, works: (() => Promise<void>)[]): Promise<void> {
    if (works.length === 0) return;
    const { signal } = this;
    const running = works.map((work) => work());
    const ended = Promise.allSettled(running).finally(() => this.#early.delete(ended));
    this.#early.add(ended);
    // The first failure is enough, and `rest` breaks off the others.
    this.#outcome = Promise.all(running).then(
      () => void wentWell.set(key, true),
      (error) => {
        if (signal.aborted) return;
        this.#failure ??= { error };
        wentWell.set(key, false);
      },
    );
    const last = wentWell.get(key);
    if (last === false) await this.#outcome;
    if (last === undefined) await Promise.race([this.#outcome, sleep(HEAD_START_MS, undefined, { ref: false })]);
  }

  throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }

  /** Waits for all that was started early. */
  async settle(): Promise<void> {
    await this.#outcome;
    this.throwIfFailed();
  }

  /** Lets a step that has begun come to its end, so that it need not run again, and breaks off the rest. */
  async rest(): Promise<void> {
    if (this.#early.size === 0) return;
    while (this.#steps.isHeld('')) await this.#steps.idle();
    this.#rest.abort();
    await Promise.all(this.#early);
    this.#rest = new AbortController();
    this.signal = AbortSignal.any([this.context.lease.signal, this.#rest.signal]);
  }
}
