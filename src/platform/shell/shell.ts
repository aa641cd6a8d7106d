import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import type { Text } from '../../contract/text.ts';
import type { Clock } from '../clock.ts';
import type { Env } from '../config/home.ts';
import { newId } from '../ids.ts';
import { withPortIfNamed } from './environment.ts';
import { MachineFault } from './machine-fault.ts';
import { MAX_OUTPUT_BYTES, readTail } from './output.ts';
import { say } from './phrases.ts';
import { spawnWithPipes } from './spawn.ts';
import { supervisorCommand, TAG_VARIABLE } from './supervisor.ts';

const MAX_LOG_BYTES = 1024 ** 3;
const LIVE_OUTPUT_BYTES = 4000;
const GRACE_MS = 3000;

export interface ShellOptions {
  /** The sandbox's command line, or nothing. */
  prefix: string[];
  /** Whether the sandbox has a process namespace, which holds nothing but its own processes. */
  hasOwnProcesses: boolean;
  cwd: string;
  env: Env;
  /** Holds each command's script and log. Commands see it at the same path. */
  outputFolder: string;
  workspaceId: string;
  /** Commands can read from descriptor 3 and write to 4. */
  hasPipes?: boolean;
  clock: Clock;
}

export interface CommandOptions {
  timeoutSeconds: number;
  maxOutputBytes?: number;
  signal: AbortSignal;
  /** Gets the end of the output now and then, while it grows. */
  onOutput?(tail: string): void;
}

export interface CommandResult {
  /** Null when the command did not end by itself; `stopped` then says why. */
  exitCode: number | null;
  stopped?: 'timeout' | 'output_limit' | 'shell_died';
  output: string;
  /** The file with all of the output, when `output` is only its end. */
  fullLog?: string;
  durationMs: number;
}

interface Running {
  name: string;
  group?: number;
  stopped?: CommandResult['stopped'];
  end(exitCode: number | null): void;
}

/** One sandbox that runs commands one after another. What they leave running lives until it closes. */
export class Shell {
  readonly #process: ChildProcessWithoutNullStreams;
  readonly #ended: Promise<void>;
  readonly #tag: string;
  #running?: Running;
  #hasStartedAny = false;
  #errors = '';
  #onSignalled = () => {};
  alive = true;

