// Asks the system not to sleep. Each program does so while its command runs, and that is a `cat` which reads from this
// process: however Muster ends, the pipe closes and the system may sleep again.

import { spawn } from 'node:child_process';
import type { Env } from '../../platform/config/home.ts';
import { findProgram } from '../../platform/shell/programs.ts';
import { say } from './phrases.ts';

const PATIENCE_MS = 5000;

const systemd = (what: string) => ['systemd-inhibit', `--what=${what}`, '--who=Muster', '--why=Tasks are running'];

/** A desktop may heed only a lock on sleep, and outside one, as over SSH, a user may take only that on idleness. */
const WAYS = [['caffeinate', '-i'], systemd('idle:sleep'), systemd('idle')];

export interface Inhibitor {
  program: string;
  isHeld(): boolean;
  release(): Promise<void>;
}

/** Resolves to the program's complaint if it is refused. */
function hold([program = '', ...args]: string[], path: string, env: Env): Promise<Inhibitor | string> {
  // Detached, so that Ctrl-C leaves it to Muster, and no password is asked for on the terminal.
  const child = spawn(path, [...args, 'cat'], { env, cwd: '/', detached: true });
  let [isHeld, complaint] = [true, ''];
  const ended = new Promise<void>((resolve) => {
    child.on('error', (error) => {
      complaint = error.message;
      resolve();
    });
    child.on('exit', () => setImmediate(resolve));
  }).then(() => {
    isHeld = false;
  });
  async function release(): Promise<void> {
    child.stdin?.end();
    const lastResort = setTimeout(() => child.kill('SIGKILL'), PATIENCE_MS);
    await ended;
    clearTimeout(lastResort);
  }

  // A process that could not be started has no pipes.
  child.stderr?.on('data', (chunk) => {
    complaint = `${complaint}${chunk}`.slice(-300);
  });
  child.stdin?.on('error', () => {}).write('\n');
  const patience = setTimeout(() => child.kill('SIGKILL'), PATIENCE_MS);
  return new Promise<Inhibitor | string>((resolve) => {
    // The command starts only once the lock is held, so its echo is the proof.
    child.stdout?.once('data', () => resolve({ program, isHeld: () => isHeld, release }));
    void ended.then(() => resolve(`${program}: ${complaint.trim() || say.noAnswer}`));
  }).finally(() => {
    clearTimeout(patience);
    if (!isHeld) child.stdin?.destroy();
  });
}

/** Has no `refusal` either where the system has no way. */
export async function inhibitSleep(env: Env): Promise<{ inhibitor?: Inhibitor; refusal?: string }> {
  let refusal: string | undefined;
  for (const way of WAYS) {
    const path = findProgram(way[0] ?? '', env);
    const held =
      path && (await hold(way, path, { PATH: env.PATH, DBUS_SYSTEM_BUS_ADDRESS: env.DBUS_SYSTEM_BUS_ADDRESS }));
    if (typeof held === 'object') return { inhibitor: held };
    refusal = held ?? refusal;
  }
  return { refusal };
}
