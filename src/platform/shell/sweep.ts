// Finds and ends the processes that carry a tag. It is bash, for 3.2, because it must also work once Muster is dead.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Env } from '../config/home.ts';
import { MachineFault } from './machine-fault.ts';
import { say } from './phrases.ts';

/** Marks every process of a workspace, as `<workspace>/<shell>`. It is inherited even by one that detaches. */
export const TAG_VARIABLE = 'MUSTER_PROCESS_TAG';

/** Ends a list of processes that is whole. Without it, an empty list may only mean that nothing could be seen. */
const WHOLE = '/dev/stdin';

/**
 * Reads the lines of `ps`: a pid, its parent's, then arguments and variables. macOS hides the variables of Apple's own
 * programs, so what descends from a tagged process counts too. The tag is in two parts here, or awk would find itself.
 */
const READ_PS = `
{ parent[$1] = $2; if (index($0, " ${TAG_VARIABLE}" "=" tag)) tagged[$1] = 1 }
END {
  for (pid in parent) {
    at = pid
    for (steps = 0; steps < 1000 && (at in parent) && !(at in tagged); steps++) at = parent[at]
    if (at in tagged) print pid
  }
  if (own in parent) print "${WHOLE}"
}`;

/** The programs for macOS have full paths, since this runs outside the sandbox with a PATH that may lead into it. */
export const SWEEP = `
tagged() {
  if [ -r /proc/self/environ ]; then
    echo "${TAG_VARIABLE}=$1" | grep -lsaF "${TAG_VARIABLE}=$1" /proc/[0-9]*/environ ${WHOLE}
  else
    listed=$(/bin/ps -xEww -o pid= -o ppid= -o command=) &&
      printf '%s\\n' "$listed" | LC_ALL=C /usr/bin/awk -v tag="$1" -v own=$$ '${READ_PS}'
  fi
}
sweep() {
  for ((i = 0; i < 200; i++)); do
    found=$(tagged "$1")
    case $found in *${WHOLE}) ;; *) echo "The list of processes cannot be read." >&2; return 1 ;; esac
    pids=$(echo \${found//[!0-9]/ })
    [ -n "$pids" ] || return 0
    kill -KILL $pids 2>/dev/null
  done
  echo "These do not end when they are killed: $pids." >&2
  return 1
}`;

/** Ends whatever a crashed or frozen worker left running in a workspace, or says why that is not certain. */
export async function endLeftoverProcesses(workspaceId: string, env: Env): Promise<void> {
  const args = ['--norc', '-c', `${SWEEP}\nsweep "$1"`, 'bash', `${workspaceId}/`];
  await promisify(execFile)('bash', args, { env: { PATH: env.PATH }, cwd: '/' }).catch((error) => {
    // Without an exit code, bash did not start at all.
    if (typeof error.code !== 'number') throw error;
    throw new MachineFault(say.leftovers({ complaint: error.stderr.trim().slice(-500) }));
  });
}
