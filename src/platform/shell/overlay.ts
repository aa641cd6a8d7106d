// Copy on write on any Linux file system. Overlays exist only in a mount namespace, which one small process holds.
// Whatever must see them joins that namespace, so that there is a single mount and all see the same files.

import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { Env } from '../config/home.ts';
import { removeFolder } from '../paths.ts';
import { MachineFault } from './machine-fault.ts';
import { say } from './phrases.ts';
import { spawnWithPipes } from './spawn.ts';

export interface Overlay {
  /** Where it is seen. */
  path: string;
  /** What it starts as. This never changes. */
  lower: string;
  /** What is written goes here. */
  upper: string;
  /** The kernel's own, beside `upper`. */
  scratch: string;
}

/** The files as they are with the overlays. */
export interface View {
  /** The words to put before a command so that it sees them, and starts in that folder. */
  prefix(cwd: string): string[];
  /** The path by which this process finds what they have at `path`. A link on the way may lead out of the view. */
  reach(path: string): string;
}

export const HOST_VIEW: View = { prefix: () => [], reach: (path) => path };

export interface Mounted extends View {
  /** A sandbox that has joined keeps the overlays until it ends. */
  close(): void;
  ended: Promise<unknown>;
}

export async function mountOverlays(overlays: Overlay[], env: Env): Promise<Mounted> {
  const mounts = overlays.flatMap(({ path, lower, upper, scratch }) => [
    ...['--overlay-src', lower, '--overlay', upper, scratch, path],
  ]);
  // The holder ends when its input closes, as it does when Muster dies.
  const holder = spawnWithPipes(
    'bwrap',
    ['--unshare-user', '--dev-bind', '/', '/', ...mounts, '/bin/sh', '-c', 'echo $$; read _'],
    { cwd: '/', env: { PATH: env.PATH }, detached: true },
  );
  holder.stdin.on('error', () => {});
  const ended = Promise.all([text(holder.stderr), once(holder, 'exit')]).then(([errors]) => errors, String);
  const pid = await Promise.race([once(holder.stdout, 'data').then(([line]) => Number(line)), ended]);
  if (typeof pid === 'string') throw new MachineFault(say.overlayCannotStart({ errors: pid.trim() }));
  return {
    prefix: (cwd) => ['nsenter', `--target=${pid}`, '--user', '--mount', '--preserve-credentials', 'env', '-C', cwd],
    reach: (path) => `/proc/${pid}/root${path}`,
    close: () => void holder.stdin.end(),
    ended,
  };
}

/** Tries all that is used, since it depends on the kernel, the file system of `folder`, bubblewrap and AppArmor. */
export async function canOverlayIn(folder: string, env: Env): Promise<boolean> {
  const root = await mkdtemp(join(folder, 'overlay-trial-'));
  const at = (name: string) => join(root, name);
  const overlay = { path: at('path'), lower: at('lower'), upper: at('upper'), scratch: at('scratch') };
  let view: Mounted | undefined;
  try {
    for (const path of [...Object.values(overlay), at('lower/old/inner')]) await mkdir(path, { recursive: true });
    view = await mountOverlays([overlay], env);
    const sandboxed = ['bwrap', '--unshare-user', '--bind', '/', '/', '/bin/sh', '-c', 'rm -r old && mkdir old'];
    const [program = '', ...args] = [...view.prefix(overlay.path), ...sandboxed];
    await promisify(execFile)(program, args, { env: { PATH: env.PATH }, cwd: '/' });
    await mkdir(view.reach(at('path/old/inner')));
    return true;
  } catch {
    return false;
  } finally {
    view?.close();
    await removeFolder(root).catch(() => {});
  }
}
