// A task's app, running in a sandbox for a person to look at. It is kept in memory, and ends with the process.

import { randomBytes } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import getPort from 'get-port';
import { obstaclesText } from '../../contract/confinement.ts';
import { MusterError, wordsOf } from '../../contract/errors.ts';
import type { Preview } from '../../contract/hands-on.ts';
import { sentences, type Unrendered } from '../../contract/text.ts';
import type { Engine } from '../../engine/engine.ts';
import { FileAccess } from '../../engine/workspaces/file-access.ts';
import { runnerWithoutRun } from '../../engine/workspaces/install.ts';
import type { CommandRunner } from '../../engine/workspaces/own-command.ts';
import { runOwnCommand } from '../../engine/workspaces/own-command.ts';
import { Sandbox } from '../../engine/workspaces/sandbox.ts';
import { checkOutScratch, scratchSpec, setUpScratch } from '../../engine/workspaces/scratch.ts';
import { installFor } from '../../engine/workspaces/set-up.ts';
import { Workspace } from '../../engine/workspaces/workspace.ts';
import { isDefect } from '../../platform/faults.ts';
import { newId } from '../../platform/ids.ts';
import { filesOfProgram } from '../../platform/shell/programs.ts';
import { describeEnding } from '../../platform/shell/shell.ts';
import { accessFeature } from '../access/feature.ts';
import { Mirror } from './mirror.ts';
import { Passes } from './passes.ts';
import { say } from './phrases.ts';
import type { Place } from './place.ts';
import { lastCommitOf } from './place.ts';
import type { Tunnel } from './tunnel.ts';
import { openTunnel, TUNNEL_SCRIPT } from './tunnel.ts';

const IDLE_MS = 15 * 60_000;

const LOOK_MS = 500;
export const PREFIX = 'preview';

export class RunningPreview {
  /** The first label of its host name. */
  readonly label = `p${randomBytes(10).toString('hex')}`;
  readonly passes: Passes;
  readonly view: Unrendered<Preview>;
  readonly ended: Promise<void>;

  readonly #stop = new AbortController();
  #cancelIdle = () => {};
  port = 0;
  tunnel?: Tunnel;

  constructor(
    private readonly engine: Engine,
    private readonly find: (signal: AbortSignal) => Promise<Place>,
    command: string,
    taskId: string,
  ) {
    const { access } = engine.features.use(accessFeature);
    this.passes = new Passes(engine.clock, (caller) => access.watchTask(caller, taskId, this.#stop.signal));
    this.view = { state: 'preparing', command, log: '', problem: null };
    this.touch();
    this.ended = this.#run(command).catch((error) => {
      const isStopped = this.#stop.signal.aborted;
      if (!isStopped && isDefect(error)) engine.onFault(error);
      Object.assign(
        this.view,
        isStopped ? { state: 'stopped', problem: null } : { state: 'failed', problem: wordsOf(error) },
      );
      this.#cancelIdle();
    });
  }

  get isLive(): boolean {
    return this.view.state !== 'stopped' && this.view.state !== 'failed';
  }

  touch(): void {
    this.#cancelIdle();
    if (this.isLive) this.#cancelIdle = this.engine.clock.after(IDLE_MS, () => void this.stop());
  }

  async stop(): Promise<void> {
    this.#stop.abort();
    await this.ended;
  }

  async #run(command: string): Promise<never> {
    const { engine, view } = this;
    const { signal } = this.#stop;
    const place = await this.find(signal);
    const id = newId(PREFIX);
    const copy = new Workspace(engine.home.workspace(id), scratchSpec(place.project.local, id), engine.env);
    const owner = { boardId: place.task.boardId, sessionId: id };
    const onOutput = (log: string) => Object.assign(view, { log });
    const runner: CommandRunner = runnerWithoutRun({
      engine,
      project: place.project,
      workspace: copy,
      signal,
      run: owner,
      runCommand: async (own) => runOwnCommand(runner, own, await own.sandbox.shell(), onOutput),
    });
    this.port = await getPort({ host: '0.0.0.0' });
    const env = { PORT: String(this.port), MUSTER_PORT: String(this.port), BROWSER: 'none' };
    const sandbox = new Sandbox(engine, copy, owner, {
      program: { name: PREFIX, env, files: filesOfProgram(process.execPath), isUnconfined: false },
    });
    const unpin = copy.layers.pin();
    try {
      const base = await lastCommitOf(place);
      await checkOutScratch(runner, copy, base);
      const mirror = new Mirror(base);
      await mirror.follow(place, await FileAccess.within(copy.files));
      // The work may have changed what is to be installed.
      const commit = await copy.repository.commit(
        await copy.snapshots.treeAtRest({ commit: base }),
        [base],
        'For a preview',
      );
      const failure = await setUpScratch(runner, copy, commit, await installFor(runner, commit));
      if (failure) {
        onOutput(String(failure.details.output));
        throw failure;
      }

      const shell = await sandbox.shell();
      this.tunnel = openTunnel(shell);
      Object.assign(view, { state: 'starting', log: '' });
      const over = new AbortController();
      const watching = this.#watch(this.tunnel, mirror, await sandbox.files(), over.signal);
      const result = await shell
        .run(`${TUNNEL_SCRIPT}\n${command}`, { timeoutSeconds: Infinity, maxOutputBytes: 8000, signal, onOutput })
        .finally(() => {
          over.abort();
          this.tunnel?.close();
          return watching;
        });
      onOutput(result.output);
      const ended = say.previewEnded({ ending: describeEnding(result, 0) });
      throw new MusterError('command_failed', sentences(obstaclesText(result.obstacles), ended));
    } finally {
      await sandbox.close();
      unpin();
      await copy.discard();
    }
  }

  async #watch(tunnel: Tunnel, mirror: Mirror, files: FileAccess, signal: AbortSignal): Promise<void> {
    const { view } = this;
    while (!signal.aborted) {
      if (view.state === 'starting' && (await tunnel.isAnswering())) view.state = 'running';
      const named = view.state === 'starting' && /(?:localhost|127\.0\.0\.1|0\.0\.0\.0):(\d+)/.exec(view.log)?.[1];
      const began = performance.now();
      // A run may be replacing the files, and the next look finds them again.
      const problem = await this.find(signal)
        .then((place) => mirror.follow(place, files))
        .then(() => null, wordsOf);
      view.problem = named && Number(named) !== this.port ? say.wrongPort({ named }) : problem;
      // A large project takes long to look through, and must not keep a core busy for that.
      await pause(Math.max(LOOK_MS, (performance.now() - began) * 4), undefined, { signal }).catch(() => {});
    }
  }
}