  constructor(private readonly options: ShellOptions) {
    const { cwd, env, workspaceId } = options;
    this.#tag = `${workspaceId}/${newId('shell')}`;
    const [program, ...args] = supervisorCommand(options, this.#tag);
    // Detached, so that Ctrl-C reaches Muster alone and no command can type into the user's terminal.
    this.#process = spawnWithPipes(program ?? '', args, {
      cwd,
      env: { ...env, [TAG_VARIABLE]: `${workspaceId}/` },
      detached: true,
      stdio: Array(options.hasPipes ? 5 : 3).fill('pipe'),
    });
    for (const pipe of this.#process.stdio.slice(3)) pipe?.on('error', () => {});
    this.#process.stdin.on('error', () => {});
    this.#process.stderr.on('data', (chunk) => {
      this.#errors = `${this.#errors}${chunk}`.slice(-2000);
    });
    createInterface({ input: this.#process.stdout }).on('line', (line) => this.#hear(line));
    this.#ended = new Promise<void>((resolve) => {
      this.#process.on('error', (error) => {
        this.#errors = error.message;
        resolve();
      });
      // The supervisor's error output must have been read before a failure to start is reported.
      this.#process.on('exit', () => (this.#hasStartedAny ? resolve() : this.#process.on('close', () => resolve())));
    }).then(() => {
      this.alive = false;
      this.#running?.end(null);
    });
  }

  async run(
    command: string,
    { timeoutSeconds, maxOutputBytes = MAX_OUTPUT_BYTES, signal, onOutput }: CommandOptions,
  ): Promise<CommandResult> {
    const { outputFolder, clock } = this.options;
    const name = newId('output');
    const [script, logPath] = [join(outputFolder, `${name}.sh`), join(outputFolder, `${name}.log`)];
    writeFileSync(script, withPortIfNamed(command), { flag: 'wx' });
    // Read through this handle, never by name: the command can put a link in the file's place.
    const log = await open(logPath, 'wx+');
    const startedAt = clock.now();
    const cancelTimeout = clock.after(timeoutSeconds * 1000, () => this.#stop('timeout'));
    let seenSize = 0;
    const look = async () => {
      const { size } = await log.stat();
      if (size > MAX_LOG_BYTES) this.#stop('output_limit');
      if (size !== seenSize) onOutput?.((await readTail(log, LIVE_OUTPUT_BYTES)).text);
      seenSize = size;
    };
    // The log may be closed in the middle of a look.
    const sizeWatch = setInterval(() => look().catch(() => {}), 500);
    const abort = () => void this.close();
    signal.addEventListener('abort', abort);
    try {
      signal.throwIfAborted();
      const exitCode = await new Promise<number | null>((end) => {
        this.#running = { name, end };
        if (this.alive) this.#say(`start ${name}`);
        else end(null);
      });
      signal.throwIfAborted();
      if (!this.#hasStartedAny) {
        throw new MachineFault(say.shellCannotStart({ errors: this.#errors.trim() }));
      }
      const stopped = this.#running?.stopped ?? (exitCode === null ? 'shell_died' : undefined);
      const { text, truncated } = await readTail(log, maxOutputBytes);
      if (!truncated) rmSync(logPath, { force: true });
      const fullLog = truncated ? logPath : undefined;
      return {
        exitCode: stopped ? null : exitCode,
        stopped,
        output: text,
        fullLog,
        durationMs: clock.now() - startedAt,
      };
    } finally {
      this.#running = undefined;
      signal.removeEventListener('abort', abort);
      clearInterval(sizeWatch);
      cancelTimeout();
      await log.close();
      rmSync(script, { force: true });
    }
  }

  get pipes(): { input: Writable; output: Readable } {
    return { input: this.#process.stdio[3] as Writable, output: this.#process.stdio[4] as Readable };
  }

  /** Keeps what commands left running from changing a file, or swapping in a link, while Muster works on the files. */
  async whileFrozen<Result>(work: () => Promise<Result>): Promise<Result> {
    await this.signalAll('STOP');
    return work().finally(() => this.signalAll('CONT'));
  }

  async signalAll(signal: 'STOP' | 'CONT'): Promise<void> {
    const signalled = new Promise<void>((resolve) => {
      this.#onSignalled = resolve;
    });
    this.#say(`signal ${signal}`);
    const lastResort = setTimeout(() => this.close(), GRACE_MS);
    await Promise.race([signalled, this.#ended]);
    clearTimeout(lastResort);
  }

  /** Resolves when every process that the shell started is gone. */
  async close(): Promise<void> {
    this.#process.stdin.end();
    const lastResort = setTimeout(() => this.#process.kill('SIGKILL'), GRACE_MS);
    await this.#ended;
    clearTimeout(lastResort);
  }

  /** Whether it was killed, and so had no chance to end its commands. */
  get wasKilled(): boolean {
    return !this.alive && this.#process.exitCode !== 0;
  }

  #say(line: string): void {
    if (this.#process.stdin.writable) this.#process.stdin.write(`${line}\n`);
  }

  #hear(line: string): void {
    const [verb, name, value] = line.split(' ');
    const running = this.#running;
    if (verb === 'signalled') this.#onSignalled();
    if (!running || name !== running.name || !/^\d+$/.test(value ?? '')) return;
    if (verb === 'exit') running.end(Number(value));
    if (verb === 'group' && Number(value) > 1) {
      this.#hasStartedAny = true;
      running.group = Number(value);
      this.#say(`${running.stopped ? 'stop' : 'own'} ${running.group}`);
    }
  }

  #stop(reason: Running['stopped']): void {
    const running = this.#running;
    if (!running || running.stopped) return;
    running.stopped = reason;
    if (running.group) this.#say(`stop ${running.group}`);
    // A command that killed its own watcher would never be reported as ended.
    setTimeout(() => this.#running === running && this.close(), GRACE_MS).unref();
  }
}

/** How a command ended, as the end of a sentence that starts with the command. */
export function describeEnding({ exitCode, stopped }: CommandResult, timeoutSeconds: number): Text {
  if (stopped === 'timeout') return say.timedOut({ seconds: timeoutSeconds });
  if (stopped === 'output_limit') return say.printedTooMuch;
  if (stopped === 'shell_died') return say.shellKilled;
  return say.exited({ exitCode });
}
