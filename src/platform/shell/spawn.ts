import { type ChildProcessWithoutNullStreams, type SpawnOptions, spawn } from 'node:child_process';

/** With no descriptors left, Node returns a child that has no pipes, and reports the cause too late to be of use. */
export function spawnWithPipes(program: string, args: string[], options: SpawnOptions): ChildProcessWithoutNullStreams {
  const child = spawn(program, args, options);
  if (child.stdout) return child as ChildProcessWithoutNullStreams;
  child.on('error', () => {});
  throw new Error(`spawn ${program} EMFILE`);
}
